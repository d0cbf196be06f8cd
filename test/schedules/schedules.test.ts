import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { replay } from 'statequake';
import { expect, test } from 'vitest';
import { catalogue } from '../../properties/index.ts';

const all = readdirSync(import.meta.dirname, { recursive: true, encoding: 'utf8' }).filter((f) => f.endsWith('.json'));
const dependsOnDefault = 'format-1/zero-delay.json';
// These hold under the kindest reading. test/properties/upload/findings.test.ts replays them, and overlay.test.ts those of overlay.
const withdrawn = ['upload/D7.json', 'upload/D12.json'];
const files = all.filter((name) => name !== dependsOnDefault && !withdrawn.includes(name) && !/^(overlay|format-1\/overlay|format-2)/.test(name));

test.each(files)('%s replays step for step to the violation that it names', async (name) => {
  const file = join(import.meta.dirname, name);
  const { violation, departure, skipped } = await replay(file, { catalogue });
  expect({ property: violation?.property, departure, skipped }).toEqual({
    property: JSON.parse(readFileSync(file, 'utf8')).property,
    departure: undefined,
    skipped: [],
  });
});

test('a file of format 1 whose machines depend on a changed default says so', async () => {
  const { violation, report } = await replay(join(import.meta.dirname, dependsOnDefault), { catalogue });
  expect(violation?.property).toMatch(/^S6/);
  expect(report).toMatch(/departs from the saved one[^]*saved by version 0.1, and defaults have changed[^]*at least 1 ms/);
});

test('a file of format 2 whose promise actors wait still shows its violation, and says why it departs', async () => {
  const { violation, report } = await replay(join(import.meta.dirname, 'format-2/offline-queue.json'));
  expect(violation?.property).toBe('note a reaches the server');
  expect(report).toMatch(/departs from the saved one[^]*saved by version 0.2. A promise actor that has waited/);
});

test('some of these files are of format 1, and must stay so', () => {
  const formats = all.map((name) => JSON.parse(readFileSync(join(import.meta.dirname, name), 'utf8')).format);
  expect(formats.filter((format) => format === 1).length).toBeGreaterThan(10);
});
