import { check, run } from 'statequake';
import { expect, test } from 'vitest';
import guestbook from '../../examples/guestbook/scenario.ts';
import { ROOT, scratch, statequake } from '../support/cli.ts';

test('a loss of power takes an entry that was saved, in workers and again in a replay', () => {
  const args = ['check', 'examples/guestbook/scenario.ts', '--json', '--workers', '2', '--out', scratch()];
  const { violation } = statequake(ROOT, args).json();
  expect(violation.faults).toContainEqual(expect.objectContaining({ kind: 'powerLoss' }));
  expect(violation.story).toMatch(/gets PUT .entries[^]*api +⚡ loses power/);
  expect(statequake(ROOT, ['replay', violation.file]).status).toBe(1);
  expect(statequake(ROOT, ['inspect', violation.file, '--out', `${scratch()}/run.html`]).status).toBe(0);
});

test('without a fault both entries are kept, and the mended store keeps them under all', async () => {
  const { world } = await run(guestbook);
  expect(JSON.parse(world.nodes.api.disk.read('/data/entries.json'))).toEqual({ ada: 'Hello', bob: 'Hi' });
  const { verdict, report } = await check(guestbook, { runs: 80, params: { mended: true } });
  expect(verdict, report).toBe('holds');
});
