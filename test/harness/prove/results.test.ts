// Bounds, limits, and what becomes of a violation.

import { join } from 'node:path';
import { assertScenario, check, prove, replay, safety } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine } from 'xstate';
import paxos from '../../../examples/paxos.ts';
import { project, scratch, statequake } from '../../support/cli.ts';
import { listener, neverHears, scenarioOf, search, sender, sends } from './kit.ts';
import ring from './spin/ring.ts';

const retrier = createMachine({
  context: { tries: 0 },
  initial: 'waiting',
  states: {
    waiting: {
      after: {
        10: { target: 'waiting', reenter: true, actions: assign({ tries: ({ context }) => context.tries + 1 }) },
      },
    },
  },
});
const retries = (most) =>
  scenarioOf({ a: retrier }, [safety('few', ({ nodes }) => nodes.a.context.tries <= most)], {
    faults: { crash: { max: 1, downFor: 5 } },
  });

describe('bounds', () => {
  test('a protocol that retries for ever holds up to a bound, and no further', async () => {
    const { report, bounds } = await search(retries(3), { timeouts: 3 });
    expect(report).toMatch(
      /^✓ small: holds for any timing, in every order with up to 3 time-outs and 1 crash, over \d+ states/,
    );
    expect(bounds).toEqual([{ timeouts: 3, faults: 1 }]);
    expect((await search(retries(3), { timeouts: 4 })).verdict).toBe('violated');
    expect((await prove(retries(Infinity))).bounds).toEqual([{ timeouts: 100, faults: 1 }]);
  });

  test('when time runs out, it holds for the bounds that are done, unless more were asked for', async () => {
    const deep = await prove(retries(Infinity), { timeMs: 500 });
    expect(deep).toMatchObject({
      verdict: 'holds',
      stoppedBy: 'time',
      report: expect.stringContaining('Its time ran out'),
    });
    expect(
      (await search(retries(deep.bounds.at(-1).timeouts), { timeouts: deep.bounds.at(-1).timeouts })).verdict,
    ).toBe('holds');
    expect((await prove(retries(Infinity), { timeMs: 200, timeouts: 1e6 })).verdict).toBe('inconclusive');
  });

  const huge = { params: { members: 16 }, reductions: [] };

  test('it is inconclusive if no bound is done in time or memory', async () => {
    expect(await prove(ring, { ...huge, timeMs: 200 })).toMatchObject({ verdict: 'inconclusive', bounds: [] });
    const { verdict, doubts } = await prove(ring, { ...huge, memoryMb: 20 });
    expect([verdict, doubts[0]]).toEqual(['inconclusive', expect.stringContaining('its limit of memory, 20 MB')]);
  });

  test('an interrupt says which bounds were done', async () => {
    const interrupt = new AbortController();
    const onProgress = ({ timeouts }) => timeouts > 2 && interrupt.abort();
    const result = await prove(retries(Infinity), { timeouts: 1e6, signal: interrupt.signal, onProgress });
    expect(result).toMatchObject({
      verdict: 'inconclusive',
      interrupted: true,
      report: expect.stringMatching(/it found no violation in every order with up to \d+ time-outs/),
    });
  });
});

describe('a violation', () => {
  const race = (rest = {}) =>
    scenarioOf(
      { a: sender('X', 'Y', 'Z'), b: listener, c: createMachine({ entry: sends('d', 'X') }), d: listener },
      [neverHears('ZX')],
      rest,
    );

  test('is a shortest path', async () => {
    const { violation } = await prove(race());
    expect(violation.schedule.order.map(({ type }) => type)).toEqual(['Z', 'X']);
  });

  test('is saved, fails assertScenario, and passes once the scenario rules its order out', async () => {
    const out = scratch();
    const { violation } = await prove(race(), { out });
    expect(await replay(violation.file, { scenario: race() })).toMatchObject({
      verdict: 'violated',
      departure: undefined,
      story: violation.story,
    });
    await expect(assertScenario(race(), { out })).rejects.toThrow('still fails');
    expect((await assertScenario(race({ network: { fifo: true } }), { out, runs: 20 })).verdict).toBe('holds');
    await expect(check(race(), { from: violation.file })).rejects.toThrow('fixes the order of its steps');
  });

  test.each([
    ['no machine throws', () => JSON.parse('{')],
    [
      'no endless loop',
      () => {
        for (;;);
      },
    ],
  ])('may be of "%s"', async (property, actions) => {
    const scenario = scenarioOf(
      { a: sender('X'), b: createMachine({ on: { X: { actions } } }) },
      [safety('fine', () => true)],
      { limits: { stepMs: 100 } },
    );
    expect((await prove(scenario)).violation.property).toBe(property);
  });
});

test('a path that was saved in format 2 replays step for step', async () => {
  const { violation, departure } = await replay(join(import.meta.dirname, 'saved-path.json'), { scenario: paxos });
  expect([violation.property, departure]).toEqual(['one value is decided', undefined]);
});

test('the command has the exit codes and the JSON of check, and its schedule opens in replay and inspect', () => {
  const cwd = project({
    'once.mjs': `
      import fc from 'fast-check';
      import { defineScenario, safety, sendToNode } from 'statequake';
      import { assign, createMachine } from 'xstate';
      const a = createMachine({ entry: ['X', 'Y'].map((type) => sendToNode('b', { type })) });
      const count = assign({ heard: ({ context }) => context.heard + 1 });
      const b = createMachine({ context: { heard: 0 }, on: { '*': { actions: count } } });
      export default defineScenario({
        name: 'once',
        params: { bug: fc.constantFrom(false, true) },
        build: ({ bug }) => ({
          nodes: { a: { machine: a }, b: { machine: b } },
          faults: { crash: { max: 2, nodes: ['a'], downFor: 5 } },
          horizon: 100,
          properties: [safety('few are heard', ({ nodes }) => nodes.b.context.heard <= (bug ? 2 : 6))],
        }),
      });`,
  });
  const sound = statequake(cwd, ['prove', 'once.mjs', '--param', 'bug=false', '--timeouts', '0', '--json']);
  expect([sound.status, sound.json()]).toMatchObject([
    0,
    { verdict: 'holds', states: expect.any(Number), steps: expect.any(Number), runs: 8 },
  ]);
  const broken = statequake(cwd, ['prove', 'once.mjs', '--param', 'bug=true', '--json']);
  const { file, property, faults } = broken.json().violation;
  expect([broken.status, property, faults]).toMatchObject([1, 'few are heard', [{ kind: 'crash' }]]);
  expect(statequake(cwd, ['replay', file])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^Violated safety/),
  });
  expect(statequake(cwd, ['inspect', file, '--out', 'page.html'])).toMatchObject({
    stdout: expect.stringContaining('page.html'),
    stderr: '',
  });
  expect(statequake(cwd, ['prove', 'lease'])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/prove cannot follow node/),
  });
});
