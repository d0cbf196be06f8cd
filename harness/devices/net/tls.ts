// TLS is left out. A socket says that it is encrypted and is not, and no certificate is looked at.

import net from 'node:net';
import tls from 'node:tls';
import type { Host } from '../../model/host.ts';
import { patchClass, patchForNodes } from '../../platform/patch.ts';
import { normalized, type Options } from './sockets.ts';
import { TcpHandle } from './tcp-handle.ts';

/** Gives a socket what code looks for in one that has TLS. */
export function secured<S extends net.Socket>(socket: S): S {
  const nothing = (): void => {};
  return Object.assign(socket, {
    encrypted: true,
    authorized: true,
    alpnProtocol: false,
    getProtocol: () => 'TLSv1.3',
    getCipher: () => ({}),
    getPeerCertificate: () => ({}),
    isSessionReused: () => false,
    getSession: nothing,
    setServername: nothing,
    disableRenegotiation: nothing,
  });
}

function connectSecurely(_: Host, args: unknown[]): net.Socket {
  const [given, connected] = normalized(args);
  const options: Options = { ...given, ...args.slice(1).find((arg) => typeof arg === 'object') };
  const socket = secured(options.socket ?? new net.Socket(options as net.SocketConstructorOpts));
  const announce = (): void => void socket.emit('secureConnect');
  if (connected) socket.once('secureConnect', connected);
  if (options.timeout) socket.setTimeout(options.timeout);
  if (!options.socket) socket.connect(options as net.TcpNetConnectOpts);
  if (socket.connecting) socket.once('connect', announce);
  else process.nextTick(announce);
  return socket;
}

/** Has a TLS server take each socket as it comes. Its first listener is Node's, which would begin a handshake. */
export function skipHandshakes(server: net.Server): void {
  const [first] = server.listeners('connection');
  if (!(server instanceof tls.Server) || first === passOn) return;
  server.off('connection', first as () => void).prependListener('connection', passOn);
}

function passOn(this: net.Server, socket: net.Socket): void {
  this.emit('secureConnection', secured(socket));
}

export function installTls(): void {
  patchForNodes(tls, 'connect', connectSecurely);
  patchForNodes(tls.Server.prototype, 'setSecureContext', () => {});
  patchClass(tls, 'TLSSocket', (args, create) => {
    const [socket] = args as [net.Socket];
    if (!TcpHandle.of(socket)) return create(args);
    process.nextTick(() => socket.emit('secure'));
    return secured(socket);
  });
}
