// Each part of the search that is no strategy reaches runs that the same search without it mostly misses.

import fc from 'fast-check';
import { check, choose, defineScenario, safety } from 'statequake';
import { expect, test } from 'vitest';
import { assign, createMachine, sendTo } from 'xstate';
import * as strategies from '../../../harness/search/guided/strategies/registry.ts';
import { WEIGHTS } from '../../../harness/search/guided/weights.ts';
import { Tier } from '../../../harness/search/trials/features.ts';
import { plain } from '../verdicts/kit.ts';

const off = (...names) => Object.fromEntries(names.map((name) => [name, 0]));
const NO_STRATEGY = off(...Object.keys(strategies));
const NO_FEATURE = off(...Object.keys(Tier));

/** Goes on to its next state for as long as it throws the highest of so many sides, and counts down. */
const dice = (throws, sides) =>
  createMachine({
    context: { left: throws },
    initial: 's0',
    states: {
      ...Object.fromEntries(
        Array.from({ length: throws }, (_, i) => [
          `s${i}`,
          {
            after: {
              10: {
                guard: () => choose(Array.from({ length: sides }, (_, side) => side)) === sides - 1,
                target: `s${i + 1}`,
                actions: assign({ left: throws - i - 1 }),
              },
            },
          },
        ]),
      ),
      [`s${throws}`]: {},
    },
  });

const streak = (throws, sides, rest = {}) =>
  plain(
    { a: dice(throws, sides) },
    { horizon: 2000, properties: [safety('unlucky', ({ nodes }) => nodes.a.context.left > 0)], ...rest },
  );

const TICKS = 100;

const ticker = createMachine({
  context: { n: 0 },
  initial: 'ticking',
  states: {
    ticking: {
      after: {
        10: {
          target: 'ticking',
          reenter: true,
          actions: [
            assign({ n: ({ context }) => context.n + 1 }),
            sendTo(
              ({ system }) => system.get('b'),
              ({ context }) => ({ type: 'TICK', n: context.n }),
            ),
          ],
        },
      },
    },
  },
});

const counter = createMachine({
  context: { last: 0, missed: [] },
  on: {
    TICK: {
      actions: assign(({ context: { last, missed }, event: { n } }) => ({
        last: n,
        missed: n === last + 1 ? missed : [...missed, ...Array.from({ length: n - last - 1 }, (_, i) => last + 1 + i)],
      })),
    },
  },
});

/** `b` gets many ticks that are all alike. `isFine` is asked at the end, about those that it has missed. */
const ticks = (max, isFine, milestones?) =>
  plain(
    { a: ticker, b: counter },
    {
      horizon: 10 * TICKS + 5,
      network: { latency: 1 },
      faults: { until: 10 * TICKS - 50, drop: { max } },
      milestones,
      properties: [safety('fine', ({ nodes: { b } }) => b.context.last < TICKS || isFine(b.context.missed))],
    },
  );

const sixes = { scenario: streak(7, 6, { milestones: { further: ({ nodes }) => -nodes.a.context.left } }), runs: 500 };

const BUGS = {
  ...Object.fromEntries(Object.keys(Tier).map((name) => [name, { ...sixes, weights: NO_FEATURE }])),
  kept: sixes,
  blind: { scenario: ticks(1, (missed) => missed.length === 0), weights: NO_STRATEGY, runs: 32 },
  fresh: {
    scenario: defineScenario({
      name: 'fresh',
      params: { n: fc.noBias(fc.integer({ min: 1, max: 60 })) },
      build: ({ n }) => ({
        nodes: { a: { machine: dice(3, 6) } },
        horizon: 50,
        properties: [safety('not 37', () => n !== 37)],
      }),
    }),
    weights: { blind: 0, kept: 0.5 },
    runs: 500,
  },
};

const gapsIn = (missed) => missed.filter((n) => !missed.includes(n - 1)).length;
const atTick50 = { there: ({ nodes }) => nodes.a.context.n >= 50 };
const isNear50 = (missed) => missed.some((n) => n !== 50 && Math.abs(n - 50) < 5);

/** The runs that each anchor and style is for, with the parts that could stand in for it switched off. */
const AIMS = {
  onFocus: { max: 1, milestones: atTick50, lacks: ['onFault', 'anywhere', 'atStep'], isHit: ([n]) => n === 50 },
  onFault: { max: 2, drops: [50], lacks: ['anywhere', 'many'], isHit: isNear50 },
  anywhere: { max: 2, drops: [1], lacks: ['atStep', 'many'], isHit: (missed) => missed.at(-1) > 40 },
  atStep: { max: 1, milestones: atTick50, lacks: ['onFocus', 'beyond'], isHit: ([n]) => n === 50 },
  beyond: { max: 2, drops: [50], lacks: ['anywhere', 'atStep'], isHit: (missed) => missed[0] === 50 && missed[1] > 0 },
  many: { max: 200, lacks: ['beyond'], isHit: (missed) => gapsIn(missed) > 4 },
};

test('every weight is of a strategy, or has a test here', () => {
  const tested = [BUGS, AIMS, strategies].flatMap((names) => Object.keys(names));
  expect(tested.toSorted()).toEqual(Object.keys(WEIGHTS).toSorted());
});

test.each(Object.entries(BUGS))('%s finds its bug', async (name, { scenario, weights: others, runs }) => {
  const finds = async (weight) => {
    let count = 0;
    for (const seed of [1, 2]) {
      const weights = { ...others, [name]: weight };
      if ((await check(scenario, { seed, runs, weights, workers: 1, shrink: false })).violation) count++;
    }
    return count;
  };
  expect([await finds(WEIGHTS[name]), await finds(0)]).toEqual([2, 0]);
});

test.each(Object.entries(AIMS))('%s aims where it should', async (name, { max, milestones, drops, lacks, isHit }) => {
  const from = { faults: (drops ?? []).map((nth) => ({ kind: 'drop', from: 'a', to: 'b', nth })) };
  const hits = async (weight) => {
    let count = 0;
    const scenario = ticks(max, (missed) => (count += Number(isHit(missed))) >= 0, milestones);
    const weights = {
      ...NO_FEATURE,
      ...NO_STRATEGY,
      milestone: 1,
      addFault: 1,
      many: 0.02,
      ...off(...lacks),
      [name]: weight,
    };
    await check(scenario, { seed: 1, runs: 64, from, weights, workers: 1 });
    return count;
  };
  const [withIt, without] = [await hits(WEIGHTS[name]), await hits(0)];
  expect(withIt).toBeGreaterThan(2 * without + 2);
});
