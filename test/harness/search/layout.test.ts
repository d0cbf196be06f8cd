import { expect, test } from 'vitest';
import { createMachine, getInitialSnapshot, transition } from 'xstate';
import { Chart } from '../../../harness/actors/chart/chart.ts';
import { RandomSource } from '../../../harness/base/random-source.ts';
import { pathsOf } from '../../../harness/model/outline.ts';
import { layoutOf } from '../../../harness/search/trials/layout.ts';

/** Nested, parallel and history states. Each has one transition, to any other, on an event of its own. */
function randomMachine(random: RandomSource) {
  const all: Record<string, unknown>[] = [];
  const histories: string[] = [];
  const state = (depth: number): object => {
    const node: Record<string, unknown> = { id: `s${all.length}` };
    all.push(node);
    if (depth === 3 || (depth > 0 && random.chance(0.4))) return node;
    const states = { x: state(depth + 1), y: state(depth + 1) };
    if (random.chance(0.3)) return Object.assign(node, { type: 'parallel', states });
    const id = `h${histories.length}`;
    histories.push(id);
    const past = { id, type: 'history', ...(random.chance(0.5) && { target: 'y' }) };
    return Object.assign(node, { initial: 'x', states: { ...states, past } });
  };
  const root = state(0);
  const targets = [...all.slice(1).map(({ id }) => id as string), ...histories];
  for (const node of all)
    node.on = { [node.id as string]: { target: `#${random.pick(targets)}`, reenter: random.chance(0.3) } };
  return createMachine(root);
}

test('a transition enters the states that XState enters', () => {
  let compared = 0;
  for (let seed = 0; seed < 100; seed++) {
    const machine = randomMachine(RandomSource.seeded(seed));
    const { first, ways } = layoutOf(new Chart(machine));
    expect(first.toSorted()).toEqual(pathsOf(getInitialSnapshot(machine).value).toSorted());
    for (const { source, event, enters, name } of ways) {
      const value = source.split('.').reduceRight((inner, key) => (key ? { [key]: inner } : inner), {});
      const before = machine.resolveState({ value, context: {} });
      const [was, is] = [before, transition(machine, before, { type: event })[0]].map((one) => pathsOf(one.value));
      // A history whose state is being left has something to remember.
      const remembering = /→ (.*?)\.?past$/.exec(name)?.[1];
      if (remembering !== undefined && ['', ...was].includes(remembering)) continue;
      const wrong = [
        ...is.filter((path) => !was.includes(path) && !enters.includes(path)),
        ...enters.filter((path) => !is.includes(path)),
      ];
      expect(wrong, `seed ${seed}, ${name}`).toEqual([]);
      compared++;
    }
  }
  expect(compared).toBeGreaterThan(500);
});
