// What stands beneath a `net.Socket` in place of libuv's handle. The stream above it is Node's own.

import type { Socket } from 'node:net';
import type { Host } from '../../model/host.ts';
import type { Packet } from '../../model/packet.ts';
import { keep } from '../../platform/callback.ts';
import { refuse } from '../../platform/caller.ts';
import { bytesOf } from '../connections/body.ts';
import { Connections } from '../connections/connections.ts';
import type { Port } from '../connections/packets.ts';
import { socketError } from './errors.ts';
import { freeParser, guardParser, type Parser } from './parsers.ts';
import { Traffic } from './traffic.ts';

/** The most that Node reads at once. */
const PACKET_BYTES = 64 * 1024;
/** After so many writes, the next ones wait for a tick and leave together, so that a loop does not flood the run. */
const WRITES_AT_ONCE = 64;

/** Marks these handles, for every copy of this package. */
const SIMULATED = Symbol.for('statequake.tcp');

export interface Address {
  readonly address?: string;
  readonly family?: string;
  readonly port?: number;
}

/** The members of a socket that Node's own handles use. */
export interface Inside extends Socket {
  _handle: unknown;
  _httpMessage?: unknown;
  parser?: Parser | null;
  connecting: boolean;
  _unrefTimer(): void;
}

type Done = (error?: Error) => void;

export class TcpHandle {
  readonly [SIMULATED] = true;
  socket!: Inside;
  port: Port | undefined = undefined;
  /** Node sets this while its stream wants more. */
  reading = false;
  bytesRead = 0;
  bytesWritten = 0;
  /** What packets pass through on their way in, while a fault may strike the request that they answer. */
  gate: Port['receive'] | undefined = undefined;
  /** Set if a fault keeps a request from leaving. */
  isMuted = false;
  afterRead: (() => void) | undefined = undefined;
  private readonly unread: Packet[] = [];
  private handOn!: () => void;
  private readonly traffic: Traffic | undefined;
  private isUnref = false;
  private hasEnded = { own: false, other: false };
  private isAtEnd = false;
  private writes = 0;
  private blocked: Done | undefined = undefined;
  /** Once the other end is gone: whether a write will learn of that. After a plain close, the first does not. */
  private isPipeBroken = false;

  /** One that `isNear` stays within its node. */
  constructor(
    private readonly host: Host,
    private readonly local: Address,
    private readonly remote: Address,
    readonly isNear = false,
  ) {
    this.asyncReset();
    this.traffic = isNear ? undefined : new Traffic(host);
    host.atRunEnd(() => freeParser(this.socket?.parser));
  }

  static of(socket: unknown): TcpHandle | undefined {
    const handle = (socket as Partial<Inside> | undefined)?._handle as TcpHandle | null | undefined;
    return handle?.[SIMULATED] && handle;
  }

  attach(port: Port): void {
    this.port = port;
    port.isUnref = this.isUnref;
    port.receive = (packet) => (this.gate ? this.gate(packet) : this.take(packet));
  }

  take(packet: Packet): void {
    this.traffic?.received(packet);
    if (packet.packet === 'fin') this.hasEnded.other = true;
    if (packet.packet === 'reset') this.isPipeBroken = packet.how !== 'closed';
    const isWaiting = this.unread.push(packet) > 1;
    if (this.socket.connecting || (this.reading && !isWaiting)) this.handOn();
    if (packet.packet === 'reset') this.blocked?.(socketError('write', 'EPIPE'));
  }

  /** Gives the socket what has come, for as long as it reads. */
  private push(): void {
    const { socket, unread, port } = this;
    while (unread.length > 0 && !this.isAtEnd && (this.reading || socket.connecting) && socket._handle === this) {
      const packet = unread.shift()!;
      socket._unrefTimer();
      if (socket.parser) guardParser(socket.parser);
      if (packet.packet === 'data') {
        const bytes = Buffer.from(bytesOf(packet.body).buffer);
        this.bytesRead += bytes.length;
        port!.read(bytes.length);
        if (!socket.push(bytes)) this.reading = false;
        this.afterRead?.();
      } else if (packet.packet === 'connected') {
        socket.connecting = false;
        socket.emit('connect');
        socket.emit('ready');
        if (!socket.isPaused()) socket.read(0);
      } else if (
        packet.packet === 'fin' ||
        (packet.packet === 'reset' && packet.how === 'closed' && !socket.connecting)
      ) {
        // Nothing is read after the end, so a later reset shows only in a write.
        this.isAtEnd = true;
        socket.push(null);
        return void socket.read(0);
      } else socket.destroy(this.errorOf(packet as Packet<'refused' | 'reset'>));
    }
  }

