import { linearizable, registerModel } from 'statequake';
import { describe, expect, test } from 'vitest';
import { createMachine, emit } from 'xstate';
import { plain } from '../verdicts/kit.ts';
import { chromiumPath } from './browser.ts';
import { usePages } from './pages.ts';

const MARKUP = '<img src=x>';

/** Emits each event at its time. */
const clientOf = (...events) => ({
  machine: createMachine({
    after: Object.fromEntries(
      events.map(([at, type, rest]) => [at, { actions: emit({ type: `operation.${type}`, ...rest }) }]),
    ),
  }),
});
const read = (at, output) => [
  [at, 'call', { input: ['read'] }],
  [at + 1, 'return', { output }],
];

const flicker = plain(
  {
    writer: clientOf([5, 'call', { input: ['write', MARKUP] }]),
    reader: clientOf(...read(1, null), ...read(10, MARKUP), ...read(20, null)),
  },
  { properties: [linearizable('it is a register', { model: registerModel() })] },
);

describe.skipIf(!chromiumPath)('the timeline of a history', () => {
  const { write, open } = usePages();

  test('shows the witness as bars in order, the rest on demand, and leads to their steps', async () => {
    const page = await open(await write(flicker));
    const bars = page.locator('.operation');
    expect(await page.innerText('.operations h2')).toContain('3 of 4 operations cannot be put in order');
    expect(await bars.allTextContents()).toEqual([
      `write('${MARKUP}'), no answer`,
      `read() → '${MARKUP}'`,
      'read() → null',
    ]);
    expect(await page.locator('img').count()).toBe(0);
    const [written, seen, missed] = await bars.evaluateAll((all) =>
      all.map((bar) => bar.getBoundingClientRect().toJSON()),
    );
    const edges = [written.left, seen.left, seen.right, missed.left, missed.right, written.right];
    expect(edges).toEqual([...new Set(edges)].toSorted((a, b) => a - b));

    await page.getByRole('button', { name: 'Show all operations' }).click();
    await page.click('.operation:not(.witness)');
    expect(await page.innerText('.row.on')).toMatch(/^2 ms\s+reader/);
  });
});
