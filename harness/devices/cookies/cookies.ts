// The cookies of a run's browsers. tough-cookie follows RFC 6265, and this adds the rules and limits of Chromium. The
// library reads the clock of the node that is running.

import type { Cookie, CookieJar } from 'tough-cookie';
import { messageOf } from '../../base/errors.ts';
import { shorten } from '../../base/shorten.ts';
import type { Host } from '../../model/host.ts';
import { lazy } from '../../platform/lazy.ts';
import { BaseDevice } from '../device.ts';
import { browserOf } from '../page-links/browsers.ts';
import { isSameSite, isSecure, registeredDomain } from './sites.ts';

const library = lazy<typeof import('./tough-cookie.lazy.ts')>('tough-cookie');

const MAX_BYTES = 4096;
const MAX_ATTRIBUTE_BYTES = 1024;
const MAX_LIFE_MS = 400 * 24 * 3600 * 1000;
/** A site that has more than the first number of cookies loses the oldest, down to the second. */
const MAX_PER_SITE = 180;
const KEPT_PER_SITE = 150;

/** Who sets or reads cookies. A script never has to do with those that are `HttpOnly`. */
type Party = 'server' | 'script';

class Cookies extends BaseDevice {
  static readonly id = 'cookies';

  /** By browser, for those that have been given a cookie. */
  readonly jars = new Map<string, CookieJar>();
}

function addressOf(url: URL): string {
  return `${isSecure(url) ? 'https' : 'http'}://${url.host}${url.pathname}`;
}

function allIn({ store }: CookieJar): Cookie[] {
  let all: Cookie[] = [];
  store.getAllCookies((_, cookies = []) => (all = cookies));
  return all;
}

function parse(text: string): Cookie | undefined {
  const [pair, ...attributes] = text.split(';');
  const fits = (attribute: string): boolean =>
    Buffer.byteLength(attribute.slice(attribute.indexOf('=') + 1).trim()) <= MAX_ATTRIBUTE_BYTES;
  return library().Cookie.parse([pair, ...attributes.filter(fits)].join(';'), { loose: true });
}

/** Why Chromium would not take a cookie that RFC 6265 allows. */
function objectionTo({ key, value, secure, sameSite }: Cookie, url: URL, page: URL): string | undefined {
  if (Buffer.byteLength(key + value) > MAX_BYTES) return `it has over ${MAX_BYTES} bytes`;
  if (secure && !isSecure(url)) return `it is Secure, and ${url.origin} is not`;
  if (sameSite === 'none') return secure ? undefined : 'SameSite=None needs Secure';
  return isSameSite(url, page) ? undefined : 'it is from another site, and lacks SameSite=None';
}

/** `Expires` is by the clock of whoever has set it, which showed `theirNow`. */
function endOf({ maxAge, expires }: Cookie, now: number, theirNow: number): number {
  if (maxAge === null && !(expires instanceof Date)) return Infinity;
  return now + Math.min(MAX_LIFE_MS, maxAge === null ? Number(expires) - theirNow : 1000 * Number(maxAge));
}

function evict(jar: CookieJar, all: Cookie[], { domain }: Cookie): void {
  if (all.length <= MAX_PER_SITE) return;
  const site = registeredDomain(domain!);
  const ofSite = all.filter((cookie) => registeredDomain(cookie.domain!) === site && cookie.TTL() > 0);
  if (ofSite.length <= MAX_PER_SITE) return;
  for (const { domain, path, key } of ofSite.toSorted((a, b) => +a.secure - +b.secure).slice(0, -KEPT_PER_SITE))
    jar.store.removeCookie(domain, path, key, () => {});
}

/** Takes a `Set-Cookie` header, with the `Date` header of its answer, or what is assigned to `document.cookie`. */
export function setCookie(host: Host, url: URL, text: string, by: Party, date = ''): void {
  const cookie = parse(text);
  if (!cookie || cookie.key + cookie.value === '') return;
  const { jars } = Cookies.of(host);
  const browser = browserOf(host);
  if (!jars.has(browser)) jars.set(browser, new (library().CookieJar)(undefined, { prefixSecurity: 'strict' }));
  const jar = jars.get(browser)!;
  const { key, value, creationIndex } = cookie;
  const ignore = (why: string): void => host.note(`ignores the cookie ${shorten(key, 40)} (${why})`);
  const objection = objectionTo(cookie, url, host.page!);
  if (objection) return ignore(objection);

  // The library would count `Max-Age` from the last use.
  const now = host.wallNow();
  const end = endOf(cookie, now, Date.parse(date) || now);
  cookie.maxAge = null;
  cookie.expires = end === Infinity ? 'Infinity' : new Date(Math.max(0, end));
  // It takes a host such as `localhost` for a public suffix.
  if (cookie.domain === url.hostname && !url.hostname.includes('.')) cookie.domain = null;
  const before = allIn(jar);
  try {
    // With one time of creation for all, their order is that of `creationIndex`, whatever the clocks do.
    jar.setCookieSync(cookie, addressOf(url), { http: by === 'server', now: new Date(0) });
  } catch (error) {
    return ignore(shorten(messageOf(error), 100));
  }
  // Chromium lists a cookie by when it last changed.
  const old = before.find((other) => other.creationIndex === cookie.creationIndex);
  if (old?.value !== value || old.TTL() <= 0) cookie.creationIndex = creationIndex;
  if (end <= now) jar.store.removeCookie(cookie.domain, cookie.path, key, () => {});
  else if (!old) evict(jar, [...before, cookie], cookie);
  host.note(end > now ? `sets the cookie ${key} = ${shorten(value, 40)}` : `removes the cookie ${key}`);
}

/** The text of a `Cookie` header, or of `document.cookie`. */
export function cookiesFor(host: Host, url: URL, by: Party): string {
  const jar = Cookies.of(host).jars.get(browserOf(host));
  const all = jar?.getCookiesSync(addressOf(url), { http: by === 'server', sort: true }) ?? [];
  const sent = all.filter(({ sameSite }) => sameSite === 'none' || isSameSite(url, host.page!));
  if (sent.length < all.length)
    host.note(`keeps cookies without SameSite=None from ${url.host}, which is another site`);
  return sent.map((cookie) => cookie.cookieString()).join('; ');
}
