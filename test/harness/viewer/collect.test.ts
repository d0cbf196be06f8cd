import fc from 'fast-check';
import { run } from 'statequake';
import { expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { outlineOf } from '../../../harness/actors/chart/outline-of.ts';
import { Plans } from '../../../harness/run/scenario/plan.ts';
import { completeSchedule } from '../../../harness/run/run.ts';
import { layOutChart } from '../../../harness/viewer/chart-layout.ts';
import { collect } from '../../../harness/viewer/collect.ts';
import { describeGraph } from '../../../harness/viewer/graph.ts';
import { catalogue } from '../../../properties/index.ts';
import { ring } from './ring.ts';

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const holds = (a, b) => a.x <= b.x && a.y <= b.y && b.x + b.width <= a.x + a.width && b.y + b.height <= a.y + a.height;

const awkward = createMachine({
  id: 'awkward',
  initial: 'off',
  on: { RESET: '.off', '*': {} },
  states: {
    off: { on: { ON: { target: ['on.left.b', 'on.right.d'] }, BACK: 'on.past' } },
    on: {
      type: 'parallel',
      states: {
        left: { initial: 'a', states: { a: { on: { X: '#awkward.on.right.d' } }, b: { on: { Y: '#awkward.gone' } } } },
        right: { initial: 'c', states: { c: {}, d: {} } },
        past: { type: 'history' },
      },
    },
    gone: { type: 'final' },
  },
});

const charts = new Map(
  catalogue
    .flatMap((scenario) =>
      new Plans(scenario).for(completeSchedule(scenario, {}).params).nodes.map(({ chart }) => chart),
    )
    .concat(outlineOf(awkward))
    .map((chart) => [chart.hash, chart]),
);

test.each([...charts.values()])('the picture of $name nests its states and labels every transition', (chart) => {
  const { boxes, labels } = layOutChart(chart);
  expect(boxes.map(({ path }) => path)).toEqual(expect.arrayContaining([...chart.statePaths]));
  const names = [...chart.transitions.values()].map(({ name }) => name);
  expect(new Set(labels.flatMap(({ transitions }) => transitions))).toEqual(new Set(names));
  const isRight = (a, b) => (a.path === '' || b.path.startsWith(`${a.path}.`) ? holds(a, b) : !overlap(a, b));
  expect(boxes.flatMap((a, i) => boxes.slice(i + 1).filter((b) => !isRight(a, b)))).toEqual([]);
  expect(labels.flatMap((a, i) => labels.slice(i + 1).filter((b) => overlap(a, b)))).toEqual([]);
});

test('a message that is delayed into a partition names both faults', async () => {
  const faults = [
    { kind: 'delay', from: 'a', nth: 1, by: 50 },
    { kind: 'partition', nodes: ['b'], at: 150, for: 20 },
  ];
  const { messages } = await collect({ ...(await run(ring, { faults }, { trace: true })), scenario: ring }, '');
  expect(messages.filter((message) => message.faults)).toMatchObject([
    { to: 'b', fate: '+50 ms, partitioned', faults: [0, 1] },
  ]);
});

test('an edge of the graph that goes and comes back has two lifetimes', () => {
  const edges = [{ from: 'a', to: 'b' }];
  const moments = [{}, { graph: { edges } }, {}, { graph: { edges: [] } }, { graph: { edges } }, {}];
  expect(describeGraph(['a', 'b'], moments).edges).toMatchObject([
    { since: 1, until: 3 },
    { since: 4, until: 7 },
  ]);
});

test('no edge of a graph runs through another node', () => {
  const ids = Array.from({ length: 12 }, (_, i) => (i % 4 === 0 ? `relay-number-${i}` : `n${i}`));
  const pairs = fc.array(fc.tuple(fc.constantFrom(...ids), fc.constantFrom(...ids)), { minLength: 10 });
  const parents = fc.tuple(...ids.slice(1).map((_, i) => fc.nat(i)));
  const along = (a, b) =>
    Array.from({ length: 200 }, (_, i) => ({ x: a.x + ((b.x - a.x) * i) / 200, y: a.y + ((b.y - a.y) * i) / 200 }));
  const isIn = (box) => (point) =>
    Math.abs(point.x - box.x) < box.width / 2 && Math.abs(point.y - box.y) < box.height / 2;
  for (const [tree, others] of fc.sample(fc.tuple(parents, pairs), { seed: 1, numRuns: 15 })) {
    const edges = [
      ...tree.map((parent, i) => ({ from: ids[parent], to: ids[i + 1], kind: 'tree' })),
      ...others.map(([from, to], i) => ({ from, to, kind: `other ${i % 3}` })),
    ];
    const graph = describeGraph(ids, [{ graph: { edges } }]);
    for (const { from, to, route } of graph.edges) {
      const points = graph.routes[route].flatMap((point, i, all) => (i === 0 ? [] : along(all[i - 1], point)));
      expect(graph.places.filter((box) => box.id !== from && box.id !== to && points.some(isIn(box)))).toEqual([]);
    }
  }
});

test('an edge back along a long chain goes round all of it', () => {
  const ids = Array.from({ length: 40 }, (_, i) => `n${i}`);
  const edges = ids.map((from, i) => ({ from, to: ids[(i + 1) % ids.length], kind: i < 39 ? 'chain' : 'back' }));
  const { routes, places } = describeGraph(ids, [{ graph: { edges } }]);
  const detour = routes.at(-1).slice(1, -1);
  expect(detour.map(({ y }) => Math.abs(y - places[0].y) > places[0].height / 2)).toEqual([true, true]);
});
