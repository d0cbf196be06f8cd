// `net.Socket` in node code.

import { statSync } from 'node:fs';
import net from 'node:net';
import type { Host } from '../../model/host.ts';
import type { Packet } from '../../model/packet.ts';
import { type Native, patch, patchForNodes } from '../../platform/patch.ts';
import { Connections } from '../connections/connections.ts';
import { type Place, placeOfFile } from '../connections/listeners.ts';
import type { Port } from '../connections/packets.ts';
import { neighboursOf, serviceAt } from '../connections/urls.ts';
import { addressesOf, freePort, urlFor } from './addresses.ts';
import { socketError } from './errors.ts';
import { type Address, type Inside, TcpHandle } from './tcp-handle.ts';

export type Options = Partial<net.TcpNetConnectOpts & net.IpcNetConnectOpts> & { readonly socket?: net.Socket } & Pick<
    Packet<'connect'>,
    'psk'
  >;

/** The options and the listener, from any form of the arguments of `connect`. */
export function normalized(args: unknown[]): [Options, (() => void) | null] {
  return Array.isArray(args[0])
    ? (args[0] as never)
    : (Reflect.get(net, '_normalizeArgs') as (args: unknown[]) => never)(args);
}

/** A socket that is connected from the start. */
export function socketOn(host: Host, port: Port, local: Address = {}, remote: Address = {}, isNear = true): net.Socket {
  const handle = new TcpHandle(host, local, remote, isNear);
  handle.attach(port);
  return (handle.socket = new net.Socket({ handle, allowHalfOpen: !isNear } as net.SocketConstructorOpts) as Inside);
}

type Destination = [id: string, url: string, Address, Place?];

function destinationAt(host: Host, path: string): Destination | string {
  let place: Place = path;
  try {
    if (!path.startsWith('\0')) place = placeOfFile(statSync(path).ino);
  } catch (error) {
    if (!host.alive) throw error;
    return (error as NodeJS.ErrnoException).code!;
  }
  const found = Connections.of(host)
    .listeners.among(neighboursOf(host))
    .find((other) => other.place === place);
  return found ? [found.id, `unix:${path}`, {}, place] : 'ECONNREFUSED';
}

/** The node at which some options lead, and its address there. For a path at which nobody listens, an error's code. */
function destinationOf(host: Host, { path, port, host: name }: Options, isSecure: boolean): Destination | string {
  if (path) return destinationAt(host, path);
  const url = urlFor(isSecure ? 'tls' : 'tcp', name || 'localhost', Number(port));
  const id = serviceAt(host, url, 'net');
  return [id, url.href, addressesOf(host, id, 0, Number(port)).remote];
}

function connect(host: Host, args: unknown[], native: Native, socket: Inside): unknown {
  const [options, connected] = normalized(args);
  const isPort = (port: number): boolean => Number.isInteger(port) && port >= 0 && port < 65_536;
  if (!options.path && !isPort(Number(options.port))) {
    // Node throws its own error, before it would use this handle.
    socket._handle ??= new TcpHandle(host, {}, {});
    return native.apply(socket, args);
  }
  const found = destinationOf(host, options, 'encrypted' in socket);
  if (connected) socket.once('connect', connected);
  // It may have been closed, and be connecting again.
  Reflect.deleteProperty(socket, 'write');
  (Reflect.get(socket, '_undestroy') as Native).call(socket);
  Object.assign(socket, { connecting: true, _peername: null, _sockname: null, _hadError: false });
  const fromPort = freePort(host);
  const [id, url, remote, place] = typeof found === 'string' ? [] : found;
  const local = id === undefined || options.path ? {} : addressesOf(host, id, fromPort, 0).local;
  const handle = (socket._handle = new TcpHandle(host, local, remote ?? {}));
  handle.socket = socket;
  socket._unrefTimer();
  if (id === undefined) {
    const error = socketError('connect', found as string, { address: options.path! });
    process.nextTick(() => socket.destroy(error));
  } else {
    const impatience = options.keepAlive ? 'if it is cut off' : 'if it cannot send';
    const opening = {
      type: 'connect',
      packet: 'connect',
      url: url!,
      fromPort,
      ...(place && { place }),
      ...(options.psk && { psk: options.psk }),
    } as const;
    handle.attach(Connections.of(host).connect(host, id, opening, impatience, () => {}));
  }
  return socket;
}

const bufferOf = (chunk: unknown, encoding: unknown): Buffer =>
  typeof chunk === 'string' ? Buffer.from(chunk, encoding as BufferEncoding) : (chunk as Buffer);

/** Wraps a method, for the sockets that are connected in a run. */
function patchConnected(name: string, virtual: (handle: TcpHandle, args: unknown[], socket: Inside) => unknown): void {
  patchForNodes<Inside>(net.Socket.prototype, name, (_, args, native, socket) => {
    const handle = TcpHandle.of(socket);
    return handle && !socket.connecting ? virtual(handle, args, socket) : native.apply(socket, args);
  });
}

export function installSockets(): void {
  patch<Inside>(net.Socket.prototype, 'connect', ({ host, loading }, args, native, socket) => {
    if (host) return connect(host, args, native, socket);
    if (!loading || loading.isBench) return native.apply(socket, args);
    // Each node will make this connection for itself.
    loading.did('opens a connection');
    return Object.assign(socket, { connecting: true });
  });
  patchConnected('_writeGeneric', (handle, [isMany, data, encoding, done], socket) => {
    const chunks = isMany ? (data as { chunk: unknown; encoding: unknown }[]) : [{ chunk: data, encoding }];
    Object.assign(socket, { _pendingData: null, _pendingEncoding: '' })._unrefTimer();
    handle.write(Buffer.concat(chunks.map((part) => bufferOf(part.chunk, part.encoding))), done as () => void);
  });
  patchConnected('_final', (handle, [done]) => {
    handle.end();
    (done as () => void)();
  });
  patchForNodes<Inside>(net.Socket.prototype, 'resetAndDestroy', (_, args, native, socket) => {
    if (!TcpHandle.of(socket)) return native.apply(socket, args);
    const reset = (): unknown => Object.assign(socket, { resetAndClosing: true }).destroy();
    if (socket.connecting) socket.once('connect', reset);
    else reset();
    return socket;
  });
}
