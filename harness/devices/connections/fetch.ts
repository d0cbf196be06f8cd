// `fetch` in node code. It follows the Fetch standard, and fails in the words of Node or, in a page, of Chromium.

import type { Host } from '../../model/host.ts';
import type { Packet } from '../../model/packet.ts';
import { refuse } from '../../platform/caller.ts';
import { type Native, patch, patchClass } from '../../platform/patch.ts';
import { perScope, running } from '../../platform/scope.ts';
import { hasBody } from './body.ts';
import { setCookie } from '../cookies/cookies.ts';
import { codingsOf, decoding } from './codings.ts';
import { ask, type Failure, isLast, systemError } from './exchange.ts';
import { Fetched, opaque } from './fetched.ts';
import { IncomingBody } from './incoming-body.ts';
import { type Outgoing, outgoingOf, plainOutgoing, redirected } from './outgoing.ts';
import { hasCookies, headerMistake, headersOf } from './request-headers.ts';
import { pathName, serviceAt } from './urls.ts';

const MAX_REDIRECTS = 20;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

function networkError({ page }: Host, cause: Error, isInBody = false): TypeError {
  if (page) return new TypeError(isInBody ? 'network error' : 'Failed to fetch');
  return new TypeError(isInBody ? 'terminated' : 'fetch failed', { cause });
}

function causeOf(failure: Failure, service: string, isInBody: boolean): Error {
  if (failure !== 'timed out') return systemError(failure, service);
  const part = isInBody ? 'Body' : 'Headers';
  const code = `UND_ERR_${part.toUpperCase()}_TIMEOUT`;
  return Object.assign(new Error(`${part} Timeout Error`), { name: `${part}TimeoutError`, code });
}

function packetOf(host: Host, outgoing: Outgoing): Packet<'request'> {
  const { method, url, body, upload, keepalive } = outgoing;
  const headers = headersOf(host, outgoing);
  const address = url.origin + url.pathname + url.search;
  return {
    type: `${method} ${pathName(url)}`,
    packet: 'request',
    method,
    url: address,
    headers,
    body,
    ...(upload && { isBodyLate: true }),
    ...(keepalive && { keepalive }),
  };
}

/** An answer whose body may still be arriving. */
interface Answer {
  readonly head: Packet<'answer'>;
  readonly body: IncomingBody;
  readonly giveUp: () => void;
}

function exchange(host: Host, outgoing: Outgoing): Promise<Answer> {
  const { url, signal } = outgoing;
  const service = serviceAt(host, url, 'fetch');
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    let body: IncomingBody | undefined;
    const fail = (error: Error): void => {
      giveUp();
      if (body) body.fail(error);
      else reject(error);
    };
    const asked = ask(host, service, packetOf(host, outgoing), {
      upload: outgoing.upload,
      hear(packet) {
        if (packet.packet === 'answer') resolve({ head: packet, body: (body = new IncomingBody(host, asked)), giveUp });
        if (packet.packet === 'answer' || packet.packet === 'chunk') body!.add(packet.body);
        if (isLast(packet)) body!.end();
      },
      failed: (failure, cause) =>
        fail(
          networkError(
            host,
            (cause as Error | undefined) ?? causeOf(failure, service, body !== undefined),
            body !== undefined,
          ),
        ),
    });
    const { giveUp } = asked;
    signal?.addEventListener('abort', () => fail(signal.reason as Error), { once: true });
  });
}

function isHttp({ protocol }: URL): boolean {
  return protocol === 'http:' || protocol === 'https:';
}

function responseOf(host: Host, { method, url, via, mode }: Outgoing, answer: Answer): Response {
  const { page } = host;
  const { status, statusText, headers } = answer.head;
  const isForeign = page !== undefined && [...via, url].some(({ origin }) => origin !== page.origin);
  if (isForeign && mode === 'no-cors') return opaque('opaque', '');
  const failure = (cause: Error): TypeError => networkError(host, cause, !page);
  const codings = codingsOf(host, headers);
  const decoded = (): ReadableStream =>
    codings.reduce((stream, coding) => stream.pipeThrough(decoding(coding, failure)), answer.body.stream());
  const body = !hasBody(method, status) ? null : codings.length > 0 ? decoded() : answer.body;
  return new Fetched(
    body,
    { status, statusText, headers: page ? headers.filter(([name]) => name !== 'set-cookie') : headers },
    { url: url.origin + url.pathname + url.search, redirected: via.length > 0, type: isForeign ? 'cors' : 'basic' },
  );
}

