// Random machines of the kind that a user drives: a tree of screens with ways back, guards on payloads and on counts,
// and, if they are `timed`, requests and time-outs.

import * as fc from 'fast-check';
import { defineScenario } from 'statequake';
import { assign, createMachine, fromPromise, getInitialSnapshot, getNextSnapshot } from 'xstate';
import { RandomSource } from '../../harness/base/random-source.ts';

const PLAIN = ['A', 'B', 'C', 'D', 'E', 'F'];
const SIZES = [0, 1, 2, 3];
const EVENTS = [...[...PLAIN, 'COUNT'].map((type) => ({ type })), ...SIZES.map((size) => ({ type: 'PICK', size }))];

export function randomApp(seed: number, { size = 12, max = 6, timed = false } = {}) {
  const random = RandomSource.seeded(seed);
  const names = Array.from({ length: size }, (_, index) => `s${index}`);
  const states = Object.fromEntries(names.map((name) => [name, { on: {} } as Record<string, never>]));
  const link = (from: string, target: string) => {
    const state = states[from];
    const kind = random.fraction();
    const add = (type: string, guard?) => (state.on[type] ??= [])[guard ? 'unshift' : 'push']({ target, guard });
    const [wanted, free] = [random.pick(SIZES), PLAIN.filter((type) => !state.on[type])];
    if (timed && kind < 0.15 && !state.after) state.after = { [random.pick([20, 300, 2000])]: target };
    else if (timed && kind < 0.3 && !state.invoke)
      state.invoke = { src: fromPromise(async () => 1), onDone: target, onError: random.pick(names) };
    else if (kind > 0.85) add('PICK', ({ event }) => event.size === wanted);
    else if (kind > 0.75) add(random.pick(PLAIN), ({ context }) => context.count === wanted);
    else if (free.length > 0) add(random.pick(free));
  };
  for (let index = 1; index < size; index++) link(names[Math.max(0, index - 1 - random.below(4))], names[index]);
  for (const [index, name] of names.entries())
    for (let back = random.below(4); back > 0; back--) link(name, names[random.below(index + 1)]);
  const machine = createMachine({
    id: 'app',
    context: { count: 0 },
    initial: 's0',
    on: { COUNT: { actions: assign({ count: ({ context }) => (context.count + 1) % SIZES.length }) } },
    states,
  });
  const events = {
    ...Object.fromEntries([...PLAIN, 'COUNT'].map((type) => [type, {}])),
    PICK: fc.record({ size: fc.constantFrom(...SIZES) }),
  };
  const scenarioOf = (...properties) =>
    defineScenario({
      name: `app ${seed}`,
      nodes: { a: { machine } },
      workload: [{ to: 'a', at: [0, 10_000], max, events }],
      faults: Object.values(states).some(({ invoke }) => invoke)
        ? { reject: { max: 2 }, stall: { max: 2, by: [10, 3000] } }
        : {},
      horizon: 15_000,
      properties,
    });
  return { machine, names, scenarioOf };
}

/** By XState's own transitions, for a machine that is not timed: the fewest events that lead to each state. */
export function distancesOf(machine, max: number): Map<string, number> {
  const distances = new Map<string, number>();
  const seen = new Set<string>();
  for (let depth = 0, last = [getInitialSnapshot(machine)]; depth <= max; depth++) {
    const fresh = last.filter(({ value, context }) => seen.size < seen.add(`${value} ${context.count}`).size);
    for (const { value } of fresh) if (!distances.has(value)) distances.set(value, depth);
    last = fresh.flatMap((snapshot) => EVENTS.map((event) => getNextSnapshot(machine, snapshot, event)));
  }
  return distances;
}
