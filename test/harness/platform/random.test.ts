import nodeCrypto, {
  generateKeySync,
  getRandomValues,
  randomBytes,
  randomFillSync,
  randomInt,
  randomUUID,
} from 'node:crypto';
import { promisify } from 'node:util';
import { v4 } from 'uuid';
import { expect, test } from 'vitest';
import { inNode } from './in-node.ts';

const hex = (bytes) => Buffer.from(bytes).toString('hex');
const { random } = Math;

const sources = {
  'a stored Math.random': random,
  'crypto.randomUUID': () => crypto.randomUUID(),
  'crypto.getRandomValues': () => crypto.getRandomValues(new BigUint64Array(2)).join(),
  randomUUID: () => randomUUID(),
  getRandomValues: () => hex(getRandomValues(new Uint8Array(9))),
  randomBytes: () => hex(randomBytes(9)),
  'randomBytes with a callback': async () => hex(await promisify(randomBytes)(9)),
  randomFillSync: () => hex(randomFillSync(Buffer.alloc(12), 3)),
  randomInt: () => randomInt(2 ** 47),
  generateKeySync: () => hex(generateKeySync('aes', { length: 128 }).export()),
  'subtle.generateKey': async () => {
    const key = await crypto.subtle.generateKey({ name: 'AES-GCM', length: 256 }, true, ['encrypt']);
    return hex(await crypto.subtle.exportKey('raw', key));
  },
  uuid: () => v4(),
};

test.each(Object.entries(sources))('%s follows the seed in a node, and not outside', async (_, draw) => {
  const twice = async () => [await draw(), await draw()];
  const before = await twice();
  const first = await inNode(twice, { seed: 1 });
  const between = await twice();
  expect(await inNode(twice, { seed: 1 })).toEqual(first);
  const after = await twice();
  expect(new Set([before, first, between, after, await inNode(twice, { seed: 2 })].flat()).size).toBe(10);
});

test.runIf('randomUUIDv7' in nodeCrypto)('a UUID of version 7 begins with the node’s time', async () => {
  // The time of the example in RFC 9562.
  const made = await inNode(() => nodeCrypto.randomUUIDv7(), { clockOffset: 1_645_557_742_000 });
  expect(made).toMatch(/^017f22e2-79b0-7[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
});

test('seeded bytes are evenly spread', async () => {
  const counts = Array(256).fill(0);
  for (const byte of await inNode(() => randomBytes(256_000))) counts[byte]++;
  // Chi-squared with 255 degrees of freedom is above 347 once in 10,000 times.
  expect(counts.reduce((sum, count) => sum + (count - 1000) ** 2 / 1000, 0)).toBeLessThan(347);
});
