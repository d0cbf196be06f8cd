import { check } from 'statequake';
import { expect, test } from 'vitest';
import notes from '../../examples/notes/scenario.ts';
import fixed from './notes-at-one-time.ts';
import { ROOT, scratch, statequake } from '../support/cli.ts';

const command = (file: string, ...args: string[]) =>
  statequake(ROOT, ['check', file, '--json', '--out', scratch(), ...args]).json();

test('two tabs and a reload sign the user out, in a test as for the command', async () => {
  expect((await check(notes, { shrink: false })).violation.property).toBe('nobody is signed out');
  const { violation } = await check(fixed);
  expect([violation.property, violation.faults]).toMatchObject(['nobody is signed out', [{ kind: 'crash' }]]);
  expect(violation.story).toMatch(
    /refresh-2 from right → answers 200[^]*left +gets DARK[^]*refresh-2 from \w+ → answers 401/,
  );
  const { violation: found } = command('test/examples/notes-at-one-time.ts', '--workers', '2');
  expect(found.story).toBe(violation.story);
  expect(statequake(ROOT, ['replay', found.file]).status).toBe(1);
  expect(statequake(ROOT, ['inspect', found.file, '--out', `${scratch()}/run.html`]).status).toBe(0);
});

test('the mended app holds, over the same steps', async () => {
  const { verdict, steps, report } = await check(notes, { runs: 60, params: { mended: true } });
  expect(verdict, report).toBe('holds');
  expect(command('examples/notes/scenario.ts', '--runs', '60', '--param', 'mended=true')).toMatchObject({
    verdict,
    steps,
  });
});
