import { broadcast, defineScenario, prove, run, safety } from 'statequake';
import { expect } from 'vitest';
import { assign, createMachine } from 'xstate';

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

/** The verdict, which has to be the same without reductions. A violation has to replay. */
export async function verdictOf(scenario, options = {}) {
  const [reduced, plain] = [await prove(scenario, options), await prove(scenario, { ...options, reductions: [] })];
  expect(plain.verdict).toBe(reduced.verdict);
  for (const { violation } of [reduced, plain].filter((result) => result.violation)) {
    const again = await run(scenario, violation.schedule);
    expect([again.violation?.property, again.skipped]).toEqual([violation.property, []]);
  }
  return reduced.verdict;
}
