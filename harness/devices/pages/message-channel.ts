// `MessageChannel`, for pages and other nodes. A message takes a turn of the node's event loop. A page can hand a port to
// another, and the port's messages then go the way of `postMessage`.

import { syncBuiltinESMExports } from 'node:module';
import workerThreads from 'node:worker_threads';
import { isRecord } from '../../base/plain.ts';
import type { Host } from '../../model/host.ts';
import type { Packet } from '../../model/packet.ts';
import { refuse } from '../../platform/caller.ts';
import { inNextLoopTurn } from '../../platform/immediates.ts';
import { patchClass } from '../../platform/patch.ts';
import { keepersOf } from '../../platform/process.ts';
import { running } from '../../platform/scope.ts';
import { addHandlers, messageEvent } from '../events.ts';
import { PageLinks } from '../page-links/page-links.ts';
import { fire, isListenedTo, Target } from './event-target.ts';

/** One end of a channel, whichever port stands for it. */
class End {
  peer!: End;
  /** Undefined while it is being handed on. */
  port: MessagePort | undefined;
  host: Host | undefined;
  isStarted = false;
  isClosed = false;
  /** The messages that have come and are not yet handled. Null says that the channel has closed. */
  readonly #waiting: (Parcel | null)[] = [];

  /** A message has reached the node `at`, which has the end or once had it. */
  take(parcel: Parcel | null, at: Host, isDue = false): void {
    const { host } = this;
    if (host && host !== at) {
      if (parcel && host.alive)
        PageLinks.of(at).send(at, host.id, {
          type: 'postMessage',
          packet: 'port',
          data: parcel.data,
          parcel,
          end: this,
        });
    } else if (isDue && this.isStarted && this.#waiting.length === 0) this.handle(parcel);
    else if (this.#waiting.push(parcel) && this.isStarted) this.wake();
  }

  start(): void {
    if (this.isStarted) return;
    this.isStarted = true;
    this.#waiting.forEach(() => this.wake());
  }

  toJSON(): string {
    return 'port';
  }

  private wake(): void {
    const { port } = this;
    inNextLoopTurn(this.host!, 'MessageChannel', () => this.port === port && this.handle(this.#waiting.shift()!));
  }

  private handle(parcel: Parcel | null): void {
    if (!parcel) fire(this.port!, 'close');
    else if (!this.isClosed) fire(this.port!, parcel.open(this.host!, ''));
  }
}

const ends = new WeakMap<object, End>();

/** A copy of some data, with other things in the place of some that it holds. */
function replacing(
  data: unknown,
  replacements: ReadonlyMap<unknown, unknown>,
  seen = new Map<unknown, object>(),
): unknown {
  if (replacements.has(data)) return replacements.get(data);
  if (replacements.size === 0 || !(Array.isArray(data) || isRecord(data))) return data;
  if (!seen.has(data)) {
    const copy = Array.isArray(data) ? [] : {};
    seen.set(data, copy);
    for (const [key, value] of Object.entries(data)) Reflect.set(copy, key, replacing(value, replacements, seen));
  }
  return seen.get(data);
}

/** A message that has been posted, with the ports that go with it. */
export class Parcel {
  readonly #data: unknown;
  /** By what stands for each in the data. */
  readonly #ends: Map<unknown, End>;

  constructor(message: unknown, transfer: Iterable<object> = []) {
    const ports = [...transfer].filter((item) => item instanceof MessagePort);
    if (ports.some((port) => ends.get(port)!.port !== port))
      throw new DOMException('A port has already been transferred.', 'DataCloneError');
    const marks = new Map<unknown, object>(ports.map((port) => [port, { port: ports.indexOf(port) }]));
    const others = [...transfer].filter((item) => !marks.has(item)) as Transferable[];
    const [data, ...copied] = structuredClone([replacing(message, marks), ...marks.values()], { transfer: others });
    this.#data = data;
    this.#ends = new Map(ports.map((port, index) => [copied[index], ends.get(port)!]));
    for (const end of this.#ends.values()) Object.assign(end, { port: undefined, host: undefined, isStarted: false });
  }

  get data(): unknown {
    return this.#data;
  }

  /** The event by which a node gets it. */
  open(host: Host, origin: string, source?: object): MessageEvent {
    const ports = new Map([...this.#ends].map(([mark, end]) => [mark, end.port ?? new MessagePort(end, host)]));
    const data = ports.size > 0 ? replacing(this.#data, ports) : structuredClone(this.#data);
    return messageEvent(data, origin, source, [...ports.values()]);
  }

  toJSON(): string {
    return `${this.#ends.size} ports`;
  }
}

/** What another page has posted to a port. */
export function hearPort(host: Host, { parcel, end }: Packet<'port'>): void {
  (end as End).take(parcel as Parcel, host, true);
}

type Listener = (value: unknown) => void;

/** Outside a page it also has the methods that Node's has. */
export class MessagePort extends Target {
  readonly #host: Host | undefined;
  readonly #wrapped = new Map<Listener, EventListener>();
  #hasRef = true;

  constructor(end: object, host: Host | undefined) {
    super();
    if (!(end instanceof End)) throw new TypeError('Illegal constructor');
    this.#host = host;
    ends.set(this, Object.assign(end, { port: this, host }));
    if (host?.page) for (const name of OF_NODE) Object.defineProperty(this, name, { value: undefined, writable: true });
    else if (host)
      keepersOf(host).add(() => this.#hasRef && this.#end?.peer.isClosed === false && isListenedTo(this, 'message'));
  }

  /** Undefined once it has been closed or handed on. */
  get #end(): End | undefined {
    const [end, caller] = [ends.get(this)!, running.scope?.host];
    if (!this.#host && caller)
      refuse(caller, `Node "${caller.id}" used a MessageChannel of the scenario's file. Make it in the node.`);
    return this.#host && end.port === this && !end.isClosed ? end : undefined;
  }

  postMessage(message: unknown, options?: Iterable<object> | { transfer?: Iterable<object> }): void {
    const parcel = new Parcel(message, options && (Symbol.iterator in options ? options : options.transfer));
    const peer = this.#end?.peer;
    if (peer && !peer.isClosed) peer.take(parcel, this.#host!);
  }

  start(): void {
    this.#end?.start();
  }

  close(): void {
    const end = this.#end;
    if (!end) return;
    end.isClosed = true;
    if (this.#host!.page) return;
    for (const told of [end, end.peer]) if (told.port) told.start();
    for (const told of [end, end.peer]) told.take(null, this.#host!);
  }

  override addEventListener(...[type, listener, options]: Parameters<Target['addEventListener']>): void {
    super.addEventListener(type, listener, options);
    if (type === 'message' && !this.#host?.page) this.start();
  }

  on(type: string, listener: Listener, once = false): this {
    this.#wrapped.set(listener, (event) => listener.call(this, (event as MessageEvent).data));
    this.addEventListener(type, this.#wrapped.get(listener)!, { once });
    return this;
  }

  once(type: string, listener: Listener): this {
    return this.on(type, listener, true);
  }

  off(type: string, listener: Listener): this {
    this.removeEventListener(type, this.#wrapped.get(listener) ?? null);
    return this;
  }

  ref(): void {
    this.#hasRef = true;
  }

  unref(): void {
    this.#hasRef = false;
  }

  toJSON(): string {
    return 'port';
  }
}

const OF_NODE = ['on', 'once', 'off', 'addListener', 'removeListener', 'ref', 'unref'];
const { on: addListener, off: removeListener } = MessagePort.prototype;

Object.assign(MessagePort.prototype, { addListener, removeListener });
addHandlers(MessagePort.prototype, ['message', 'messageerror']);

// To set `onmessage` starts a port.
const setHandler = Object.getOwnPropertyDescriptor(MessagePort.prototype, 'onmessage')!.set!;
Object.defineProperty(MessagePort.prototype, 'onmessage', {
  set(this: MessagePort, handler: unknown) {
    setHandler.call(this, handler);
    this.start();
  },
});

export class MessageChannel {
  readonly port1: MessagePort;
  readonly port2: MessagePort;

  /** One that a module makes as it loads outside any node carries nothing. */
  constructor() {
    const [first, second, host] = [new End(), new End(), running.scope?.host];
    [first.peer, second.peer] = [second, first];
    [this.port1, this.port2] = [new MessagePort(first, host), new MessagePort(second, host)];
    if (!host) running.scope?.loading?.did('makes a MessageChannel');
  }
}

export function installMessageChannel(): void {
  patchClass(workerThreads, 'MessageChannel', (args, create) =>
    running.scope?.host ? new MessageChannel() : create(args),
  );
  syncBuiltinESMExports();
}
