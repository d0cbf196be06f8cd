// What the arguments of `fetch` ask for.

import { isRecord } from '../../base/plain.ts';
import type { Payload } from './packets.ts';
import { bodyOf } from './body.ts';

type Options = Pick<
  Request,
  'redirect' | 'credentials' | 'mode' | 'cache' | 'referrer' | 'referrerPolicy' | 'keepalive'
>;

/** A request as it goes out, before or after a redirect. */
export interface Outgoing extends Options {
  readonly method: string;
  readonly url: URL;
  /** The URLs that have redirected it. */
  readonly via: readonly URL[];
  readonly headers: Headers;
  readonly body: Payload | undefined;
  /** In place of `body`, if that was given as a stream. */
  readonly upload?: ReadableStream<Uint8Array> | undefined;
  readonly signal: AbortSignal | undefined;
}

const DEFAULTS: Options = {
  redirect: 'follow',
  credentials: 'same-origin',
  mode: 'cors',
  cache: 'default',
  referrer: 'about:client',
  referrerPolicy: '',
  keepalive: false,
};

const PLAIN_OPTIONS = new Set(['method', 'headers', 'body', 'signal']);
const PLAIN_METHODS = new Set(['POST', 'PUT', 'PATCH', 'DELETE']);

/** Most requests are a URL and some text, and do not need a `Request`, which costs more than all else in `fetch`. */
export function plainOutgoing(input: unknown, init: RequestInit | null = {}): Outgoing | undefined {
  if (typeof input !== 'string' || !isRecord(init) || !URL.canParse(input)) return undefined;
  const { method = 'GET', body, signal } = init as RequestInit;
  const url = new URL(input);
  const isPlain =
    Object.keys(init).every((key) => PLAIN_OPTIONS.has(key)) &&
    (body === undefined
      ? method === 'GET' || PLAIN_METHODS.has(method)
      : typeof body === 'string' && PLAIN_METHODS.has(method)) &&
    (signal === undefined || signal instanceof AbortSignal) &&
    url.username + url.password === '';
  if (!isPlain) return undefined;
  const headers = new Headers((init as RequestInit).headers);
  if (body !== undefined && !headers.has('content-type')) headers.set('content-type', 'text/plain;charset=UTF-8');
  return { method, url, via: [], headers, body: body as string | undefined, signal, ...DEFAULTS };
}

/** Taken before IndexedDB makes a page's own reads wait for a later step, which a page that is leaving does not have. */
const { arrayBuffer } = Request.prototype;

/** The whole body is read before anything is sent, unless it was `given` as a stream. */
export async function outgoingOf(request: Request, given: unknown): Promise<Outgoing> {
  const { method, url, headers, signal, redirect, credentials, mode, cache, referrer, referrerPolicy, keepalive } =
    request;
  signal.throwIfAborted();
  const read = (): Promise<ArrayBuffer> =>
    new Promise((resolve, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason as Error));
      arrayBuffer.call(request).then(resolve, reject);
    });
  const upload = Symbol.asyncIterator in Object(given) ? request.body! : undefined;
  const body = request.body && !upload ? bodyOf(new Uint8Array(await read())) : undefined;
  const options = { redirect, credentials, mode, cache, referrer, referrerPolicy, keepalive };
  return { method, url: new URL(url), via: [], headers, body, upload, signal, ...options };
}

const BODY_HEADERS = ['content-encoding', 'content-language', 'content-location', 'content-type'];
const CREDENTIALS = ['authorization', 'proxy-authorization', 'cookie'];

export function redirected(from: Outgoing, status: number, url: URL): Outgoing {
  const { method } = from;
  const [headers, via] = [new Headers(from.headers), [...from.via, from.url]];
  if (url.origin !== from.url.origin) for (const name of CREDENTIALS) headers.delete(name);
  const becomesGet = status === 303 ? method !== 'GET' && method !== 'HEAD' : status < 303 && method === 'POST';
  if (!becomesGet) return { ...from, url, via, headers };
  for (const name of BODY_HEADERS) headers.delete(name);
  return { ...from, method: 'GET', url, via, headers, body: undefined, upload: undefined };
}
