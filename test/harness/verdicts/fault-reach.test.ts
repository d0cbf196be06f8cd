import { run, safety, START_DATE, termination } from 'statequake';
import { expect, test } from 'vitest';
import { createMachine } from 'xstate';
import { events, forwarder, to } from '../../support/toys.ts';
import { checked, listener, plain, verdictOf } from './kit.ts';

const heardOnce = [termination('heard once', ({ nodes }) => nodes.b.context.heard === 'M')];

test.each([
  [{ drop: { max: 1 } }, 'violated'],
  [{ duplicate: { max: 1 } }, 'violated'],
  [{ partition: { max: 1, for: 20 } }, 'violated'],
  [{ delay: { max: 1, by: [1, 9000] } }, 'holds'],
  [{ pause: { max: 2, for: [1, 9000] } }, 'holds'],
])('a message just before the horizon, under %j: %s', async (faults, verdict) => {
  const rest = { workload: events({ 990: 'M' }), faults, properties: heardOnce };
  expect(await verdictOf({ a: forwarder, b: listener }, rest)).toBe(verdict);
});

test('a message that is duplicated arrives twice, even after the horizon', async () => {
  const properties = [safety('at most once', ({ nodes }) => nodes.b.context.heard.length < 2)];
  const rest = { workload: events({ 998: 'M' }), faults: { duplicate: { max: 1 } }, properties };
  expect(await verdictOf({ a: forwarder, b: listener }, rest)).toBe('violated');
});

test.each([
  [320, 'violated'],
  [290, 'holds'],
])(
  'a partition of up to %d ms that starts by 400, where no step is, and a message at 700: %s',
  async (most, verdict) => {
    const faults = { from: 100, until: 400, partition: { max: 1, for: [10, most] } };
    const rest = { workload: events({ 700: 'M' }), faults, properties: heardOnce };
    expect(await verdictOf({ a: forwarder, b: listener }, rest, { runs: 1000 })).toBe(verdict);
  },
);

test('crashes fall in every tenth of a window without steps, and never outside it', async () => {
  const tenths = new Set();
  const a = createMachine({ entry: () => void tenths.add(Math.floor((Date.now() - START_DATE) / 50)) });
  await checked({ a }, { faults: { from: 200, until: 699, crash: { max: 1, downFor: 0 } } }, { runs: 500 });
  expect(tenths).toEqual(new Set([0, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]));
});

test.each([
  [true, ['', 'b', 'bc', 'bcd', 'bd', 'c', 'cd', 'd']],
  [false, ['', 'b', 'bc', 'bcd']],
])('with loseInFlight %s, a broadcast that crashes reaches %j', async (loseInFlight, expected) => {
  const ids = ['b', 'c', 'd'];
  const a = createMachine({ after: { 10: { actions: ids.map((id) => to(id, { type: 'M' })) } } });
  for (const options of [{ runs: 500 }, { runs: undefined, exhaustive: 1 }]) {
    const reached = new Set<string>();
    const note = ({ nodes }) => !!reached.add(ids.filter((id) => nodes[id].context.heard).join(''));
    const rest = {
      faults: { crash: { max: 1, nodes: ['a'], loseInFlight } },
      properties: [termination('notes', note)],
    };
    await checked({ a, b: listener, c: listener, d: listener }, rest, options);
    expect([...reached].toSorted()).toEqual(expected);
  }
});

test.each([
  [{ kind: 'delay', from: 'a', nth: 1, by: 7000 }, 7905],
  [{ kind: 'pause', node: 'b', at: 800, for: 7000 }, 7800],
  [{ kind: 'pause', node: 'a', at: 800, for: 7000 }, 7805],
])('what %j puts off past the horizon happens at %d', async (fault, at) => {
  const scenario = plain(
    { a: forwarder, b: listener },
    {
      workload: events({ 900: 'M' }),
      faults: { delay: { max: 1, by: 7000 }, pause: { max: 1, for: 7000 } },
      properties: [safety('unheard', ({ nodes }) => nodes.b.context.heard === '')],
    },
  );
  expect((await run(scenario, { faults: [fault] })).violation?.at).toBe(at);
});
