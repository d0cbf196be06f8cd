// `net.Server` in node code. Other nodes reach it whichever address it binds, as they would through a proxy.

import { rmSync } from 'node:fs';
import type http from 'node:http';
import net from 'node:net';
import { errnoOf } from '../../base/errno.ts';
import type { Host } from '../../model/host.ts';
import { keep } from '../../platform/callback.ts';
import { refuseRealWorld } from '../../platform/caller.ts';
import { patch, patchForNodes } from '../../platform/patch.ts';
import { Connections } from '../connections/connections.ts';
import { clash, type Listener, type Place, placeOfFile } from '../connections/listeners.ts';
import type { Opening, Port } from '../connections/packets.ts';
import { neighboursOf } from '../connections/urls.ts';
import { Disks } from '../disk/disks.ts';
import { codeOf } from '../disk/errors.ts';
import { addressesOf, freePort } from './addresses.ts';
import { proxyRequest, proxySocket } from './proxy.ts';
import { pair } from './pair.ts';
import { limitRequests, stopLooking } from './request-limits.ts';
import { socketOn } from './sockets.ts';
import { refusesKey, secured, skipHandshakes } from './tls.ts';
import { type Address, type Inside, TcpHandle } from './tcp-handle.ts';

const UV_TCP_REUSEPORT = 2;

/** A Unix socket has a file, which a crash leaves behind, unless its name is abstract. */
const hasFile = (place: Place): place is string => typeof place === 'string' && !place.startsWith('\0');

/** What stands beneath a server in place of libuv's handle. */
class ServerHandle implements Listener {
  isUnref = false;
  readonly address: string | undefined;
  /** Node sets this. It makes a socket of a handle. */
  onconnection!: (error: number, handle: TcpHandle) => void;
  readonly getsockname: ((out: object) => number) | undefined;
  /** What it is listed under, once it listens. */
  private key: Place;
  private readonly places: Map<Place, Listener>;

  constructor(
    private readonly host: Host,
    private readonly server: net.Server,
    private readonly place: Place,
    bound: Address,
    private readonly reusesPort: boolean,
  ) {
    this.places = Connections.of(host).listeners.placesOf(host);
    this.key = place;
    this.address = bound.address;
    if (typeof place === 'number') this.getsockname = (out) => (Object.assign(out, bound, { port: place }), 0);
  }

  readonly accept = (port: Port, opening: Opening): void => {
    const { host } = this;
    const isSecure = 'url' in opening && /^(https|wss|tls):/.test(opening.url);
    if (opening.packet === 'connect') {
      if (refusesKey(this.server, opening)) {
        host.note('refuses it for its pre-shared key');
        return port.abort(true);
      }
      port.send({ type: 'answer to connect', packet: 'connected' });
      return this.connect(port, opening.fromPort, isSecure, false);
    }
    const { inner, outer } = pair(port.peer, port);
    const socket = socketOn(host, outer);
    this.connect(inner, freePort(host), isSecure, true);
    if (opening.packet === 'request') proxyRequest(port, opening, socket, outer);
    else if (opening.packet === 'open') proxySocket(port, opening, socket);
  };

  private connect(port: Port, fromPort: number, isSecure: boolean, isNear: boolean): void {
    const { host, place, server } = this;
    const { local, remote } =
      typeof place === 'number' ? addressesOf(host, port.peer, place, fromPort) : { local: {}, remote: {} };
    const handle = new TcpHandle(host, local, remote, isNear);
    handle.attach(port);
    const own = (socket: net.Socket): void => void (handle.socket = (isSecure ? secured(socket) : socket) as Inside);
    server.prependListener('connection', own);
    keep(host, () => this.onconnection(0, handle))();
    server.off('connection', own);
    if (handle.socket?.parser) limitRequests(host, server as http.Server, handle);
  }

  private get isTaken(): boolean {
    const { host, place, address } = this;
    if (this.places.has(place)) return true;
    const others = this.reusesPort ? [] : Connections.of(host).listeners.among(neighboursOf(host));
    return others.some((other) => other.place === place && clash(other.listener.address, address));
  }

  // Node calls the rest.

  listen(): number {
    const { host, place } = this;
    if (hasFile(place)) {
      const files = Disks.of(host).filesOf(host);
      try {
        this.key = placeOfFile(files.call(() => files.bind(place), true, place)!);
      } catch (thrown) {
        return errnoOf(codeOf(thrown) === 'EEXIST' ? 'EADDRINUSE' : 'EACCES');
      }
    } else if (this.isTaken) return errnoOf('EADDRINUSE');
    this.places.set(this.key, this);
    host.note(`listens on ${typeof place === 'number' ? 'port ' : ''}${place}`);
    return 0;
  }

  close(): void {
    if (this.places.get(this.key) !== this) return;
    this.places.delete(this.key);
    if (hasFile(this.place)) rmSync(this.place, { force: true });
  }

  fchmod(): number {
    return 0;
  }

  ref(): void {
    this.isUnref = false;
  }

  unref(): void {
    this.isUnref = true;
  }
}

export function installServers(): void {
  patch<net.Server>(net.Server.prototype, 'listen', ({ loading }, args, native, server) => {
    if (!loading || loading.isBench) return native.apply(server, args);
    // Each node will listen for itself.
    loading.did('listens on a port');
    return server;
  });
  patchForNodes<net.Server>(net.Server.prototype, '_listen2', (host, args, native, server) => {
    const [address, port, type, , descriptor] = args as [string | null, number | undefined, number, number, unknown];
    if (descriptor !== undefined || Reflect.get(server, '_handle')) refuseRealWorld(host, 'network I/O');
    const place = type === -1 ? address! : port || freePort(host);
    const bound = address ? { address, family: `IPv${type}` } : { address: '::', family: 'IPv6' };
    skipHandshakes(server);
    server.once('listening', () => stopLooking(server));
    const reusesPort = ((args[5] as number) & UV_TCP_REUSEPORT) !== 0;
    Reflect.set(server, '_handle', new ServerHandle(host, server, place, bound, reusesPort));
    return native.apply(server, args);
  });
}
