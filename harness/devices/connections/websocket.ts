// `WebSocket`, at both ends. It follows the WebSockets standard.

import { types } from 'node:util';
import type { Host } from '../../model/host.ts';
import type { Packet } from '../../model/packet.ts';
import type { SocketHandler } from '../../model/service.ts';
import { bytesOf, sizeOf } from './body.ts';
import { callerOf } from '../../platform/caller.ts';
import { cookiesFor } from '../cookies/cookies.ts';
import { addHandlers, CloseEvent, messageEvent } from '../events.ts';
import { Connections } from './connections.ts';
import type { Opening, Port } from './packets.ts';
import { pathName, serviceAt } from './urls.ts';

const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 } as const;
const { CONNECTING, OPEN, CLOSING, CLOSED } = STATES;

/** The close codes that say that there was no code, and that there was no close frame. */
const NO_CODE = 1005;
const ABNORMAL = 1006;
const MAX_REASON_BYTES = 123;

/** Stands in place of the URL when a service's end is made. */
class Accepted {
  constructor(
    readonly port: Port,
    readonly opening: Packet<'open'>,
  ) {}
}

const syntaxError = (message: string): DOMException => new DOMException(message, 'SyntaxError');

function socketUrl(given: string | URL, base: URL | undefined): URL {
  if (!URL.canParse(given, base)) throw syntaxError(`The URL '${String(given)}' is invalid.`);
  const url = new URL(given, base);
  url.protocol = url.protocol.replace(/^http/, 'ws');
  if (!/^wss?:$/.test(url.protocol)) throw syntaxError(`The URL's scheme must be ws, wss, http or https.`);
  if (url.href.includes('#')) throw syntaxError('The URL of a WebSocket may not have a fragment.');
  return url;
}

