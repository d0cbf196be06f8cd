import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { check, choose, replay, run, safety } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine } from 'xstate';
import { scratch } from '../../support/cli.ts';
import { commit } from '../../support/commit.ts';
import { events, forwarder } from '../../support/toys.ts';
import { inNode } from '../platform/in-node.ts';
import { listener, plain } from '../verdicts/kit.ts';

/** Counts in its context how often in a row `isLucky` has been true. */
const streak = (isLucky) =>
  createMachine({
    context: { count: 0 },
    initial: 'trying',
    states: {
      trying: {
        after: {
          10: [
            {
              guard: isLucky,
              target: 'trying',
              reenter: true,
              actions: assign({ count: ({ context }) => context.count + 1 }),
            },
            { target: 'stopped' },
          ],
        },
      },
      stopped: {},
    },
  });

const below = (most) => [safety('few', ({ nodes }) => nodes.a.context.count < most)];

describe('random numbers', () => {
  test.each([
    ['16 heads, which is one in 65,536', () => Math.random() < 0.5, 16],
    ['7 sixes, one in 279,936', () => choose([1, 2, 3, 4, 5, 6]) === 6, 7],
    ['3 rare branches, one in a million', () => Math.random() > 0.99, 3],
  ])('are steered to %s, saved and replayed', async (_, isLucky, most) => {
    const scenario = plain({ a: streak(isLucky) }, { properties: below(most) });
    for (const seed of [1, 2, 3]) {
      const { violation } = await check(scenario, { seed, out: scratch() });
      expect(violation.schedule.draws.length).toBeLessThanOrEqual(most);
      expect(violation.story).toContain('Random numbers that were steered');
      expect(await replay(violation.file, { scenario })).toMatchObject({ verdict: 'violated', departure: undefined });
    }
  });

  test('a pinned one leaves the others as they were, and never reaches random bytes', async () => {
    const drawn = async (draws) => {
      const seen = [];
      await run(
        plain({
          a: createMachine({
            entry: () => seen.push(Math.random(), Math.random(), crypto.randomUUID(), Math.random()),
          }),
        }),
        { draws },
      );
      return seen;
    };
    const pins = [2, 3, 4, 5, 6].map((nth) => ({ node: 'a', nth, value: 0.25 }));
    expect(await drawn(pins)).toEqual((await drawn()).with(1, 0.25));
  });

  test('steering does not make ids collide', async () => {
    const machine = createMachine({
      context: () => ({ ids: [Math.random().toString(36).slice(2), crypto.randomUUID()] }),
    });
    const unique = safety('unique', ({ nodes: { a, b } }) => new Set([...a.context.ids, ...b.context.ids]).size === 4);
    expect((await check(plain({ a: machine, b: machine }, { properties: [unique] }))).verdict).toBe('holds');
  });
});

test('choose picks each option, tells its choice, and works outside a run', async () => {
  const picks = await inNode(() => Array.from({ length: 300 }, () => choose(['a', 'b', 'c'])));
  for (const option of 'abc') expect(picks.filter((pick) => pick === option).length).toBeGreaterThan(70);
  const { story } = await run(plain({ a: createMachine({ entry: () => choose(['declined']) }) }), {}, { trace: true });
  expect(story).toContain("chooses 'declined'");
  expect(new Set(Array.from({ length: 100 }, () => choose([1, 2])))).toEqual(new Set([1, 2]));
  await expect(inNode(() => choose([]))).rejects.toThrow('one or more options');
});

test('the order at one instant can be pinned by itself', async () => {
  const order = async (tiesAt) => {
    const seen = [];
    const ticker = (id) =>
      createMachine({ after: { 10: { actions: () => seen.push(id) }, 20: { actions: () => seen.push(id) } } });
    await run(plain({ a: ticker('a'), b: ticker('b') }), { tiesAt });
    return seen.join('');
  };
  const orders = await Promise.all([1, 2, 3, 4, 5, 6].map((seed) => order([{ at: 20, seed }])));
  expect(new Set(orders)).toEqual(new Set(['abab', 'abba']));
});

