// `fetch` and `WebSocket` send whole requests and frames. Where those come to a server that reads bytes, Node's HTTP
// client and ws pass them on, within the server's node and its step, and pass back what it writes.

import http from 'node:http';
import type { Socket } from 'node:net';
import type { Packet } from '../../model/packet.ts';
import { bodyOf, hasBody } from '../connections/body.ts';
import type { HeaderList, Payload, Port } from '../connections/packets.ts';
import { relayFrames, ws } from './frames.ts';

export function headersOf({ rawHeaders }: http.IncomingMessage): HeaderList {
  return rawHeaders.flatMap((name, i): HeaderList => (i % 2 === 0 ? [[name.toLowerCase(), rawHeaders[i + 1]]] : []));
}

function answerOf(
  type: string,
  response: http.IncomingMessage,
  body: Payload | undefined,
  isStreamed: boolean,
): Packet {
  const { statusCode: status = 0, statusMessage: statusText = '' } = response;
  return {
    type: `answer to ${type}`,
    packet: 'answer',
    status,
    statusText,
    headers: headersOf(response),
    body,
    isStreamed,
  };
}

/** `socket` leads to the server, and `near` is its port. */
export function proxyRequest(port: Port, asked: Packet<'request'>, socket: Socket, near: Port): void {
  const { type, method, url, body, isBodyLate } = asked;
  const { pathname, search } = new URL(url);
  const headers = [...asked.headers, ['connection', 'keep-alive']].flat();
  const request = http.request({ method, path: pathname + search, headers, createConnection: () => socket });
  let response: http.IncomingMessage | undefined;
  let hasAnswered = false;

  // What the server writes is passed on at once, so that it keeps its order with all else that the server does.
  const passBack = (): void => {
    if (!response || !port.isOpen) return;
    const bytes = response.read() as Buffer | null;
    const part = bytes ? bodyOf(bytes) : undefined;
    const { complete, statusCode = 0 } = response;
    const isWhole = !hasAnswered && complete;
    if (isWhole) port.send(answerOf(type, response, hasBody(method, statusCode) ? (part ?? '') : undefined, false));
    else {
      if (!hasAnswered) port.send(answerOf(type, response, undefined, true));
      if (part) port.send({ type: `chunk of ${type}`, packet: 'chunk', body: part });
      if (complete) port.send({ type: `end of ${type}`, packet: 'end' });
    }
    hasAnswered = true;
    if (!complete) return;
    port.close();
    process.nextTick(() => socket.destroy());
  };
  const { receive } = near;
  near.receive = (packet) => {
    receive(packet);
    passBack();
    socket.resume();
  };
  const finish = (): void => {
    passBack();
    port.abort();
  };
  request.on('response', (given) => (response = given.on('error', finish)));
  request.on('error', finish).on('close', finish);
  port.receive = (packet) => {
    if (packet.packet !== 'body') socket.destroy();
    else if (packet.hasMore) request.write(packet.body);
    else request.end(packet.body);
  };
  if (isBodyLate) request.flushHeaders();
  else request.end(body);
}

export function proxySocket(port: Port, { type, url, protocols, headers }: Packet<'open'>, socket: Socket): void {
  const client = new (ws().WebSocket)(url.replace(/^wss/, 'ws'), protocols, {
    createConnection: () => socket,
    headers: Object.fromEntries(
      headers.filter(([name]) => !/^(connection|upgrade|sec-websocket-protocol)$/.test(name)),
    ),
    perMessageDeflate: false,
    maxPayload: 0,
    autoPong: false,
    // Otherwise ws would take masks from a pool that all runs share.
    generateMask: () => {},
  });
  client.on('open', () => port.send({ type: `answer to ${type}`, packet: 'opened', protocol: client.protocol }));
  client.on('unexpected-response', (_, response) => {
    port.send(answerOf(type, response, undefined, false));
    port.close();
    client.terminate();
  });
  relayFrames(client, port);
}