function protocolList(given: string | Iterable<string>): string[] {
  const protocols =
    typeof given === 'object' && given !== null && Symbol.iterator in given
      ? Array.from(given, String)
      : [String(given)];
  const isToken = (protocol: string): boolean => /^[\w!#$%&'*+.^`|~-]+$/.test(protocol);
  if (!protocols.every(isToken) || new Set(protocols).size < protocols.length)
    throw syntaxError(`The subprotocols '${protocols.join()}' are invalid, or one is repeated.`);
  return protocols;
}

export class WebSocket extends EventTarget {
  readonly #host: Host = callerOf('WebSocket');
  readonly #url: URL;
  readonly #isServer: boolean;
  readonly #port: Port | undefined;
  #state: number = CONNECTING;
  #protocol = '';
  #binaryType: BinaryType = 'blob';
  #unsent = 0;
  /** While a blob is being read: what the next frame has to wait for. */
  #reading: Promise<void> | undefined;

  constructor(url: string | URL, protocols: string | Iterable<string> = []) {
    super();
    const host = this.#host;
    const accepted: unknown = url;
    this.#isServer = accepted instanceof Accepted;
    if (accepted instanceof Accepted) {
      this.#url = new URL(accepted.opening.url);
      this.#protocol = accepted.opening.protocols[0] ?? '';
      this.#state = OPEN;
      this.#port = accepted.port;
      this.#port.receive = (packet) => this.#receive(packet);
      return;
    }
    this.#url = socketUrl(url, host.page);
    const type = `open ${pathName(this.#url)}`;
    const cookie = host.page ? cookiesFor(host, this.#url, 'server') : '';
    const opening: Opening = { type, packet: 'open', url: this.#url.href, protocols: protocolList(protocols), cookie };
    const service = serviceAt(host, this.#url, 'socket');
    const connections = Connections.of(host);
    if (connections.isOnline(host))
      this.#port = connections.connect(host, service, opening, (packet) => this.#receive(packet));
    else connections.notify(host, `is offline, so ${type} fails`, () => this.#closed(ABNORMAL, '', true));
  }

  get url(): string {
    return this.#url.href;
  }

  get readyState(): number {
    return this.#host.alive ? this.#state : CLOSED;
  }

  get protocol(): string {
    return this.#protocol;
  }

  get extensions(): string {
    return '';
  }

  /** An open socket sends at once, so this counts only what it was given too late. */
  get bufferedAmount(): number {
    return this.#unsent;
  }

  get binaryType(): BinaryType {
    return this.#binaryType;
  }

  set binaryType(type: BinaryType) {
    if (type === 'blob' || type === 'arraybuffer') this.#binaryType = type;
  }

  send(given: string | Blob | ArrayBufferLike | ArrayBufferView): void {
    if (this.readyState === CONNECTING) throw new DOMException('Still in CONNECTING state.', 'InvalidStateError');
    const data =
      given instanceof Blob
        ? given
        : ArrayBuffer.isView(given)
          ? new Uint8Array(given.buffer, given.byteOffset, given.byteLength).slice()
          : types.isAnyArrayBuffer(given)
            ? new Uint8Array(given).slice()
            : Buffer.from(String(given)).toString();
    if (this.readyState !== OPEN) this.#unsent += data instanceof Blob ? data.size : sizeOf(data);
    else if (!(data instanceof Blob)) this.#transmit({ type: 'frame', packet: 'frame', data });
    else
      this.#transmit(
        data.arrayBuffer().then((bytes) => ({ type: 'frame', packet: 'frame', data: new Uint8Array(bytes) })),
      );
  }

  close(code?: number, reason = ''): void {
    // A server may also use the codes that the protocol defines, such as 1001 and 1011.
    const isDefined = this.#isServer && code! >= 1001 && code! <= 1014 && (code! < 1004 || code! > ABNORMAL);
    if (code !== undefined && code !== 1000 && !(code >= 3000 && code <= 4999) && !isDefined)
      throw new DOMException(
        `The close code must be 1000, or between 3000 and 4999. ${code} is neither.`,
        'InvalidAccessError',
      );
    if (sizeOf(String(reason)) > MAX_REASON_BYTES)
      throw syntaxError(`The close reason must not be over ${MAX_REASON_BYTES} bytes.`);
    const state = this.readyState;
    if (state >= CLOSING) return;
    this.#state = CLOSING;
    if (state === OPEN)
      return this.#transmit({
        type: 'close',
        packet: 'close',
        code: code ?? (reason ? 1000 : NO_CODE),
        reason: String(reason),
      });
    this.#port?.abort();
    Connections.of(this.#host).notify(this.#host, 'has given up opening its socket', () =>
      this.#closed(ABNORMAL, '', true),
    );
  }

  toJSON(): string {
    return `WebSocket ${this.url}`;
  }

  #transmit(packet: Packet | Promise<Packet>): void {
    if (!this.#reading && !(packet instanceof Promise)) return this.#port!.send(packet);
    const reading = (this.#reading = Promise.all([packet, this.#reading]).then(([ready]) => {
      this.#port!.send(ready);
      if (this.#reading === reading) this.#reading = undefined;
    }));
  }

  #receive(packet: Packet): void {
    switch (packet.packet) {
      case 'opened':
        this.#protocol = packet.protocol;
        this.#state = OPEN;
        return void this.dispatchEvent(new Event('open'));
      case 'frame': {
        // A browser drops what comes after it has asked to close. A server reads on until the other end agrees.
        if (this.#state !== OPEN && !this.#isServer) return;
        const { data } = packet;
        const value =
          typeof data === 'string'
            ? data
            : this.#binaryType === 'blob'
              ? new Blob([bytesOf(data)])
              : bytesOf(data).buffer;
        return void this.dispatchEvent(messageEvent(value, this.#url.origin));
      }
      case 'close':
        if (this.#state === OPEN) this.#port!.send({ ...packet });
        this.#port!.close();
        return this.#closed(packet.code, packet.reason, false);
      default:
        return this.#closed(ABNORMAL, '', this.#state === CONNECTING);
    }
  }

  #closed(code: number, reason: string, hasFailed: boolean): void {
    if (this.#state === CLOSED) return;
    this.#state = CLOSED;
    if (hasFailed) this.dispatchEvent(new Event('error'));
    this.dispatchEvent(new CloseEvent('close', { code, reason, wasClean: code !== ABNORMAL }));
  }
}

for (const owner of [WebSocket, WebSocket.prototype]) Object.assign(owner, STATES);
addHandlers(WebSocket.prototype, ['open', 'message', 'error', 'close']);

export function serveSocket(host: Host, port: Port, opening: Packet<'open'>, handler: SocketHandler): void {
  const { type, url, protocols, cookie } = opening;
  const socket = new WebSocket(new Accepted(port, opening) as never);
  port.send({ type: `answer to ${type}`, packet: 'opened', protocol: socket.protocol });
  const caller = host.siteOf(port.peer);
  const headers = {
    host: new URL(url).host,
    connection: 'Upgrade',
    upgrade: 'websocket',
    ...(protocols.length > 0 && { 'sec-websocket-protocol': protocols.join(', ') }),
    ...(cookie && { cookie }),
    ...(caller?.kind === 'page' && { origin: caller.url.origin }),
  };
  handler(socket as unknown as globalThis.WebSocket, new Request(url.replace(/^ws/, 'http'), { headers }));
  if (socket.readyState === OPEN) socket.dispatchEvent(new Event('open'));
}
