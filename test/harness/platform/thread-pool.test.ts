import { scrypt } from 'node:crypto';
import { setImmediate as immediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { check, safety } from 'statequake';
import { expect, test } from 'vitest';
import { running, scenarioOf } from '../disk/kit.ts';
import { inNode } from './in-node.ts';

test.each([
  ['a long digest', 1, () => crypto.subtle.digest('SHA-256', new Uint8Array(20_000_000))],
  ['scrypt', 1, () => promisify(scrypt)('secret', 'salt', 16)],
  ['gzip', 0, () => promisify(gzip)('text')],
  ['WebAssembly', 1, () => WebAssembly.compile(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]))],
])('%s is over after %d ms', async (_, ms, work) => {
  expect(await inNode(() => work().then(() => performance.now()))).toBe(ms);
});

test('how long work really takes does not decide the order in which it ends', async () => {
  const race = () =>
    Promise.race([20_000_000, 1].map((size) => crypto.subtle.digest('SHA-256', new Uint8Array(size)).then(() => size)));
  expect(await inNode(race)).toBe(20_000_000);
});

test.each([
  ['side by side', 'violated', (save: (text: string) => Promise<unknown>) => Promise.all([save('old'), save('new')])],
  ['in turn', 'holds', (save: (text: string) => Promise<unknown>) => save('old').then(() => save('new'))],
])('two saves that hash first, %s: %s', async (_, verdict, saveBoth) => {
  const a = running(async () => {
    let saved;
    await saveBoth((text) => crypto.subtle.digest('SHA-256', Buffer.from(text)).then(() => (saved = text)));
    return saved;
  });
  const properties = [safety('the last one stays', ({ nodes }) => nodes.a.output !== 'old')];
  expect((await check(scenarioOf({ a }, { properties }), { runs: 50 })).verdict).toBe(verdict);
});

test('an immediate can still be aborted after the run has waited for the pool', async () => {
  const abortLate = () => {
    const controller = new AbortController();
    void crypto.subtle.digest('SHA-256', new Uint8Array(1));
    setImmediate(() => controller.abort());
    return immediate('ran', controller).catch((error) => error.name);
  };
  expect([await inNode(abortLate), await abortLate()]).toEqual(['AbortError', 'AbortError']);
});
