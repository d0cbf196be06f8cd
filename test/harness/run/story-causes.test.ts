// Causes that a story could easily leave out.

import { progress, run, safety, send, service } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine, fromCallback, fromPromise, sendParent, sendTo, spawnChild, stopChild } from 'xstate';
import { to, toy } from '../../support/toys.ts';
import { set, told } from './story-kit.ts';

describe('a child', () => {
  const boom = () => {
    throw new Error('boom');
  };
  const lineOf = async (src) => {
    const a = createMachine({
      initial: 'working',
      states: { working: { invoke: { id: 'worker', src, onError: 'failed' } }, failed: {} },
    });
    const scenario = toy({ a });
    const [story, other] = [
      (await run(scenario, {}, { full: true, width: Infinity })).story,
      (await run(scenario, {}, { full: true, width: Infinity, engine: 'xstate' })).story,
    ];
    expect(other).toBe(story);
    return story
      .split('\n')
      .at(-1)
      .replace(/.* ms +a +/, '');
  };
  const thrower = createMachine({ after: { 10: { actions: boom } } });

  test.each([
    ['throws', thrower, 'timer after 10; worker failed with Error: boom; a → failed'],
    ['throws as it starts', fromCallback(boom), 'starts; worker failed with Error: boom; a → failed'],
    [
      'has a child that throws',
      createMachine({ invoke: { id: 'inner', src: thrower } }),
      'timer after 10; worker/inner failed with Error: boom, worker failed; a → failed',
    ],
    [
      'has a promise that rejects',
      createMachine({
        initial: 'saving',
        states: { saving: { invoke: { id: 'save', src: fromPromise(async () => boom()) } } },
      }),
      'save rejects with Error: boom; worker failed; a → failed',
    ],
  ])('that %s has failed', async (_, src, line) => expect(await lineOf(src)).toBe(line));

  test.each([
    [() => 1, 'timer setTimeout; worker resolves with 1'],
    [boom, 'timer setTimeout; worker rejects with Error: boom → failed'],
  ])('that is a promise and has waited gives its result within a step (%#)', async (end, line) => {
    expect(await lineOf(fromPromise(() => new Promise((resolve) => setTimeout(resolve, 10)).then(end)))).toBe(line);
  });

  test('that is refused within a step has passed through a state', async () => {
    const kid = createMachine({
      initial: 'resting',
      states: {
        resting: { after: { 10: 'asking' } },
        asking: { entry: sendParent({ type: 'ASK' }), on: { NO: 'resting' } },
      },
    });
    const a = createMachine({
      invoke: { id: 'kid', src: kid },
      on: { ASK: { actions: sendTo('kid', { type: 'NO' }) } },
    });
    expect(await told({ a }, {}, {}, { full: true })).toContain('timer after 10; kid → resting (through asking)\n');
  });

  test('that is replaced is not said to have moved or changed', async () => {
    const kid = createMachine({ context: ({ input }) => input, initial: 'idle', states: { idle: {} } });
    const spawn = (n) => spawnChild(kid, { id: 'kid', input: { n } });
    const a = createMachine({ entry: spawn(1), on: { SET: { actions: [stopChild('kid'), spawn(2)] } } });
    expect(await told({ a }, { workload: [set(1, {})] })).toContain('workload; kid is stopped, kid → idle\n');
  });
});

