import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { check, run } from 'statequake';
import { expect, test } from 'vitest';
import * as chat from '../../examples/chat.ts';
import * as checkout from '../../examples/checkout.ts';
import * as queue from '../../examples/offline-queue.ts';
import * as token from '../../examples/token-refresh.ts';
import { project, ROOT, statequake } from '../support/cli.ts';

const EXAMPLES = [
  ['checkout', checkout, /charged at most once/, 1, /gets POST \/charges .* from tab → answers 201[^]*answers 201/],
  [
    'chat',
    chat,
    /sees every line/,
    1,
    /accepts it[^]*server +learns that its socket to ada has broken off \(fault 1\)/,
  ],
  [
    'token-refresh',
    token,
    /signed out/,
    0,
    /token-1 from .* → answers 200 \| issued: 1 → 2\n[^]*token-1 from .* → answers 401/,
  ],
  ['offline-queue', queue, /reaches the server/, 1, /sets localStorage.queue = .*\n[^]*crashes/],
];

test.each(EXAMPLES)('the bug of %s is found, shrunk and told', async (_, example, property, faults, story) => {
  const { violation } = await check(example.default);
  expect([violation.property, violation.faults.length]).toEqual([expect.stringMatching(property), faults]);
  expect(violation.story).toMatch(story);
  expect((await run(example.default, violation.schedule)).violation.property).toBe(violation.property);
});

test.each(EXAMPLES)('the mended %s holds', async (_, { mended }) => {
  const { verdict, report } = await check(mended, { runs: 200 });
  expect(verdict, report).toBe('holds');
});

test('a lock alone does not mend token-refresh, since a tab may not see the last write yet', async () => {
  const { violation } = await check(token.locked);
  expect(violation.story).toContain('does not see the last write to localStorage.token yet');
});

test.each([
  ['module', 'sockets', 'chat.ts'],
  ['commonjs', 'requests', 'token-refresh.ts'],
])('in a project of type %s, the commands work with %s', (type, _, file) => {
  const cwd = project({
    'package.json': JSON.stringify({ type }),
    [file]: readFileSync(join(ROOT, 'examples', file), 'utf8'),
  });
  const [one, two] = [1, 2].map((workers) =>
    statequake(cwd, ['check', file, '--json', '--workers', `${workers}`]).json(),
  );
  expect(two.violation).toEqual(one.violation);
  expect(statequake(cwd, ['replay', one.violation.file])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(one.violation.story),
  });
  expect(statequake(cwd, ['inspect', one.violation.file, '--out', 'run.html']).status).toBe(0);
});
