// Published libraries, unmodified.

import { check } from 'statequake';
import { expect, test } from 'vitest';
import locker from './libraries/locker.scenario.mjs';
import store from './libraries/store.scenario.mjs';

test.each([
  ['write-file-atomic', '/data/store is the old file again'],
  ['lowdb', '/data/store (keeps|is the old file)'],
  ['nedb', '/data/store.db keeps'],
])('%s keeps what it has saved through a crash, and not through a loss of power', async (library, story) => {
  const { verdict, report } = await check(store, { runs: 60, params: { library, fault: 'crash' } });
  expect(verdict, report).toBe('holds');
  const { violation } = await check(store, { runs: 60, shrink: false, params: { library, fault: 'powerLoss' } });
  expect(violation.story.replace(/\s+/g, ' ')).toMatch(new RegExp(story));
});

test('proper-lockfile has one holder, until two take over a stale lock', async () => {
  const { verdict, report } = await check(locker, { runs: 30, params: { crashes: 0 } });
  expect(verdict, report).toBe('holds');
  const { violation } = await check(locker, { runs: 500, shrink: false });
  expect([violation.property, violation.faults.length]).toEqual(['one holder', 1]);
  expect(violation.story.match(/removes the directory \/data\/file.lock/g)).toHaveLength(2);
});
