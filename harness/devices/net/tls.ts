// TLS is left out. A socket says that it is encrypted and is not, and no certificate is looked at. Only pre-shared keys
// have to agree.

import { createHash } from 'node:crypto';
import net from 'node:net';
import tls from 'node:tls';
import type { Host } from '../../model/host.ts';
import type { Packet } from '../../model/packet.ts';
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

const digestOf = (key: NodeJS.ArrayBufferView): string => createHash('sha256').update(key).digest('hex').slice(0, 16);

const serverOptions = new WeakMap<net.Server, tls.TlsOptions>();

/** Whether a handshake would fail on the client's pre-shared key. A server that has none for it may show a certificate. */
export function refusesKey(server: net.Server, { psk }: Packet<'connect'>): boolean {
  const { pskCallback, cert, pfx, SNICallback } = serverOptions.get(server) ?? {};
  if (!psk || !pskCallback) return false;
  const key = pskCallback(secured(new net.Socket()) as tls.TLSSocket, psk.identity);
  return key ? digestOf(key) !== psk.digest : !cert && !pfx && !SNICallback;
}

function connectSecurely(_: Host, args: unknown[]): net.Socket {
  const [given, connected] = normalized(args);
  const options: Options = { ...given, ...args.slice(1).find((arg) => typeof arg === 'object') };
  const socket = secured(options.socket ?? new net.Socket(options as net.SocketConstructorOpts));
  const announce = (): void => void socket.emit('secureConnect');
  if (connected) socket.once('secureConnect', connected);
  if (options.timeout) socket.setTimeout(options.timeout);
  const offered = (options as tls.ConnectionOptions).pskCallback?.(null);
  const psk = offered ? { identity: offered.identity, digest: digestOf(offered.psk) } : undefined;
  if (!options.socket) socket.connect({ ...options, psk } as net.TcpNetConnectOpts);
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
  patchForNodes<tls.Server>(tls.Server.prototype, 'setSecureContext', (_, [options], __, server) => {
    serverOptions.set(server, { ...serverOptions.get(server), ...(options as tls.TlsOptions) });
  });
  patchClass(tls, 'TLSSocket', (args, create) => {
    const [socket] = args as [net.Socket];
    if (!TcpHandle.of(socket)) return create(args);
    process.nextTick(() => socket.emit('secure'));
    return secured(socket);
  });
}
