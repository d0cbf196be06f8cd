// The cookies of the browser that a run's pages share. `Secure` and `SameSite` are not looked at.

import { shorten } from '../../base/shorten.ts';
import type { Host } from '../../model/host.ts';
import { BaseDevice } from '../device.ts';

interface Cookie {
  readonly name: string;
  readonly value: string;
  readonly domain: string;
  /** Whether hosts below its domain get it too. */
  readonly isForSubdomains: boolean;
  readonly path: string;
  readonly expires: number;
  readonly isHttpOnly: boolean;
}

/** Who sets or reads cookies. A script never has to do with those that are `HttpOnly`. */
type Party = 'server' | 'script';

class Cookies extends BaseDevice {
  static readonly id = 'cookies';

  readonly jar = new Map<string, Cookie>();
}

function pairOf(text: string): [name: string, value: string] {
  const [name, ...rest] = text.split('=');
  return [name.trim(), rest.join('=').trim()];
}

const isWithin = (host: string, domain: string): boolean => host === domain || host.endsWith(`.${domain}`);

/** Takes a `Set-Cookie` header, or what is assigned to `document.cookie`. */
export function setCookie(host: Host, url: URL, text: string, by: Party): void {
  const [[name, value], ...pairs] = text.split(';').map(pairOf);
  const attributes = new Map(pairs.map(([key, given]) => [key.toLowerCase(), given]));
  const domain = attributes.get('domain')?.replace(/^\./, '').toLowerCase();
  const givenPath = attributes.get('path');
  const path = givenPath?.startsWith('/') ? givenPath : url.pathname.replace(/\/[^/]*$/, '') || '/';
  const ends = [
    host.wallNow() + 1000 * Number.parseInt(attributes.get('max-age') ?? ''),
    Date.parse(attributes.get('expires') ?? ''),
  ];
  const cookie: Cookie = {
    name,
    value,
    domain: domain || url.hostname,
    isForSubdomains: Boolean(domain),
    path,
    expires: ends.find((end) => !Number.isNaN(end)) ?? Infinity,
    isHttpOnly: attributes.has('httponly'),
  };
  const [jar, key] = [Cookies.of(host).jar, JSON.stringify([name, cookie.domain, path])];
  const old = jar.get(key);
  if (!isWithin(url.hostname, cookie.domain) || (by === 'script' && (cookie.isHttpOnly || old?.isHttpOnly))) return;
  // Chromium lists a cookie by when it last changed.
  if (old?.value !== value || cookie.expires <= host.wallNow()) jar.delete(key);
  if (cookie.expires > host.wallNow()) jar.set(key, cookie);
  host.note(jar.has(key) ? `sets the cookie ${name} = ${shorten(value, 40)}` : `removes the cookie ${name}`);
}

/** The text of a `Cookie` header, or of `document.cookie`. */
export function cookiesFor(host: Host, { hostname, pathname }: URL, by: Party): string {
  return [...Cookies.of(host).jar.values()]
    .filter(
      ({ domain, isForSubdomains, path, expires, isHttpOnly }) =>
        (isForSubdomains ? isWithin(hostname, domain) : hostname === domain) &&
        `${pathname}/`.startsWith(path.replace(/\/?$/, '/')) &&
        expires > host.wallNow() &&
        (by === 'server' || !isHttpOnly),
    )
    .toSorted((a, b) => b.path.length - a.path.length)
    .map(({ name, value }) => `${name}=${value}`)
    .join('; ');
}
