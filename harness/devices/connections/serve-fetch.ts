// The service's side of `fetch`: it calls a standard handler, and sends what that answers.

import { STATUS_CODES } from 'node:http';
import { messageOf } from '../../base/errors.ts';
import { shorten } from '../../base/shorten.ts';
import { brief } from '../../base/text.ts';
import type { Host } from '../../model/host.ts';
import type { Packet } from '../../model/packet.ts';
import type { FetchHandler } from '../../model/service.ts';
import { alarm } from '../../platform/callback.ts';
import { bodyOf, bytesOf, hasBody, sizeOf } from './body.ts';
import { refuse } from '../../platform/caller.ts';
import { signalOfGivingUp } from './exchange.ts';
import type { HeaderList, Payload, Port } from './packets.ts';

/** A body that always has more to give is read this many chunks at a time, as a full socket would make it wait. */
const CHUNKS_AT_ONCE = 64;
const WAIT_MS = 1;

type Read = ReadableStreamReadResult<Uint8Array | string>;

/** What a promise gives, unless it has to wait for a later step. */
function ifReady<T>(promise: Promise<T>): Promise<T | undefined> {
  // A tick that is queued from a promise callback runs when there are no more of those.
  return new Promise((resolve, reject) => {
    promise.then(resolve, reject);
    process.nextTick(resolve, undefined);
  });
}

const chunkOf = (chunk: Uint8Array | string): Payload => (typeof chunk === 'string' ? chunk : bodyOf(chunk));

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

async function answer(host: Host, port: Port, asked: Packet<'request'>, response: Response): Promise<void> {
  const { status } = response;
  if (status === 0) return port.abort();
  const headers: HeaderList = [...response.headers];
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
  port.receive = (packet) => (receive(packet), cancel());
  sendHead(undefined, true);
  for (let chunks = 1; port.isOpen; chunks++) {
    const { done, value } = await (reads.shift() ?? reader.read());
    if (done) break;
    if (value.length > 0) port.send({ type: `chunk of ${asked.type}`, packet: 'chunk', body: chunkOf(value) });
    if (chunks % CHUNKS_AT_ONCE === 0)
      await new Promise<void>((resolve) => host.setTimer(WAIT_MS, alarm('room to send', resolve)));
  }
  port.send({ type: `end of ${asked.type}`, packet: 'end' });
  port.close();
}

export function serveFetch(host: Host, port: Port, asked: Packet<'request'>, handler: FetchHandler): void {
  const { method, url, headers, body } = asked;
  const signal = signalOfGivingUp(port)();
  const request = new Request(url, { method, headers, body: body === undefined ? null : bytesOf(body), signal });
  respond(host, handler, request)
    .then((response) => answer(host, port, asked, response))
    .catch((error: unknown) => {
      host.handlerThrew(error);
      host.note(`its answer breaks off with ${brief(messageOf(error), 120)}`);
      port.abort();
    });
}
