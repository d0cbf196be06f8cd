// The service's side of `fetch`: it calls a standard handler, and sends what that answers.

import { STATUS_CODES } from 'node:http';
import { messageOf } from '../../base/errors.ts';
import { shorten } from '../../base/shorten.ts';
import { brief } from '../../base/text.ts';
import type { Host } from '../../model/host.ts';
import type { Packet } from '../../model/packet.ts';
import type { FetchHandler } from '../../model/service.ts';
import type { Life } from '../../world/node.ts';
import { bytesOf, hasBody, sizeOf } from './body.ts';
import { refuse } from '../../platform/caller.ts';
import { signalOfGivingUp } from './exchange.ts';
import { IncomingBody } from './incoming-body.ts';
import type { HeaderList, Payload, Port } from './packets.ts';
import { chunkOf, type Read, sendChunks } from './send-body.ts';

/** What a promise gives, unless it has to wait for a later step. */
function ifReady<T>(promise: Promise<T>): Promise<T | undefined> {
  // A tick that is queued from a promise callback runs when there are no more of those.
  return new Promise((resolve, reject) => {
    promise.then(resolve, reject);
    process.nextTick(resolve, undefined);
  });
}

/** As on a real server, a handler that throws fails its own request and nothing else. */
async function respond(host: Host, handler: FetchHandler, request: Request): Promise<Response> {
  try {
    const response: unknown = await handler(request);
    const { status, headers } = (response ?? {}) as Partial<Response>;
    if (typeof status === 'number' && typeof headers?.get === 'function') return response as Response;
    return refuse(
      host,
      `The fetch handler of service "${host.id}" returned ${brief(response, 60)} for ${request.method} ` +
        `${request.url}. It must return a Response.`,
    );
  } catch (error) {
    host.handlerThrew(error);
    host.note(`throws ${error instanceof Error ? shorten(String(error), 120) : brief(error, 120)}`);
    return new Response('Internal Server Error', { status: 500 });
  }
}

let lastDate = { second: NaN, text: '' };

/** What a server's `Date` header says now. To send one is not to read the clock, since no code of the node sees it. */
export function httpDate(host: Host): string {
  const second = Math.floor((host as Life).node.clock.wholeWall / 1000);
  if (second !== lastDate.second) lastDate = { second, text: new Date(second * 1000).toUTCString() };
  return lastDate.text;
}

async function answer(host: Host, port: Port, asked: Packet<'request'>, response: Response): Promise<void> {
  const { status } = response;
  if (status === 0) return port.abort();
  const headers: HeaderList = [...response.headers];
  if (!response.headers.has('date')) headers.push(['date', httpDate(host)]);
  const sendHead = (body: Payload | undefined, isStreamed: boolean): void => {
    if (body !== undefined && !response.headers.has('content-length'))
      headers.push(['content-length', String(sizeOf(body))]);
    const statusText = response.statusText || (STATUS_CODES[status] ?? '');
    port.send({ type: `answer to ${asked.type}`, packet: 'answer', status, statusText, headers, body, isStreamed });
    if (!isStreamed) port.close();
  };
  const reader = response.body?.getReader() as ReadableStreamDefaultReader<Uint8Array | string> | undefined;
  const cancel = (): void => void reader?.cancel().catch(() => {});
  if (!reader || !port.isOpen || !hasBody(asked.method, status)) {
    cancel();
    return sendHead(undefined, false);
  }

  // A body that is all there, in one piece, goes with the head.
  const reads: Promise<Read>[] = [reader.read(), reader.read()];
  const ended = await ifReady(reads[1]).catch(() => undefined);
  reads[0].catch(() => {});
  if (ended?.done) return sendHead(chunkOf((await reads[0]).value ?? ''), false);

  const { receive } = port;
  port.receive = (packet) => {
    receive(packet);
    if (!port.isOpen) cancel();
  };
  sendHead(undefined, true);
  const send = (body: Payload): void => port.send({ type: `chunk of ${asked.type}`, packet: 'chunk', body });
  await sendChunks(host, port, () => reads.shift() ?? reader.read(), send);
  port.send({ type: `end of ${asked.type}`, packet: 'end' });
  port.close();
}

/** A body that is yet to come. It breaks off if the caller goes first. */
function lateBody(host: Host, port: Port): ReadableStream<Uint8Array> {
  const { receive: givenUp } = port;
  const body = new IncomingBody(host, { giveUp: () => {}, read: (bytes) => port.read(bytes) });
  let isWhole = false;
  port.receive = (packet) => {
    if (packet.packet !== 'body') {
      if (!isWhole) body.fail(Object.assign(new Error('aborted'), { code: 'ECONNRESET' }));
      return givenUp(packet);
    }
    body.add(packet.body);
    if (!packet.hasMore) body.end();
    isWhole = !packet.hasMore;
  };
  return body.stream();
}

export function serveFetch(host: Host, port: Port, asked: Packet<'request'>, handler: FetchHandler): void {
  const { method, url, headers, isBodyLate } = asked;
  const signal = signalOfGivingUp(port)();
  const body = isBodyLate ? lateBody(host, port) : asked.body === undefined ? null : bytesOf(asked.body);
  const request = new Request(url, { method, headers, body, signal, ...(isBodyLate && { duplex: 'half' }) });
  respond(host, handler, request)
    .then((response) => answer(host, port, asked, response))
    .catch((error: unknown) => {
      host.handlerThrew(error);
      host.note(`its answer breaks off with ${brief(messageOf(error), 120)}`);
      port.abort();
    });
}
