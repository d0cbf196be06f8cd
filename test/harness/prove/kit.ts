import { broadcast, defineScenario, run, safety } from 'statequake';
import { expect } from 'vitest';
import { assign, createMachine } from 'xstate';
import { proveOrSearch } from '../../../harness/prove/prove.ts';

export const sends = (to: string, ...types: string[]) => types.map((type) => broadcast([to], () => ({ type })));

/** Sends some messages to `b` as it starts, and is done. */
export const sender = (...types: string[]) =>
  createMachine({ entry: sends('b', ...types), initial: 'sent', states: { sent: { type: 'final' } } });

/** Keeps the types of what it gets, in one string. */
export const listener = createMachine({
  context: ({ input }) => ({ heard: input?.heard ?? '' }),
  on: { '*': { actions: assign({ heard: ({ context, event }) => context.heard + event.type }) } },
});

export const neverHears = (heard: string) => safety('order', ({ nodes }) => nodes.b.context.heard !== heard);
export const neverIn = (state: string, id = 'a') => safety(`never ${state}`, ({ nodes }) => !nodes[id].matches(state));

/** A node may be given as just its machine. */
export function scenarioOf(nodes, properties, rest = {}) {
  const specs = Object.entries(nodes).map(([id, node]) => [id, 'machine' in node ? node : { machine: node }]);
  return defineScenario({ name: 'small', nodes: Object.fromEntries(specs), horizon: 1000, properties, ...rest });
}

/** A proof without the check at its end, which would hide a hole in its searches. */
export const search = (scenario, options = {}) => proveOrSearch(scenario, options, false);

/** The verdict of the searches, which has to be the same without reductions. A violation has to replay. */
export async function verdictOf(scenario, options = {}) {
  const [reduced, plain] = [await search(scenario, options), await search(scenario, { ...options, reductions: [] })];
  expect(plain.verdict).toBe(reduced.verdict);
  for (const { violation } of [reduced, plain].filter((result) => result.violation)) {
    const again = await run(scenario, violation.schedule);
    expect([again.violation?.property, again.skipped]).toEqual([violation.property, []]);
  }
  return reduced.verdict;
}
