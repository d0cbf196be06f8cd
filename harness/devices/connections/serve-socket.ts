// The service's side of a WebSocket's handshake.

import type { Host } from '../../model/host.ts';
import type { Packet } from '../../model/packet.ts';
import type { Handlers, SocketHandler } from '../../model/service.ts';
import { uncaught } from '../../platform/process.ts';
import type { Port } from './packets.ts';
import { serveFetch } from './serve-fetch.ts';
import { acceptedSocket } from './websocket.ts';

type Open = Packet<'open'>;

/** A handshake as the request that it is. */
export function asRequest({ type, url, headers }: Open): Packet<'request'> {
  return { type, packet: 'request', method: 'GET', url: url.replace(/^ws/, 'http'), headers, body: undefined };
}

function accept(port: Port, opening: Open, handler: SocketHandler): void {
  const { url, headers } = asRequest(opening);
  const socket = acceptedSocket(port, opening);
  port.send({ type: `answer to ${opening.type}`, packet: 'opened', protocol: socket.protocol });
  handler(socket as unknown as WebSocket, new Request(url, { headers }));
  if (socket.readyState === WebSocket.OPEN) socket.dispatchEvent(new Event('open'));
}

export function serveSocket(
  host: Host,
  port: Port,
  opening: Open,
  handler: SocketHandler,
  handshake: Handlers['handshake'],
): void {
  if (!handshake) return accept(port, opening, handler);
  // What refuses it is an answer like any other. For one that is accepted, none ever comes.
  serveFetch(host, port, asRequest(opening), async (request) => {
    const refusal = await handshake(request);
    if (refusal) return refusal;
    try {
      if (port.isOpen) accept(port, opening, handler);
    } catch (error) {
      uncaught(host, error);
    }
    return new Promise<never>(() => {});
  });
}
