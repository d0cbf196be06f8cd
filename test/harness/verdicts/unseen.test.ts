// What a check cannot see into, or a proof has not timed, must not decide a verdict.

import { check, neverStuck, prove, reachable, run, safety, termination } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine, fromPromise, setup } from 'xstate';
import { to } from '../../support/toys.ts';
import { listener as hearer, scenarioOf, sends } from '../prove/kit.ts';
import { checked, listener, plain, verdictOf } from './kit.ts';

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

const awaiting = (work, more = {}) =>
  setup({ actors: { work: fromPromise(work) } }).createMachine({
    initial: 'working',
    states: { working: { invoke: { src: 'work', onDone: 'done', ...more } }, done: { type: 'final' } },
  });

describe('a `reachable` in a proof', () => {
  const late = reachable('late', ({ nodes }) => nodes.b.matches('late'));
  const racing = (latency, rest = {}) => {
    const a = createMachine({ entry: sends('b', 'HI') });
    const b = createMachine({
      initial: 'waiting',
      states: { waiting: { on: { HI: 'greeted' }, after: { 100: 'late' } }, greeted: {}, late: {} },
    });
    return scenarioOf({ a, b }, [late], { network: { latency }, ...rest });
  };

  test('is not reached by timing that the scenario rules out, unless any timing is asked for', async () => {
    const { verdict, doubts } = await prove(racing([1, 10]));
    expect([verdict, doubts]).toEqual(['inconclusive', [expect.stringMatching(/"late".*as declared/)]]);
    expect((await prove(racing([1, 10]), { anyTiming: true })).verdict).toBe('holds');
    expect((await prove(racing([1, 150]))).verdict).toBe('holds');
  });

  test('is reached by declared timing that is too rare for a short check', async () => {
    const ids = ['c', 'd', 'e', 'f', 'g', 'h'];
    const senders = ids.map((id, i) => [id, createMachine({ after: { [1 + i * 19]: { actions: sends('b', id) } } })]);
    const reversed = reachable('reversed', ({ nodes }) => nodes.b.context.heard === 'hgfedc');
    const nodes = { b: hearer, ...Object.fromEntries(senders) };
    const { verdict, report } = await prove(scenarioOf(nodes, [reversed], { network: { latency: [1, 103] } }));
    expect(verdict, report).toBe('holds');
  });

  test('is not reached by a fault that its `when` refuses', async () => {
    const heard = (text) => reachable(`heard "${text}"`, ({ nodes }) => nodes.b.context.heard === text);
    const drop = { max: 1, when: (_, fault) => fault.type === 'Y' };
    const verdictOn = async (text) => {
      const nodes = { a: createMachine({ entry: sends('b', 'X', 'Y') }), b: hearer };
      return (await prove(scenarioOf(nodes, [heard(text)], { network: { fifo: true }, faults: { drop } }))).verdict;
    };
    expect([await verdictOn('X'), await verdictOn('Y')]).toEqual(['holds', 'inconclusive']);
  });
});

describe('a node that sends before it persists', () => {
  class Open {
    n = 0;
    take() {
      return ++this.n;
    }
    last() {
      return this.n;
    }
  }
  class Closed {
    #n;
    constructor(n = 0) {
      this.#n = n;
    }
    take() {
      return ++this.#n;
    }
    last() {
      return this.#n;
    }
  }
  /** Gives out ticket 1 twice, if a crash undoes the step in which it first did. */
  const tickets = (make, restart) => {
    const machine = createMachine({
      context: ({ input }) => ({ counter: make(input?.n ?? 0), n: 0 }),
      after: { 10: { actions: [assign({ n: ({ context }) => context.counter.take() }), to('b', { type: 'T' })] } },
    });
    const a = { machine, restart, sendsBeforePersisting: true };
    const unique = safety(
      'unique',
      ({ nodes }) => !nodes.a.up || nodes.a.context.counter.last() >= nodes.b.context.heard.length,
    );
    return scenarioOf({ a, b: listener }, [unique], { faults: { crash: { max: 1, nodes: ['a'], downFor: 50 } } });
  };
  const open = (n) => Object.assign(new Open(), { n });
  const closed = (n) => new Closed(n);
  const fromCounter = (last) => ({ n: last.context.counter.last() });

  test.each([
    ['check', (scenario) => check(scenario, { runs: 200 })],
    ['prove', prove],
  ])('cannot restart from private fields, which the lost step may have changed: %s', async (_, judge) => {
    expect((await judge(tickets(open, fromCounter))).verdict).toBe('violated');
    for (const restart of [fromCounter, (last) => last.context])
      await expect(judge(tickets(closed, restart))).rejects.toThrow(/sendsBeforePersisting.*Closed/s);
    expect((await judge(tickets(closed, (last) => ({ n: last.context.n })))).verdict).toBe('violated');
  });
});

test('a promise that only sleeps is a stub, and cannot fail once `actors` leaves it out', async () => {
  const nodes = {
    a: awaiting(() => sleep(20), { onError: {} }),
    b: createMachine({ invoke: { id: 'save', src: fromPromise(async () => {}), onError: {} } }),
  };
  const rest = (actors) => ({ properties: [neverStuck()], faults: { reject: { max: 1, actors } } });
  expect((await checked(nodes, rest(undefined))).violation.detail).toContain('work failed (an injected fault)');
  expect(await verdictOf(nodes, rest(['save']))).toBe('holds');
});

describe('a goal without `within`', () => {
  const ends = { properties: [termination('ends')] };
  const polling = (now, isOver) =>
    awaiting(async () => {
      const start = now();
      while (!isOver(now() - start)) await sleep(100);
    });

  test.each([
    ['wall', () => Date.now()],
    ['running', () => performance.now()],
  ])('is undecided while a local variable has a far deadline on the %s clock', async (_, now) => {
    const nodes = { a: polling(now, (waited) => waited > 7_200_000) };
    const { verdict, limit } = await run(plain(nodes, ends));
    expect([verdict, limit]).toEqual(['inconclusive', expect.stringContaining('a time that is far off')]);
    expect(await verdictOf(nodes, ends, { runs: 1 })).toBe('inconclusive');
  });

  test('is violated by a loop that reads the clock to no end', async () => {
    expect(
      (
        await run(
          plain(
            {
              a: polling(
                () => Date.now(),
                () => false,
              ),
            },
            ends,
          ),
        )
      ).verdict,
    ).toBe('violated');
  });
});
