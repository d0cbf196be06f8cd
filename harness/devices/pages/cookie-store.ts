// `cookieStore`, which reads and writes what `document.cookie` does. It tells of no changes.

import type { Host } from '../../model/host.ts';
import { cookiesFor, setCookie } from '../cookies/cookies.ts';
import { refuseApi } from './lacking.ts';

interface Cookie {
  readonly name: string;
  readonly value?: string;
  readonly expires?: number | null;
  readonly domain?: string | null;
  readonly path?: string;
  readonly sameSite?: string;
}

const cookieOf = (given: string | Cookie, value?: string): Cookie =>
  typeof given === 'string' ? { name: given, value } : given;

export function cookieStoreFor(host: Host): object {
  const getAll = async (wanted?: string | Cookie): Promise<Cookie[]> =>
    [...cookiesFor(host, host.page!, 'script').matchAll(/([^=; ][^=;]*)=([^;]*)/g)]
      .map(([, name, value]) => ({ name, value }))
      .filter(({ name }) => name === ((wanted && cookieOf(wanted).name) ?? name));
  const write = async ({
    name,
    value = '',
    expires,
    domain,
    path = '/',
    sameSite = 'strict',
  }: Cookie): Promise<void> => {
    const parts = [`${name}=${value}`, `Path=${path}`, `SameSite=${sameSite}`, 'Secure'];
    if (domain) parts.push(`Domain=${domain}`);
    if (expires !== undefined && expires !== null) parts.push(`Expires=${new Date(expires).toUTCString()}`);
    setCookie(host, host.page!, parts.join('; '), 'script');
  };
  return {
    getAll,
    get: async (wanted: string | Cookie) => (await getAll(wanted))[0] ?? null,
    set: (given: string | Cookie, value?: string) => write(cookieOf(given, value)),
    delete: (given: string | Cookie) => write({ ...cookieOf(given), expires: 0 }),
    addEventListener: () => refuseApi('cookieStore.addEventListener', 'cookieStore'),
    set onchange(_: unknown) {
      refuseApi('cookieStore.onchange', 'cookieStore');
    },
  };
}
