// The handlers of a service take whole requests and frames. Where bytes come to one, Node's HTTP server and ws read them.

import http from 'node:http';
import type { Duplex } from 'node:stream';
import type { Host } from '../../model/host.ts';
import type { Packet } from '../../model/packet.ts';
import { bodyOf } from '../connections/body.ts';
import type { Acceptor, Port } from '../connections/packets.ts';
import { pathName } from '../connections/urls.ts';
import { addressesOf } from './addresses.ts';
import { relayFrames, ws } from './frames.ts';
import { pair } from './pair.ts';
import { headersOf } from './proxy.ts';
import { socketOn } from './sockets.ts';

/** A port for the handlers, which is held back while a stream is. */
function portsFor(peer: string, stream: http.ServerResponse | Duplex, read = (): void => {}): ReturnType<typeof pair> {
  return pair(peer, {
    get isFull() {
      return stream.writableNeedDrain;
    },
    whenRoom: (resume) => void stream.once('drain', resume),
    read,
  });
}

function writeAnswer(response: http.ServerResponse, packet: Packet): void {
  if (packet.packet === 'answer') {
    response.writeHead(packet.status, packet.statusText, packet.headers.flat());
    if (packet.isStreamed) response.flushHeaders();
    else response.end(packet.body);
  } else if (packet.packet === 'chunk') response.write(packet.body);
  else if (packet.packet === 'end') response.end();
  else response.socket?.destroySoon();
}

function onRequest(
  peer: string,
  url: URL,
  request: http.IncomingMessage,
  response: http.ServerResponse,
  accept: Acceptor,
): void {
  const { inner, outer } = portsFor(peer, response, () => request.resume());
  const { method = 'GET' } = request;
  const type = `${method} ${pathName(url)}`;
  const { 'content-length': length = '0', 'transfer-encoding': coding } = request.headers;
  const hasBody = (length !== '0' || coding !== undefined) && method !== 'GET' && method !== 'HEAD';
  const part = { type: `body of ${type}`, packet: 'body' } as const;
  if (hasBody) {
    request.on('data', (bytes: Buffer) => {
      if (!response.writableEnded) request.pause();
      outer.send({ ...part, body: bodyOf(bytes), hasMore: true });
    });
    request.on('end', () => outer.send({ ...part, body: '' }));
  }
  response.on('close', () => {
    request.resume();
    outer.abort();
  });
  outer.receive = (packet) => writeAnswer(response, packet);
  const headers = headersOf(request);
  accept(inner, {
    type,
    packet: 'request',
    method,
    url: url.href,
    headers,
    body: undefined,
    ...(hasBody && { isBodyLate: true }),
  });
}

function onUpgrade(
  peer: string,
  url: URL,
  request: http.IncomingMessage,
  socket: Duplex,
  head: Buffer,
  accept: Acceptor,
): void {
  const { inner, outer } = portsFor(peer, socket);
  const protocols = request.headers['sec-websocket-protocol']?.split(/\s*,\s*/) ?? [];
  socket.on('error', () => {}).on('close', () => process.nextTick(() => isOpened || outer.abort()));
  let isOpened = false;
  outer.receive = (packet) => {
    if (packet.packet !== 'opened') {
      const status = packet.packet === 'answer' ? packet.status : 502;
      return void socket.end(`HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`);
    }
    isOpened = true;
    const server = new (ws().WebSocketServer)({
      noServer: true,
      clientTracking: false,
      maxPayload: 0,
      autoPong: false,
    });
    server.handleUpgrade(request, socket, head, (opened) => relayFrames(opened, outer));
  };
  const opening = {
    type: `open ${pathName(url)}`,
    url: url.href.replace(/^http/, 'ws'),
    protocols,
    headers: headersOf(request),
  };
  accept(inner, { ...opening, packet: 'open' });
}

/** Takes a connection from `node:net`, and gives `accept` each request and socket that comes over it. */
export function serveBytes(host: Host, port: Port, { url, fromPort }: Packet<'connect'>, accept: Acceptor): void {
  const { peer } = port;
  const base = new URL(url.replace(/^tls/, 'https').replace(/^tcp/, 'http'));
  const urlOf = (request: http.IncomingMessage): URL =>
    new URL(request.url!.startsWith('/') ? base.origin + request.url! : request.url!, base);
  const { local, remote } = addressesOf(host, peer, Number(new URL(url).port), fromPort);
  port.send({ type: 'answer to connect', packet: 'connected' });
  http
    .createServer((request, response) => onRequest(peer, urlOf(request), request, response, accept))
    .on('upgrade', (request, socket, head) => onUpgrade(peer, urlOf(request), request, socket, head, accept))
    .emit('connection', socketOn(host, port, local, remote, false));
}
