// Progress can be demanded while faults are active, and after a partition that never heals.

import { check, progress, prove, run, script, tolerance } from 'statequake';
import { expect, test } from 'vitest';
import { assign, createMachine } from 'xstate';
import { to } from '../../support/toys.ts';
import { plain } from './kit.ts';

/** A leader that writes again every 50 ms, until so many of its two followers have answered. */
function cluster(needs: number) {
  const write = [to('f1', { type: 'WRITE' }), to('f2', { type: 'WRITE' })];
  const follower = (id: string) => createMachine({ on: { WRITE: { actions: to('leader', { type: 'OK', id }) } } });
  const leader = createMachine({
    context: { acks: {} },
    initial: 'writing',
    states: {
      writing: {
        entry: write,
        after: { 50: { target: 'writing', reenter: true } },
        on: { OK: { actions: assign({ acks: ({ context, event }) => ({ ...context.acks, [event.id]: true }) }) } },
        always: { guard: ({ context }) => Object.keys(context.acks).length >= needs, target: 'done' },
      },
      done: {},
    },
  });
  return { leader, f1: follower('f1'), f2: follower('f2') };
}

const isDone = ({ nodes }) => nodes.leader.matches('done');
const writes = (options: object) => progress('it writes', { eventually: isDone, ...options });
const scenarioOf = (needs: number, length: object, property) =>
  plain(cluster(needs), { faults: { partition: { max: 1, nodes: ['f2'], ...length } }, properties: [property] });
const cut = { kind: 'partition', nodes: ['f2'], at: 0 } as const;

test('with `despiteFaults`, a deadline counts from its trigger', async () => {
  const outcome = async (needs: number, despiteFaults: boolean) => {
    const scenario = scenarioOf(needs, { for: 5000 }, writes({ within: 200, despiteFaults }));
    return (await run(scenario, { faults: [{ ...cut, for: 5000 }] })).violation;
  };
  expect(await outcome(2, true)).toMatchObject({ at: 200, detail: 'It is still not met 200 ms after its trigger.' });
  expect([await outcome(1, true), await outcome(2, false)]).toEqual([undefined, undefined]);
});

test.each([
  ['progress', writes({})],
  ['progress with a deadline', writes({ within: 200 })],
  ['progress despite faults', writes({ within: 200, despiteFaults: true })],
  ['tolerance', tolerance('it recovers', { recovers: isDone, within: 200 })],
])(
  'a partition that never heals stops a leader that needs all, and not one that needs a majority: %s',
  async (_, property) => {
    const { violation } = await check(scenarioOf(2, {}, property));
    expect(violation?.faults).toEqual([{ ...cut, at: expect.anything() }]);
    expect(violation?.story).toContain('partition f2 from the rest for good');
    expect((await check(scenarioOf(1, {}, property), { runs: 200 })).verdict).toBe('holds');
  },
);

test('an exhaustive search and a script can make one', async () => {
  const scenario = scenarioOf(2, {}, writes({ within: 200 }));
  expect((await check(scenario, { exhaustive: 1 })).verdict).toBe('violated');
  const { violation, schedule } = await script(scenario, (s) => s.inject({ kind: 'partition', nodes: ['f2'] }));
  expect([violation?.at, (await run(scenario, schedule)).violation?.at]).toEqual([200, 200]);
});

test('a schedule may have only the sort of partition that is declared', async () => {
  const skipped = async (declared: object, length: object) =>
    (await run(scenarioOf(1, declared, writes({})), { faults: [{ ...cut, ...length }] })).skipped.length;
  expect([await skipped({}, {}), await skipped({}, { for: 5 }), await skipped({ for: 5 }, {})]).toEqual([0, 1, 1]);
});

test('so can a proof', async () => {
  const { violation } = await prove(scenarioOf(2, {}, writes({ within: 200 })), { timeouts: 3 });
  expect(violation.faults).toEqual([{ kind: 'partition', nodes: [expect.any(String)], at: expect.any(Number) }]);
});
