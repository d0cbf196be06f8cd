// A device that is added as the architecture page says needs no change to the world.

import { check, defineScenario, prove, run, safety } from 'statequake';
import { expect, test } from 'vitest';
import { assign, setup } from 'xstate';
import { BaseDevice } from '../../../harness/devices/device.ts';
import { callerOf } from '../../../harness/platform/caller.ts';

/** A line is lost in a crash until it is flushed, 10 ms after it was written. */
class Journal extends BaseDevice {
  static id = 'a journal';
  flushed = 0;
  buffered = 0;

  write(host) {
    this.buffered++;
    host.note('writes a line');
    this.notify(host, 'has its journal flushed', () => ((this.flushed += this.buffered), (this.buffered = 0)), 10);
  }

  crashed() {
    this.buffered = 0;
  }
}

const journal = () => Journal.of(callerOf('The journal'));

const writer = setup({
  actions: {
    write: () => journal().write(callerOf('The journal')),
    promise: assign({ promised: 1 }),
    count: assign({ found: () => journal().flushed + journal().buffered }),
  },
}).createMachine({
  context: ({ input }) => ({ promised: input?.promised ?? 0, found: undefined }),
  on: { WRITE: { actions: ['write', 'promise'] }, COUNT: { actions: 'count' } },
});

const scenario = defineScenario({
  name: 'journal',
  nodes: { a: { machine: writer, restart: ({ context }) => context } },
  workload: [
    { at: 5, to: 'a', event: { type: 'WRITE' } },
    { at: 100, to: 'a', event: { type: 'COUNT' } },
  ],
  faults: { crash: { max: 1, downFor: 1 } },
  horizon: 200,
  properties: [safety('no line is lost', ({ nodes: { a } }) => (a.context.found ?? Infinity) >= a.context.promised)],
});

const crashAt = (at) => run(scenario, { faults: [{ kind: 'crash', node: 'a', at, downFor: 1 }] }, { full: true });

test('a device outlives a crash, is told of it, and has its own steps and words', async () => {
  const [early, late] = [await crashAt(14), await crashAt(16)];
  expect([early.verdict, late.verdict]).toEqual(['violated', 'holds']);
  expect(late.story).toMatch(/writes a line[^]*15 ms +a +has its journal flushed/);
  expect(early.story).not.toContain('flushed');
});

test('each run has a device of its own, and the search finds what a crash does to it', async () => {
  const { violation } = await check(scenario, { seed: 1, runs: 200 });
  expect(violation.faults).toMatchObject([{ kind: 'crash', node: 'a' }]);
});

test('prove refuses a device, whose state it cannot compare', async () => {
  await expect(prove(scenario)).rejects.toThrow('it uses a journal when it handles WRITE');
});
