// What a browser makes of a URL. A host without a dot, such as a node's id, stands for wherever that node is deployed.
// So it counts as secure, and as part of any site.

import { isIPv4 } from 'node:net';
import { lazy } from '../../platform/lazy.ts';

const library = lazy<typeof import('./tough-cookie.lazy.ts')>('tough-cookie');

const isStandIn = ({ hostname }: URL): boolean => !hostname.includes('.');

export const hasTls = ({ protocol }: URL): boolean => protocol === 'https:' || protocol === 'wss:';

export function isSecure(url: URL): boolean {
  return hasTls(url) || isStandIn(url) || /^127(\.\d+){3}$|\.localhost$/.test(url.hostname);
}

/** The part of a host's name that someone has registered: `shop.co.uk` for `www.shop.co.uk`. */
export function registeredDomain(hostname: string): string {
  return library().getPublicSuffix(hostname, { allowSpecialUseDomain: true, ignoreError: true }) ?? hostname;
}

const ending = ({ hostname }: URL): string => (isIPv4(hostname) ? hostname : hostname.split('.').slice(-2).join('.'));

export function isSameSite(a: URL, b: URL): boolean {
  if (isStandIn(a) || isStandIn(b)) return true;
  if (hasTls(a) !== hasTls(b) || ending(a) !== ending(b)) return false;
  // The list of public suffixes is loaded only where it can decide.
  return a.hostname === b.hostname || registeredDomain(a.hostname) === registeredDomain(b.hostname);
}