describe('a story tells', () => {
  /** Each keeps what it is sent where no trace sees it, and shows it after 100 ms. */
  const keepers = {
    'a service': () =>
      service({
        state: { sum: 0 },
        start: (state) => {
          let sum = 0;
          setTimeout(() => (state.sum = sum), 100);
          return { receive: ({ n }) => void (sum += n) };
        },
      }),
    'a callback': () =>
      createMachine({
        context: { sum: 0 },
        invoke: {
          id: 'library',
          src: fromCallback(({ receive, sendBack }) => {
            let sum = 0;
            receive(({ n }) => (sum += n));
            setTimeout(() => sendBack({ type: 'SUM', sum }), 100);
          }),
        },
        on: {
          ADD: { actions: [sendTo('library', ({ event }) => event), to('b', { type: 'ACK' })] },
          SUM: { actions: assign({ sum: ({ event }) => event.sum }) },
        },
      }),
    'an action': () => {
      const sums = new WeakMap();
      const add = ({ self, event }) => void sums.set(self, (sums.get(self) ?? 0) + event.n);
      return createMachine({
        context: { sum: 0 },
        after: { 100: { actions: assign({ sum: ({ self }) => sums.get(self) }) } },
        on: { ADD: { actions: [add, to('b', { type: 'ACK' })] } },
      });
    },
  };

  test.each(Object.keys(keepers).flatMap((name) => [[name, 1] as const, [name, 5] as const]))(
    'the messages that %s keeps in a closure (%i)',
    async (name, amount) => {
      const start = () => {
        for (let n = 1; n <= amount; n++) setTimeout(() => send('a', { type: 'ADD', n }), 10 * n);
        return { receive: () => {} };
      };
      const properties = [safety('zero', ({ nodes }) => nodes.a.context.sum === 0)];
      const story = await told({ a: keepers[name](), b: service({ start }) }, { properties });
      expect(story.match(/gets ADD/g)).toHaveLength(amount);
    },
  );
});

describe('a run that never gets there', () => {
  const after = (ms: number, rest: object) => ({ after: { [ms]: { target: 'on', reenter: true, ...rest } } });
  const repeating = (ms: number, rest: object) =>
    createMachine({ context: { n: 0 }, initial: 'on', states: { on: after(ms, rest) } });
  const storyOf = async (nodes: object) => {
    const properties = [progress('served', { eventually: ({ nodes: { a } }) => a.context.n < 0, within: 1000 })];
    return (await run(toy(nodes, { properties, horizon: 2000 }), {}, { width: Infinity })).violation.story;
  };

  test('is told by one round, with the rivals and without the heartbeats of others', async () => {
    const lock = createMachine({
      initial: 'free',
      states: {
        free: { on: { TAKE: 'held' } },
        held: { on: { TAKE: { actions: to('a', { type: 'BUSY' }) }, FREE: 'free' } },
      },
    });
    const rival = createMachine({
      initial: 'out',
      states: {
        out: { after: { 10: { target: 'in', actions: to('lock', { type: 'TAKE' }) } } },
        in: { after: { 90: { target: 'out', actions: to('lock', { type: 'FREE' }) } } },
      },
    });
    const a = createMachine({
      context: { n: 0 },
      initial: 'first',
      states: { first: { after: { 50: 'on' } }, on: after(100, { actions: to('lock', { type: 'TAKE' }) }) },
    });
    const story = await storyOf({ a, lock, rival, monitor: repeating(30, { actions: to('lock', { type: 'PING' }) }) });
    const round = story.split('↻')[1].split('\n\n')[0].split('\n').slice(1);
    expect(round.map((line) => line.trim().split(/ +/).slice(2).join(' '))).toEqual([
      'a timer after 100, sends TAKE to lock',
      'lock gets TAKE from a, sends BUSY to a',
      'a gets BUSY from lock, and ignores it',
      'rival timer after 90 → out, sends FREE to lock',
      'lock gets FREE from rival → free',
      'rival timer after 10 → in, sends TAKE to lock',
      'lock gets TAKE from rival → held',
    ]);
    expect(story.match(/sends BUSY/g)).toHaveLength(1);
  });

  test('has no cycle if it has given up', async () => {
    const actions = assign({ n: ({ context }) => context.n + 1 });
    const story = await storyOf({ a: repeating(110, { guard: ({ context }) => context.n < 8, actions }) });
    expect(story).not.toContain('↻');
    expect(story).toMatch(/n: 7 → 8\n +990 ms +a +timer after 110, and ignores it\n/);
  });
});
