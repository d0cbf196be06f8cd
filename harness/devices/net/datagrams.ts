// `node:dgram` in node code. A datagram is a message like any other, which the network may lose, repeat or delay.

import dgram from 'node:dgram';
import { EventEmitter } from 'node:events';
import type { Host } from '../../model/host.ts';
import type { Packet } from '../../model/packet.ts';
import { keep } from '../../platform/callback.ts';
import { patchForNodes } from '../../platform/patch.ts';
import type { Arrival, Carrier, Message } from '../../world/due.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import type { Life } from '../../world/node.ts';
import { bodyOf, bytesOf } from '../connections/body.ts';
import { clash, holderAmong, isLoopback } from '../connections/listeners.ts';
import { neighboursOf, nodeNamed, refuseHost } from '../connections/urls.ts';
import { BaseDevice } from '../device.ts';
import { addressesOf, freePort, urlFor } from './addresses.ts';
import { socketError } from './errors.ts';

const MAX_BYTES = 65_507;
const BUFFER_BYTES = 212_992;

const isGroup = (address: string): boolean => /^(22[4-9]|23\d)\.|^ff[\da-f]{2}:/i.test(address);
const isBroadcast = (address: string): boolean => /^[\d.]+\.255$/.test(address);

const nodeAt = (host: Host, address: string): string | undefined =>
  isLoopback(address) ? host.id : nodeNamed(host, address);

class Datagrams extends BaseDevice implements Carrier {
  static readonly id = 'datagrams';

  readonly request = undefined;
  readonly bound = new Set<Socket>();

  send(host: Host, address: string, packet: Packet<'datagram'>): void {
    const { nodes } = this.run;
    const ids =
      isGroup(address) || isBroadcast(address)
        ? nodes.filter(({ life }) => life && this.takers(life, packet).length > 0).map(({ id }) => id)
        : [this.receiverAt(host, address, packet.port)];
    for (const id of ids) {
      if (id === undefined)
        refuseHost(host, `sent a datagram to ${address}`, urlFor('udp', address, packet.port), 'net');
      const message = (host as Incarnation).transmit(this.run.nodeById(id)!, packet);
      if (message) message.port = this;
    }
  }

  /** The sockets that have a port on the computer of the node `id`. */
  holders(host: Host, id: string, port: number): Socket[] {
    const neighbours = neighboursOf(host, id);
    return [...this.bound].filter((socket) => socket.port === port && neighbours.includes(socket.host.id));
  }

  private receiverAt(host: Host, address: string, port: number): string | undefined {
    const id = nodeAt(host, address);
    if (id === undefined) return undefined;
    const holders = this.holders(host, id, port).map((one) => ({ id: one.host.id, address: one.boundAddress }));
    return holderAmong(holders, id, address) ?? id;
  }

  override crashed(life: Life): void {
    for (const socket of this.bound) if (socket.host === life) this.bound.delete(socket);
  }

  override keepsRunning(life: Life): boolean {
    return [...this.bound].some(({ host, isUnref }) => host === life && !isUnref);
  }

  /** A computer that is on answers a datagram for a closed port, which only a socket that is connected hears of. */
  stopped({ sender, target, event, fate, stoppedBy }: Message): void {
    if (fate !== 'refused' && (target.up || stoppedBy?.fault.kind !== 'crash')) return;
    for (const socket of this.bound) {
      if (socket.host === sender && socket.port === event.fromPort && socket.isConnected)
        this.notify(
          sender,
          `learns that ${target.id} has refused its datagram`,
          keep(sender, () => socket.refused()),
        );
    }
  }

  discardsCopyOf(): boolean {
    return false;
  }

  arrive(message: Message): Arrival {
    if (!this.run.bus.arrive(message)) return 'never';
    if (this.takers(message.target.life!, message.event as Packet<'datagram'>).length > 0) return 'now';
    message.stop('refused', undefined);
    return 'never';
  }

  deliver({ target, event, from }: Message): void {
    const packet = event as Packet<'datagram'>;
    for (const socket of this.takers(target.life!, packet)) socket.take(packet, from);
  }

  private takers(life: Life, { port, group }: Packet<'datagram'>): Socket[] {
    return [...this.bound].filter(
      (socket) => socket.host === life && socket.port === port && (!group || socket.groups.has(group)),
    );
  }
}

function misuse(code: string, message: string): Error {
  return Object.assign(new Error(message), { code });
}

/** Node's own makes a real socket as it is constructed. */
class Socket extends EventEmitter {
  readonly type: dgram.SocketType;
  readonly groups = new Set<string>();
  port: number | undefined = undefined;
  isUnref = false;
  boundAddress: string;
  #isClosed = false;
  #remote: { port: number; address: string } | undefined;