  private errorOf(packet: Packet<'refused' | 'reset'>): Error {
    const code = packet.packet === 'refused' ? 'ECONNREFUSED' : packet.how === 'timed out' ? 'ETIMEDOUT' : 'ECONNRESET';
    const { address = '', port } = this.remote;
    return this.socket.connecting ? socketError('connect', code, { address, port }) : socketError('read', code);
  }

  write(bytes: Buffer, done: Done): void {
    this.bytesWritten += bytes.length;
    this.send(bytes, done);
  }

  private send(bytes: Buffer, done: Done): void {
    const port = this.port!;
    if (!port.isOpen) {
      const { isPipeBroken } = this;
      this.isPipeBroken = true;
      return done(isPipeBroken ? socketError('write', 'EPIPE') : undefined);
    }
    let rest = this.isMuted ? bytes.subarray(0, 0) : bytes;
    for (; rest.length > 0 && !port.isFull; rest = rest.subarray(PACKET_BYTES)) {
      const body = rest.subarray(0, PACKET_BYTES);
      if (!this.traffic) port.send({ type: 'data', packet: 'data', body });
      else for (const packet of this.traffic.packetsOf(body, this.socket._httpMessage)) port.send(packet);
    }
    if (rest.length === 0) return ++this.writes % WRITES_AT_ONCE === 0 ? process.nextTick(done) : done();
    this.blocked = (error) => {
      this.blocked = undefined;
      if (error) return done(error);
      this.socket._unrefTimer();
      this.send(rest, done);
    };
    port.whenRoom(keep(this.host, () => this.blocked?.()));
  }

  /** Nothing more will be written. */
  end(): void {
    this.hasEnded.own = true;
    this.port!.send({ type: 'end', packet: 'fin' });
  }

  // Node calls the rest.

  readStart(): number {
    const { host, unread, socket } = this;
    if (unread.length === 0 || this.isAtEnd || socket.connecting) return 0;
    if (this.isNear) process.nextTick(this.handOn);
    else Connections.of(host).notify(host, `reads what ${this.port!.peer} has sent`, this.handOn, 0);
    return 0;
  }

  readStop(): number {
    return 0;
  }

  close(closed?: () => void, isAbrupt = false): number {
    const { port, hasEnded } = this;
    if (hasEnded.own && hasEnded.other && !isAbrupt) port!.close();
    else if (port?.isOpen) {
      if (!this.isNear) this.host.note(`${isAbrupt ? 'resets' : 'closes'} its connection to ${port.peer}`);
      port.abort(isAbrupt);
    }
    // As in Node, these come after the ticks and promise callbacks that are waiting.
    queueMicrotask(() =>
      process.nextTick(() => {
        this.blocked?.(socketError('write', 'ECANCELED'));
        closed?.();
      }),
    );
    return 0;
  }

  reset(closed: () => void): number {
    return this.close(closed, true);
  }

  /** The socket is put to a new use, whose `AsyncLocalStorage` stores its callbacks are to see. */
  asyncReset(): void {
    this.handOn = keep(this.host, () => this.push());
  }

  getAsyncId(): number {
    return 0;
  }

  getProviderType(): number {
    return 0;
  }

  getsockname(out: object): number {
    Object.assign(out, this.local);
    return 0;
  }

  getpeername(out: object): number {
    Object.assign(out, this.remote);
    return 0;
  }

  setKeepAlive(isOn: boolean): void {
    if (this.port) this.port.impatience = isOn ? 'if it is cut off' : 'if it cannot send';
  }

  useUserBuffer(): void {
    refuse(
      this.host,
      `Node "${this.host.id}" gave a socket the option \`onread\`, which a run does not have. Listen for 'data'.`,
    );
  }

  ref(): void {
    this.setUnref(false);
  }

  unref(): void {
    this.setUnref(true);
  }

  private setUnref(isUnref: boolean): void {
    this.isUnref = isUnref;
    if (this.port) this.port.isUnref = isUnref;
  }
}
