// `WebSocket`, at both ends. It follows the WebSockets standard.

import { types } from 'node:util';
import { isRecord } from '../../base/plain.ts';
import type { Host } from '../../model/host.ts';
import type { Packet } from '../../model/packet.ts';
import type { Signal } from '../../world/due.ts';
import type { Life } from '../../world/node.ts';
import { SOONEST_MS } from '../device.ts';
import { bytesOf, sizeOf } from './body.ts';
import { callerOf } from '../../platform/caller.ts';
import { cookiesFor } from '../cookies/cookies.ts';
import { addHandlers, CloseEvent, messageEvent } from '../events.ts';
import { Connections } from './connections.ts';
import type { Port } from './packets.ts';
import { pathName, serviceAt } from './urls.ts';

const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 } as const;
const { CONNECTING, OPEN, CLOSING, CLOSED } = STATES;

/** The close codes that say that there was no code, and that there was no close frame. */
export const NO_CODE = 1005;
export const ABNORMAL = 1006;
/** The code with which a browser closes the sockets of a page that it unloads. */
export const GOING_AWAY = 1001;
const MAX_REASON_BYTES = 123;

/** How long an end waits for the answer to its `close`: in Chromium, and in a server made with ws. */
const CLOSING_MS = { client: 60_000, server: 30_000 };

/** What Node takes in place of the subprotocols. */
interface Init {
  readonly protocols?: string | Iterable<string>;
  readonly headers?: HeadersInit;
}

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

function openingOf(host: Host, url: URL, init: Init): Packet<'open'> {
  const protocols = protocolList(init.protocols ?? []);
  const cookie = host.page && cookiesFor(host, url, 'server');
  const headers = {
    host: url.host,
    connection: 'Upgrade',
    upgrade: 'websocket',
    ...(protocols.length > 0 && { 'sec-websocket-protocol': protocols.join(', ') }),
    ...(cookie && { cookie }),
    ...(host.page && { origin: host.page.origin }),
    ...(init.headers && Object.fromEntries(new Headers(init.headers))),
  };
  return { type: `open ${pathName(url)}`, packet: 'open', url: url.href, protocols, headers: Object.entries(headers) };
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
  /** How much it has been given to send in one step. */
  #queued = { step: -1, bytes: 0 };
  #closing: Signal | undefined;
  /** While a blob is being read: what the next frame has to wait for. */
  #reading: Promise<void> | undefined;

  constructor(url: string | URL, given: string | Iterable<string> | Init = []) {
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
    const opening = openingOf(host, this.#url, (!host.page && isRecord(given) ? given : { protocols: given }) as Init);
    const service = serviceAt(host, this.#url, 'socket');
    const connections = Connections.of(host);
    if (connections.isOnline(host))
      this.#port = connections.connect(
        host,
        service,
        opening,
        host.page ? 'if it is cut off' : 'if it cannot send',
        (packet) => this.#receive(packet),
      );
    else connections.notify(host, `is offline, so ${opening.type} fails`, () => this.#closed(ABNORMAL, '', true));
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

  /** What it was given in this step, what the network has no room for, and what it was given too late. */
  get bufferedAmount(): number {
    const { step, bytes } = this.#queued;
    const fresh = step === Connections.of(this.#host).lastStep ? bytes : 0;
    return Math.max(fresh, this.#port?.backlog ?? 0) + this.#unsent;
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
    const size = data instanceof Blob ? data.size : sizeOf(data);
    if (this.readyState !== OPEN) return void (this.#unsent += size);
    this.#queued = { step: Connections.of(this.#host).lastStep, bytes: this.bufferedAmount + size };
    if (!(data instanceof Blob)) this.#transmit({ type: 'frame', packet: 'frame', data });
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
    if (state === OPEN) {
      this.#transmit({
        type: 'close',
        packet: 'close',
        code: code ?? (reason ? 1000 : NO_CODE),
        reason: String(reason),
      });
      return this.#giveUp('closing', CLOSING_MS[this.#isServer ? 'server' : 'client']);
    }
    this.#port?.abort();
    this.#giveUp('opening', SOONEST_MS);
  }

  #giveUp(what: 'opening' | 'closing', after: number): void {
    const host = this.#host;
    const event = { type: `has given up ${what} its socket` };
    const arrive = (): 'now' | 'never' => (this.readyState === CLOSED ? 'never' : 'now');
    const deliver = (): void => this.#closed(ABNORMAL, '', what === 'opening');
    this.#closing = Connections.of(host).signal((host as Life).node, { event, arrive, deliver }, after);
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
        const { data } = packet;
        this.#port!.read(sizeOf(data));
        // A browser drops what comes after it has asked to close. A server reads on until the other end agrees.
        if (this.#state !== OPEN && !this.#isServer) return;
        const value =
          typeof data === 'string'
            ? data
            : this.#binaryType === 'blob'
              ? new Blob([bytesOf(data)])
              : bytesOf(data).buffer;
        return void this.dispatchEvent(messageEvent(value, this.#url.origin));
      }
      case 'ping':
        return this.#port!.send({ type: 'pong', packet: 'pong', data: packet.data });
      case 'pong':
        return;
      case 'close':
        if (this.#state === OPEN) this.#port!.send({ ...packet });
        this.#port!.close();
        return this.#closed(packet.code, packet.reason, false);
      default:
        if (packet.packet === 'reset' && packet.how === 'left') return this.#closed(GOING_AWAY, '', false);
        return this.#closed(ABNORMAL, '', this.#state === CONNECTING);
    }
  }

  #closed(code: number, reason: string, hasFailed: boolean): void {
    if (this.#state === CLOSED) return;
    this.#state = CLOSED;
    this.#port?.abort();
    if (this.#closing) Connections.of(this.#host).cancel(this.#closing);
    if (hasFailed) this.dispatchEvent(new Event('error'));
    this.dispatchEvent(new CloseEvent('close', { code, reason, wasClean: code !== ABNORMAL }));
  }
}

for (const owner of [WebSocket, WebSocket.prototype]) Object.assign(owner, STATES);
addHandlers(WebSocket.prototype, ['open', 'message', 'error', 'close']);

/** A service's end of a socket, which is open. */
export function acceptedSocket(port: Port, opening: Packet<'open'>): WebSocket {
  return new WebSocket(new Accepted(port, opening) as never);
}
