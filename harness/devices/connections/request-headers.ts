// The headers of a request: those that its code may set, and those that Chromium or Node adds.

import type { Host } from '../../model/host.ts';
import { cookiesFor } from '../cookies/cookies.ts';
import { hasTls, isSameSite, isSecure } from '../cookies/sites.ts';
import { sizeOf } from './body.ts';
import type { Outgoing } from './outgoing.ts';
import type { HeaderList } from './packets.ts';

const USER_AGENT = 'Mozilla/5.0 (Statequake)';

/** The forbidden request headers of the Fetch standard, and `user-agent`, which Chromium also keeps for itself. */
const FORBIDDEN =
  /^(accept-(charset|encoding)|access-control-request-(headers|method)|connection|content-length|cookie2?|date|dnt|expect|host|keep-alive|origin|referer|set-cookie|te|trailer|transfer-encoding|upgrade|user-agent|via|(proxy|sec)-.*)$/;

function mayPageSet([name, value]: HeaderList[number]): boolean {
  const overridesMethod = /^x-(http-method(-override)?|method-override)$/.test(name);
  return overridesMethod ? !/(^|,)\s*(connect|trace|track)\s*(,|$)/i.test(value) : !FORBIDDEN.test(name);
}

const mayNodeSet = ([name]: HeaderList[number]): boolean =>
  name !== 'host' && name !== 'content-length' && name !== 'sec-fetch-mode';

/** Why Node would not send a request with these headers, if it would not. */
export function headerMistake({ headers }: Outgoing): string | undefined {
  for (const [name] of headers) {
    if (name === 'expect') return 'expect header not supported';
    if (/^(keep-alive|upgrade|transfer-encoding)$/.test(name)) return `invalid ${name} header`;
  }
  return undefined;
}

export function hasCookies({ page }: Host, { url, via, credentials }: Outgoing): boolean {
  if (!page || credentials === 'omit') return false;
  return credentials === 'include' || [...via, url].every(({ origin }) => origin === page.origin);
}

/** By the standard "Referrer Policy". */
function refererOf(page: URL | undefined, { url, referrer, referrerPolicy }: Outgoing): string | undefined {
  const named = referrer === 'about:client' || referrer === '' ? undefined : new URL(referrer);
  const from = named && (!page || named.origin === page.origin) ? named : page;
  const policy = referrerPolicy || 'strict-origin-when-cross-origin';
  if (!from || referrer === '' || policy === 'no-referrer') return undefined;
  const isOwn = from.origin === url.origin;
  if (policy === 'same-origin' ? !isOwn : /strict|downgrade/.test(policy) && isSecure(from) && !isSecure(url))
    return undefined;
  const isWhole = !/^(strict-)?origin/.test(policy) || (isOwn && policy.endsWith('cross-origin'));
  return from.origin + (isWhole ? from.pathname + from.search : '/');
}

/** Says where a page's request comes from, which servers check against forged requests. */
function sourceOf(page: URL, { method, url, via, mode }: Outgoing): HeaderList {
  const headers: HeaderList = [];
  const urls = [...via, url];
  const isOwn = urls.every(({ origin }) => origin === page.origin);
  if ((!isOwn && mode === 'cors') || (method !== 'GET' && method !== 'HEAD')) {
    const isTainted = via.some(({ origin }, hop) => origin !== page.origin && origin !== urls[hop + 1].origin);
    headers.push(['origin', isTainted ? 'null' : page.origin]);
  }
  if (!isSecure(url)) return headers;
  const site = isOwn ? 'same-origin' : urls.every((one) => isSameSite(one, page)) ? 'same-site' : 'cross-site';
  return [...headers, ['sec-fetch-site', site], ['sec-fetch-mode', mode], ['sec-fetch-dest', 'empty']];
}

export function headersOf(host: Host, outgoing: Outgoing): HeaderList {
  const { page } = host;
  const { method, url, body, cache } = outgoing;
  const headers: HeaderList = [...outgoing.headers].filter(page ? mayPageSet : mayNodeSet);
  const has = (name: string): boolean => headers.some(([other]) => other === name);
  const add = (name: string, value: string | false | undefined): void => {
    if (value && !has(name)) headers.push([name, value]);
  };
  add('host', url.host);
  const length = outgoing.upload ? (outgoing.headers.get('content-length') ?? false) : String(sizeOf(body ?? ''));
  add('content-length', (body !== undefined || outgoing.upload || method === 'POST' || method === 'PUT') && length);
  add('transfer-encoding', outgoing.upload && !length && 'chunked');
  add('cookie', hasCookies(host, outgoing) && cookiesFor(host, url, 'server'));
  add('accept', '*/*');
  add('accept-language', page ? 'en-US,en;q=0.9' : '*');
  const takesBrotli = page ? isSecure(url) : hasTls(url);
  add('accept-encoding', has('range') ? 'identity' : takesBrotli ? 'gzip, deflate, br' : 'gzip, deflate');
  add('user-agent', page ? USER_AGENT : 'node');
  add('referer', refererOf(page, outgoing));
  const isUncached = cache === 'no-store' || cache === 'reload';
  add('pragma', isUncached && 'no-cache');
  add('cache-control', isUncached ? 'no-cache' : cache === 'no-cache' && 'max-age=0');
  return [
    ...headers,
    ...(page ? sourceOf(page, outgoing) : [['sec-fetch-mode', outgoing.mode] satisfies HeaderList[number]]),
  ];
}
