// Takes connections from peers. Whatever one of them does wrong closes that connection, and nothing else.

import { once } from 'node:events';
import type { Server, Socket } from 'node:net';
import type { Settings } from './options.ts';
import { causeOf, createServer, type Greeting, PROTOCOL, readLines, SHORT_LINE } from './sockets.ts';

/** Reads a message, and gives the function that delivers it. It throws if the message is malformed. */
type Reader = (line: string) => () => void;

export class Listener {
  private readonly server: Server;
  private readonly sockets = new Set<Socket>();
  /** The connection on which each peer was last greeted. */
  private readonly latest = new Map<string, Socket>();

  constructor(
    private readonly settings: Settings,
    private readonly read: Reader,
    private readonly greeted: (from: string, incarnation: number) => void,
  ) {
    this.server = createServer(settings, (socket) => this.accept(socket));
    this.server.on('connection', (socket) => {
      this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
    });
    this.server.on('tlsClientError', (error: Error, socket: Socket) => {
      settings.warn(`refused a connection, whose secret or certificate may be wrong: ${causeOf(error)}.`);
      socket.destroy();
    });
  }

  async listen(): Promise<void> {
    await once(this.server.listen(this.settings.listen), 'listening');
    this.server.on('error', (error) => this.settings.warn(`could not take a connection: ${error.message}.`));
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private accept(socket: Socket): void {
    const { incarnation, timeout, maxBytes, warn } = this.settings;
    let from: string | undefined;
    let timer = setTimeout(() => socket.destroy(new Error(`it did not say who it is within ${timeout} ms`)), timeout);
    const answer = (): void => {
      if (socket.writable && socket.writableLength === 0) socket.write(`${incarnation}\n`);
    };
    const welcome = (greeting: Greeting) => (): void => {
      from = greeting.from;
      // What is still on the earlier connection would arrive out of order.
      this.latest.get(from)?.destroy();
      this.latest.set(from, socket);
      clearTimeout(timer);
      timer = setInterval(answer, greeting.every);
      answer();
      this.greeted(from, greeting.incarnation);
    };
    readLines(
      socket,
      () => (from === undefined ? SHORT_LINE : maxBytes),
      (line) => {
        let act: () => void;
        try {
          act = from === undefined ? welcome(this.greetingIn(line)) : this.read(line);
        } catch (error) {
          const cause = error instanceof SyntaxError ? 'it is not JSON' : (error as Error).message;
          return void socket.destroy(new Error(`it sent a bad frame: ${cause}`));
        }
        act();
      },
    );
    socket.on('error', (error: NodeJS.ErrnoException) => {
      // A connection that breaks is no news, since its other end tries again.
      if (!error.syscall) warn(`closed a connection${from ? ` from ${from}` : ''}, as ${causeOf(error)}.`);
    });
    socket.on('close', () => clearInterval(timer));
  }

  private greetingIn(line: string): Greeting {
    const { id, peers } = this.settings;
    const greeting = Object(JSON.parse(line)) as Greeting;
    const { protocol, from, incarnation, to, every } = greeting;
    const hasNumbers = Number.isInteger(incarnation) && typeof every === 'number' && every >= 10 && every < 2 ** 31;
    if (protocol !== PROTOCOL || !hasNumbers) throw new Error(`it is no greeting of ${PROTOCOL}`);
    if (to !== id) throw new Error(`it is meant for ${JSON.stringify(to)}`);
    if (!peers.has(from)) throw new Error(`it is from ${JSON.stringify(from)}, which is not among the peers`);
    return greeting;
  }
}
