import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { defineScenario, observer, run, safety, scheduleArbitrary } from 'statequake';
import { expect, onTestFinished, test, vi } from 'vitest';
import { internalsAreRecognised } from '../../../harness/actors/chart/adapter.ts';
import { Engines } from '../../../harness/actors/engines.ts';
import { TableProcess } from '../../../harness/actors/tables/table-process.ts';
import { Incarnation } from '../../../harness/world/incarnation.ts';
import { lease } from '../../../properties/lease/scenario.ts';
import { EVENTS, randomChart } from './random-chart.ts';
import { CHILD_IDS, SYSTEM_IDS } from './random-children.ts';

const CHARTS = Number(process.env.STATEQUAKE_CHARTS ?? 80);

test('the tables recognise the installed XState', () => {
  expect(internalsAreRecognised()).toBe(true);
});

/** All that a property can learn of the children that go by some names. */
const childrenOf = (actor, depth = 0) =>
  [...CHILD_IDS, ...SYSTEM_IDS, 'i0', 'i1', 'left', 'quick'].map((name) =>
    actor.children(name).map((child) => [child.id, partsOf(child), depth === 0 && childrenOf(child, 1)]),
  );

/** An actor may be hidden while one below it is shown. */
function partsOf(actor) {
  try {
    const { value, status, context, output, error } = actor;
    return [value, status, context?.count, output, error?.message];
  } catch {
    return 'hidden';
  }
}

/** XState's development build warns, wrongly, when an actor enqueues while another's custom action waits for it. */
const withoutWarnings = ({ logs = [], ...step }) => ({
  ...step,
  logs: logs.filter((line) => !line.startsWith('Custom actions should not call')),
});

const seen = observer(
  () => [],
  (list, { nodes }) =>
    void list.push(
      JSON.stringify(Object.values(nodes).map((node) => node.started && [partsOf(node), childrenOf(node)])),
    ),
);

test.each([
  { kind: 'statecharts', charts: CHARTS, generations: () => 0 },
  {
    kind: 'statecharts with children',
    charts: Math.ceil(CHARTS / 6),
    generations: (seed: number) => [1, 2, 2, 3][seed % 4],
  },
])(
  'both engines give the same trace for random $kind',
  { timeout: 120_000 + CHARTS * 1000 },
  async ({ charts, generations }) => {
    const ids = ['a', 'b', 'c'];
    let onTables = 0;
    let steps = 0;
    const created = vi.spyOn(Engines.prototype, 'createProcess');
    const reached = vi.spyOn(Incarnation.prototype, 'reached');
    onTestFinished(() => void vi.restoreAllMocks());
    const runOn = async (engine: 'tables' | 'xstate', scenario, schedule) => {
      vi.clearAllMocks();
      const result = await run(scenario, schedule, { trace: true, engine });
      const stayed = created.mock.results.at(-1).value instanceof TableProcess;
      const trace = { ...result.trace, steps: result.trace.steps.map(withoutWarnings) };
      return { ...result, trace, stayed, states: new Set(reached.mock.calls.map(([state]) => state.hash)) };
    };
    const workload = fc.array(
      fc.record({
        at: fc.nat(60),
        to: fc.constantFrom(...ids),
        event: fc.record({ type: fc.constantFrom(...EVENTS) }, { noNullPrototype: true }),
      }),
      { minLength: 5, maxLength: 20 },
    );
    await fc.assert(
      fc.asyncProperty(fc.noBias(fc.noShrink(fc.nat())), workload, async (seed, events) => {
        const machine = randomChart(seed, ids, generations(seed));
        const defined = defineScenario({
          name: 'random',
          nodes: {
            a: { machine },
            b: { machine, restart: 'snapshot', rearmTimers: seed % 2 === 0 },
            c: { machine, restart: 'snapshot', sendsBeforePersisting: true },
          },
          workload: events,
          faults: {
            until: 80,
            crash: { max: 3, downFor: [0, 10] },
            delay: { max: 2, by: [1, 20] },
            drop: { max: 1 },
            duplicate: { max: 2 },
            partition: { max: 1, for: [1, 10] },
            pause: { max: 1, for: [1, 10] },
            drift: { rate: 0.1 },
            ...(generations(seed) > 0 && { reject: { max: 3 }, stall: { max: 2, by: [1, 20] } }),
          },
          horizon: 100,
          limits: { steps: 80 },
          observers: generations(seed) > 0 ? [seen] : [],
          properties: [safety('anything goes', () => true)],
        });
        // To look for state in a machine's modules takes longer than these runs. That is not done for the catalogue.
        const scenario = seed % 8 === 0 ? defined : { ...defined, definedIn: lease.definedIn };
        for (const schedule of fc.sample(scheduleArbitrary(scenario), { seed, numRuns: 2 })) {
          const tables = await runOn('tables', scenario, schedule);
          const stock = await runOn('xstate', scenario, schedule);
          // A run that throws, or whose machine has left the tables, is compared with itself and proves nothing.
          const counts = stock.verdict !== 'violated' && tables.stayed;
          const [actual, expected] = [tables, stock].map(({ trace, verdict, world, states }) => ({
            trace,
            verdict,
            children: generations(seed) > 0 && world.read(seen),
            states: counts && states,
          }));
          // `toEqual` is slow, so it only has to show how two runs differ.
          expect(isDeepStrictEqual(actual, expected) ? expected : actual).toEqual(expected);
          if (counts) {
            onTables++;
            steps += stock.steps;
          }
        }
      }),
      { seed: Number(process.env.STATEQUAKE_SEED ?? 1), numRuns: charts, endOnFailure: true },
    );
    expect(onTables).toBeGreaterThan(0.7 * 2 * charts);
    expect(steps / onTables).toBeGreaterThan(30);
  },
);