  constructor(
    readonly host: Host,
    private readonly options: dgram.SocketOptions,
  ) {
    super();
    this.type = options.type;
    this.boundAddress = this.type === 'udp6' ? '::' : '0.0.0.0';
    options.signal?.addEventListener('abort', () => this.#isClosed || this.close());
  }

  bind(...args: unknown[]): this {
    this.#requireOpen();
    if (this.port !== undefined) throw misuse('ERR_SOCKET_ALREADY_BOUND', 'Socket is already bound');
    const [first, second] = args.filter((arg) => typeof arg !== 'function');
    const given = (typeof first === 'object' && first ? first : { port: first, address: second }) as dgram.BindOptions;
    const { host } = this;
    const port = Number(given.port) || freePort(host);
    const address = given.address === 'localhost' ? '127.0.0.1' : given.address || this.boundAddress;
    const datagrams = Datagrams.of(host);
    const isTaken =
      !this.options.reuseAddr &&
      datagrams.holders(host, host.id, port).some((other) => other.host === host || clash(other.boundAddress, address));
    if (typeof args.at(-1) === 'function') this.once('listening', args.at(-1) as () => void);
    if (isTaken) return this.#announce('error', socketError('bind', 'EADDRINUSE', { address, port }));
    if (given.port) (this.host as Life).node.hasListened = true;
    this.port = port;
    this.boundAddress = address;
    datagrams.bound.add(this);
    return this.#announce('listening');
  }

  connect(port: number, ...rest: unknown[]): void {
    if (this.#remote) throw misuse('ERR_SOCKET_DGRAM_IS_CONNECTED', 'Already connected');
    if (this.port === undefined) this.bind();
    this.#remote = { port: Number(port), address: typeof rest[0] === 'string' ? rest[0] : '127.0.0.1' };
    if (typeof rest.at(-1) === 'function') this.once('connect', rest.at(-1) as () => void);
    this.#announce('connect');
  }

  disconnect(): void {
    this.remoteAddress();
    this.#remote = undefined;
  }

  send(data: string | Uint8Array | (string | Uint8Array)[], ...args: unknown[]): void {
    this.#requireOpen();
    const done =
      typeof args.at(-1) === 'function' ? (args.pop() as (error: Error | null, size?: number) => void) : undefined;
    const whole = Buffer.concat([data].flat().map((part) => Buffer.from(part)));
    const [offset = 0, length = whole.length] =
      args.length > (this.#remote ? 1 : 2) ? (args.splice(0, 2) as number[]) : [];
    const bytes = whole.subarray(offset, offset + length);
    const { port, address } = this.#remote ?? {
      port: Number(args[0]),
      address: (args[1] as string | undefined) || '127.0.0.1',
    };
    if (!(port > 0 && port < 65_536))
      throw misuse('ERR_SOCKET_BAD_PORT', `Port should be > 0 and < 65536. Received ${port}.`);
    if (this.port === undefined) this.bind();
    const error = bytes.length > MAX_BYTES ? socketError('send', 'EMSGSIZE', { address, port }) : null;
    const packet = { type: 'datagram', packet: 'datagram', body: bodyOf(bytes), port, fromPort: this.port! } as const;
    if (!error)
      Datagrams.of(this.host).send(this.host, address, isGroup(address) ? { ...packet, group: address } : packet);
    if (done) process.nextTick(done, error, error ? undefined : bytes.length);
  }

  take({ body, fromPort }: Packet<'datagram'>, from: string): void {
    const { host } = this;
    const remote = this.#remote;
    if (remote && (remote.port !== fromPort || !neighboursOf(host, from).includes(nodeAt(host, remote.address)!)))
      return;
    const bytes = Buffer.from(bytesOf(body).buffer);
    const sender = { ...addressesOf(host, from, 0, fromPort).remote, size: bytes.length };
    keep(host, () => this.emit('message', bytes, sender))();
  }

  get isConnected(): boolean {
    return this.#remote !== undefined;
  }

  refused(): void {
    if (!this.#isClosed) this.emit('error', socketError('recvmsg', 'ECONNREFUSED'));
  }

  close(closed?: () => void): this {
    this.#requireOpen();
    this.#isClosed = true;
    Datagrams.of(this.host).bound.delete(this);
    if (typeof closed === 'function') this.once('close', closed);
    return this.#announce('close');
  }

  address(): object {
    this.#requireOpen();
    if (this.port === undefined) throw socketError('getsockname', 'EBADF');
    return { address: this.boundAddress, family: this.type === 'udp6' ? 'IPv6' : 'IPv4', port: this.port };
  }

  remoteAddress(): object {
    if (!this.#remote) throw misuse('ERR_SOCKET_DGRAM_NOT_CONNECTED', 'Not connected');
    return { address: this.#remote.address, family: 'IPv4', port: this.#remote.port };
  }

  addMembership(group: string): void {
    this.groups.add(group);
  }

  dropMembership(group: string): void {
    this.groups.delete(group);
  }

  ref(): this {
    return Object.assign(this, { isUnref: false });
  }

  unref(): this {
    return Object.assign(this, { isUnref: true });
  }

  #announce(name: string, ...args: unknown[]): this {
    process.nextTick(() => (name === 'close' || !this.#isClosed) && this.emit(name, ...args));
    return this;
  }

  #requireOpen(): void {
    if (this.#isClosed) throw misuse('ERR_SOCKET_DGRAM_NOT_RUNNING', 'Not running');
  }
}

Object.setPrototypeOf(Socket.prototype, dgram.Socket.prototype);
// A run's network has no hops, interfaces or buffers for these to set.
for (const name of [
  'Broadcast',
  'TTL',
  'MulticastTTL',
  'MulticastInterface',
  'MulticastLoopback',
  'RecvBufferSize',
  'SendBufferSize',
])
  Reflect.set(Socket.prototype, `set${name}`, (value: unknown) => value);
for (const name of ['getRecvBufferSize', 'getSendBufferSize']) Reflect.set(Socket.prototype, name, () => BUFFER_BYTES);

export function installDatagrams(): void {
  patchForNodes(dgram, 'createSocket', (host, [given, listener], native) => {
    const options = (typeof given === 'string' ? { type: given } : given) as dgram.SocketOptions | undefined;
    // Node throws its own error.
    if (options?.type !== 'udp4' && options?.type !== 'udp6') return native(given);
    const socket = new Socket(host, options);
    return typeof listener === 'function' ? socket.on('message', listener as () => void) : socket;
  });
}