/** Why a request fails before it is sent, if it does. */
function obstacleTo({ page }: Host, outgoing: Outgoing): string | undefined {
  const { url, via, mode } = outgoing;
  if (!isHttp(url)) return via.length === 0 ? 'unknown scheme' : 'URL scheme must be a HTTP(S) scheme';
  if (!page) return headerMistake(outgoing);
  return mode === 'same-origin' && url.origin !== page.origin ? 'another origin' : undefined;
}

/** `native` is Node's own `fetch`, for the URLs that need no network. */
export async function fetchOnBus(host: Host, args: unknown[], native?: Native): Promise<Response> {
  const [input, init] = args as ConstructorParameters<typeof Request>;
  const { page } = host;
  // The `Request` of happy-dom would resolve a URL against a location of its own.
  const resolved = page && typeof input === 'string' && URL.canParse(input, page) ? new URL(input, page).href : input;
  if (!host.siteOf(host.id) && typeof input === 'string' && /^\.{0,2}\//.test(input))
    refuse(
      host,
      `Node "${host.id}" fetched the relative URL ${input}, which only a page has. Give the node an \`origin\`, such as origin: 'https://app.test'.`,
      { kind: 'page' },
    );
  let outgoing = plainOutgoing(resolved, init) ?? (await outgoingOf(new Request(resolved, init), init?.body));
  const { url, redirect } = outgoing;
  if (native && (url.protocol === 'data:' || url.protocol === 'blob:')) return native(url) as Promise<Response>;
  // Node reads a body before it sends anything, so an abort in the code that follows the call stops the request.
  if (!page && outgoing.signal && outgoing.body) await Promise.resolve();
  const failed = (why: string): TypeError => networkError(host, new Error(why));
  for (;;) {
    const obstacle = obstacleTo(host, outgoing);
    if (obstacle) throw failed(obstacle);
    const answer = await exchange(host, outgoing);
    const { status, headers: given } = answer.head;
    const header = (wanted: string): string | undefined => given.find(([name]) => name === wanted)?.[1];
    for (const [name, text] of hasCookies(host, outgoing) ? given : [])
      if (name === 'set-cookie') setCookie(host, outgoing.url, text, 'server', header('date'));
    if (!REDIRECTS.has(status)) return responseOf(host, outgoing, answer);
    const location = header('location');
    if (redirect === 'manual' ? !page : redirect === 'follow' && location === undefined)
      return responseOf(host, outgoing, answer);
    answer.giveUp();
    if (redirect === 'manual') return opaque('opaqueredirect', outgoing.url.href);
    if (outgoing.upload && status !== 303) throw failed('a body that is a stream cannot be sent again');
    if (redirect === 'error') throw failed('unexpected redirect');
    if (outgoing.via.length === MAX_REDIRECTS) throw failed('redirect count exceeded');
    if (!URL.canParse(location!, outgoing.url)) throw failed('Invalid URL');
    outgoing = redirected(outgoing, status, new URL(location!, outgoing.url));
  }
}

/** Where Node's `Request` looks for the URL against which to resolve a relative one. */
const BASE_URL = Symbol.for('undici.globalOrigin.1');

/**
 * Node's `Request` follows its signal through a `WeakRef`, so an abort would be lost whenever the garbage collector
 * happened to run. What a node refers to weakly is kept for as long as the node is.
 */
function keepWeakTargets(): void {
  const targetsOf = perScope((): unknown[] => []);
  patchClass(globalThis, 'WeakRef', (args, create) => {
    const host = running.scope?.host;
    if (host) targetsOf(host).push(args[0]);
    return create(args);
  });
}

export function installFetch(): void {
  keepWeakTargets();
  patch(globalThis, 'fetch', ({ host, loading }, args, native) => {
    if (host) return fetchOnBus(host, args, native);
    if (!loading || loading.isBench) return native(...args);
    // Each node will make this request for itself, to a service.
    loading.did('makes a request');
    return new Promise(() => {});
  });
  let theirs: unknown = Reflect.get(globalThis, BASE_URL);
  Reflect.defineProperty(globalThis, BASE_URL, {
    get: () => running.scope?.host?.page ?? theirs,
    set(url) {
      theirs = url;
    },
    configurable: true,
  });
}