describe('milestones', () => {
  // Its progress is a large number, in which the search sees nothing by itself.
  const lock = createMachine({
    context: { code: 1000 },
    initial: 'turning',
    states: {
      turning: {
        after: {
          10: {
            target: 'turning',
            reenter: true,
            actions: assign({ code: ({ context }) => context.code * 4 + choose([0, 1, 2, 3]) }),
          },
        },
      },
    },
  });
  const SECRET = '3120213102';
  const right = ({ nodes }) => {
    const tried = nodes.a.context.code.toString(4).slice(5);
    return SECRET.split('').findIndex((digit, i) => tried[i] !== digit);
  };
  const withHints = (milestones) =>
    plain({ a: lock }, { horizon: 105, milestones, properties: [safety('closed', (world) => right(world) >= 0)] });

  test('lead the search to one run in a million', async () => {
    for (const seed of [1, 2, 3])
      expect((await check(withHints({ digits: right }), { seed, runs: 1000, shrink: false })).verdict).toBe('violated');
    expect((await check(withHints(undefined), { runs: 1000 })).verdict).toBe('holds');
  });

  test('lead it to five particular drops among forty messages', async () => {
    const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMN';
    const GOAL = LETTERS.replaceAll(/[dkrzG]/g, '');
    const heardRight = ({ nodes }) => GOAL.split('').findIndex((letter, i) => nodes.b.context.heard[i] !== letter);
    const scenario = (milestones) =>
      plain(
        { a: forwarder, b: listener },
        {
          workload: events(Object.fromEntries(LETTERS.split('').map((letter, i) => [10 * i, letter]))),
          faults: { drop: { max: 5 } },
          milestones,
          properties: [safety('not those', (world) => heardRight(world) >= 0)],
        },
      );
    for (const seed of [1, 2, 3])
      expect((await check(scenario({ heardRight }), { seed, shrink: false })).verdict).toBe('violated');
    expect((await check(scenario(undefined), { runs: 1000 })).verdict).toBe('holds');
  });

  test('are counted in the report, and do not change the verdict', async () => {
    const { verdict, report } = await check(withHints({ always: () => true, never: () => false }), { runs: 50 });
    expect(verdict).toBe('holds');
    expect(report).toMatch(/"always": reached in 50 runs.\n.*"never": reached in 0 runs/);
  });

  test.each([
    [() => 'yes', 'Milestone "odd" must answer true, false or a number'],
    [({ nodes }) => nodes.b.up, 'Milestone "odd" threw'],
  ])('that are wrong are a mistake', async (odd, message) => {
    await expect(check(withHints({ odd }))).rejects.toThrow(message);
  });
});

describe('a search from a schedule', () => {
  const scenario = plain(
    { a: streak(({ context }) => context.count < 40 && Math.random() < (context.count < 3 ? 1e-9 : 0.5)) },
    { properties: below(9) },
  );
  const from = { draws: [1, 2, 3].map((nth) => ({ node: 'a', nth, value: 0 })) };

  test('goes on from where that has got to', async () => {
    expect((await check(scenario, { runs: 500 })).verdict).toBe('holds');
    expect((await check(scenario, { runs: 500, from })).verdict).toBe('violated');
  });

  test('takes a file of its own scenario, and of no other', async () => {
    const file = join(scratch(), 'start.json');
    writeFileSync(file, JSON.stringify({ format: 2, scenario: scenario.name, schedule: from }));
    expect((await check(scenario, { runs: 500, from: file })).verdict).toBe('violated');
    await expect(check(commit({}), { from: file })).rejects.toThrow('belongs to another scenario');
    await expect(check(scenario, { from: file, exhaustive: 1 })).rejects.toThrow('takes no `from`');
  });
});
