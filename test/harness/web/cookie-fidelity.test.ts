// Each behaviour runs in a page of Chromium and in a simulated one, among servers at several hosts.

import { service } from 'statequake';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { chromiumPath, launch } from '../viewer/browser.ts';
import { asClient, sleep } from './kit.ts';
import { handlers, realServer } from './server.ts';

/** The page is at the first. A browser takes those under `localhost` for secure. */
const HOSTS = ['www.shop.localhost', 'api.shop.localhost', 'other.localhost'];
const INSECURE = 'www.shop.test';

/** `set` has a server set some cookies, and `sent` gives those that a server is sent. */
const tools = () => {
  const at = (host, path) => `http://${host}:${location.port}${path}`;
  return {
    set: (host, ...cookies) =>
      fetch(at(host, `/cookies?${new URLSearchParams(cookies.map((one) => (one.map ? one : ['set', one])))}`), {
        mode: 'no-cors',
        credentials: 'include',
      }),
    sent: async (host, credentials: RequestCredentials = 'include') =>
      (await (await fetch(at(host, '/headers'), { credentials })).json()).cookie ?? '',
    write: (...cookies) => (cookies.forEach((text) => (document.cookie = text)), document.cookie),
  };
};

const behaviours = {
  'paths, and the order of cookies': async ({ write, sent }) => [
    write('a=1', 'b=2; path=/headers', 'c=3; path=/headers/', 'd=4; path=/head', 'e=5; path=none', 'f=6'),
    await sent(location.hostname),
    write('a=1', 'e=6'),
  ],
  'odd text': ({ write }) => [write('alone'), write('=b', ' c = d e ;; other', 'f="g=h"', 'i=', '', '=', 'j=é')],
  sizes: ({ write }) => [
    write(`a=${'x'.repeat(4095)}`, `b=${'x'.repeat(4096)}`, `c=${'é'.repeat(2048)}`).length,
    write('a=; max-age=0', `d=1; path=/${'x'.repeat(1023)}`, `e=1; path=/${'x'.repeat(1024)}`),
  ],
  'too many': ({ write }) => {
    const counts = Array.from({ length: 181 }, (_, i) => write(`c${i}=1`).split('; ').length);
    return [counts.slice(-2), write().slice(0, 12)];
  },
  'a life that use does not lengthen': async ({ write, sleep }) => {
    const seen = [write('a=1; max-age=1', 'b=2; max-age=1x', 'c=3; max-age=9; expires=Thu, 01 Jan 1970 00:00:00 GMT')];
    for (let i = 0; i < 11; i++) await sleep(100).then(() => write());
    return [...seen, write(), write('a=1', 'c=3; max-age=-1')];
  },
  "an end by the server's clock": async ({ set, write }) => {
    const date = ['date', 'Mon, 01 Jan 2001 00:00:00 GMT'];
    await set(location.hostname, date, 'a=1; Expires=Tue, 02 Jan 2001 00:00:00 GMT');
    await set(location.hostname, date, 'b=1; Expires=Sun, 31 Dec 2000 00:00:00 GMT');
    return write();
  },
  domains: async ({ set, sent, write }) => {
    const cookies = [
      'own=1',
      'site=1; Domain=.shop.localhost',
      'top=1; Domain=localhost',
      'far=1; Domain=www.shop.localhost',
    ];
    await set('api.shop.localhost', ...cookies);
    return [write(), await sent('api.shop.localhost'), await sent('api.shop.localhost', 'same-origin')];
  },
  prefixes: ({ write }) =>
    write(
      '__Secure-a=1',
      '__Secure-b=1; Secure',
      '__Host-c=1; Secure; Path=/',
      '__Host-d=1; Secure; Path=/; Domain=shop.localhost',
    ),
  'another site': async ({ set, sent }) => {
    const cookies = [
      'a=1',
      'b=1; SameSite=Lax',
      'c=1; SameSite=Strict',
      'd=1; SameSite=None',
      // A private window, such as this one, also demands `Partitioned`.
      'e=1; SameSite=None; Secure; Partitioned',
    ];
    for (const host of ['other.localhost', 'api.shop.localhost']) await set(host, ...cookies);
    return [await sent('other.localhost'), await sent('api.shop.localhost')];
  },
  'a page that is not secure': ({ write }) => write('a=1; Secure', 'b=1'),
};

describe.skipIf(!chromiumPath)('cookies do as in Chromium', () => {
  let browser, real;
  beforeAll(async () => {
    const rules = [...HOSTS, INSECURE].map((host) => `MAP ${host} 127.0.0.1`).join(', ');
    [browser, real] = [await launch(`--host-resolver-rules=${rules}, MAP * ~NOTFOUND`), await realServer()];
  });
  afterAll(async () => {
    await browser.close();
    real.close();
  });

  test.each(Object.entries(behaviours))('%s', async (name, behaviour) => {
    const originOf = (host) => real.base.replace('127.0.0.1', host);
    const origin = originOf(name.includes('not secure') ? INSECURE : HOSTS[0]);
    const page = await browser.newPage();
    await page.goto(origin);
    const expected = await page.evaluate(
      `(${String(behaviour)})({ ...(${String(tools)})(), sleep: ${String(sleep)} })`,
    );
    await page.close();
    const servers = HOSTS.map((host, i) => [`s${i}`, service({ origin: originOf(host), start: () => handlers({}) })]);
    const { value } = await asClient(() => behaviour({ ...tools(), sleep }), Object.fromEntries(servers), {
      spec: { origin },
    });
    expect(value).toEqual(expected);
  });
});
