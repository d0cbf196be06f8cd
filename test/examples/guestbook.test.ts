import { check, run } from 'statequake';
import { expect, test } from 'vitest';
import guestbook from '../../examples/guestbook/scenario.ts';
import { ROOT, scratch, statequake } from '../support/cli.ts';

test('without a fault both entries are kept', async () => {
  const { world } = await run(guestbook);
  expect(JSON.parse(world.nodes.api.disk.read('/data/entries.json'))).toEqual({ ada: 'Hello', bob: 'Hi' });
});

test('a loss of power breaks the store, and does so again in a replay', async () => {
  const { violation } = await check(guestbook, { shrink: false, out: scratch() });
  expect(violation.story).toMatch(/gets PUT .entries[^]*api +⚡ loses power/);
  expect(statequake(ROOT, ['replay', violation.file]).status).toBe(1);
  expect(statequake(ROOT, ['inspect', violation.file, '--out', `${scratch()}/run.html`]).status).toBe(0);
});

test('the mended store holds, in workers', () => {
  const options = ['--param', 'mended=true', '--runs', '200', '--workers', '2', '--json'];
  expect(statequake(ROOT, ['check', 'examples/guestbook/scenario.ts', ...options]).json().verdict).toBe('holds');
});
