import { createTestMachine, createTestModel } from '@xstate/test';
import { defineScenario, run, safety } from 'statequake';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { createMachine } from 'xstate';
import { consumer, replica, source, trace } from '../../../machines/staleness/index.ts';
import { staleness } from '../../../properties/staleness/scenario.ts';
import { unexercised } from '../../support/coverage.ts';
import { rig } from '../../support/rig.ts';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

const every = (mean: number, phase = mean) => ({ kind: 'constant', mean, phase });

describe('the source follows its model', () => {
  const model = createTestMachine({
    initial: 'original',
    states: {
      original: { on: { almostUpdate: 'stillOriginal', update: 'changed' } },
      stillOriginal: {},
      changed: { on: { burst: 'changedThrice' } },
      changedThrice: { on: { wrapAround: 'changedFourTimes', longWait: 'final' } },
      changedFourTimes: { on: { longWait: 'final' } },
      final: {},
    },
  });

  test.each(createTestModel(model).getSimplePaths())('$description', async (path) => {
    // Updates at 100, 110, 130, then 140, 160 and 170.
    const config = { id: 's', updates: { ...trace([10, 20]), phase: 100 }, settlesAt: 175 };
    const { send, wait, takeSent } = rig(source, { config }, ['r']);
    const expectVersion = (version: number) => {
      expect(takeSent(), 'it never pushes').toEqual([]);
      send({ type: 'PULL', replica: 'r', serial: 7 });
      expect(takeSent()).toEqual([{ to: 'r', type: 'SNAPSHOT', source: 's', serial: 7, version }]);
    };
    await path.test({
      events: {
        almostUpdate: () => wait(99),
        update: () => wait(100),
        burst: () => wait(30),
        wrapAround: () => wait(10),
        longWait: () => wait(10_000),
      },
      states: {
        original: () => expectVersion(0),
        stillOriginal: () => expectVersion(0),
        changed: () => expectVersion(1),
        changedThrice: () => expectVersion(3),
        changedFourTimes: () => expectVersion(4),
        final: () => (expectVersion(6), expect(vi.getTimerCount()).toBe(0)),
      },
    });
  });
});

describe('the replica follows its model', () => {
  const model = createTestMachine({
    initial: 'original',
    states: {
      original: { on: { period: 'pulled' } },
      pulled: { on: { answer: 'copied', unchanged: 'confirmed', period: 'pulledAgain' } },
      confirmed: {},
      copied: { on: { answer: 'unmoved' } },
      unmoved: {},
      pulledAgain: { on: { answer: 'copiedLate', secondAnswer: 'current' } },
      copiedLate: { on: { secondAnswer: 'current' } },
      current: { on: { answer: 'stillCurrent' } },
      stillCurrent: {},
    },
  });

  test.each(createTestModel(model).getSimplePaths())('$description', async (path) => {
    const config = { id: 'r', feeds: [{ source: 's', pulls: every(100) }] };
    const { send, wait, takeSent } = rig(replica, { config }, ['s', 'c']);
    const answer = (serial: number, version: number) => {
      wait(7);
      send({ type: 'SNAPSHOT', source: 's', serial, version });
    };
    const expectAfter = (pulls: number[], version: number) => {
      expect(takeSent()).toEqual(pulls.map((serial) => ({ to: 's', type: 'PULL', replica: 'r', serial })));
      send({ type: 'READ', consumer: 'c', source: 's', serial: 9 });
      expect(takeSent()).toEqual([{ to: 'c', type: 'VALUE', replica: 'r', serial: 9, version }]);
    };
    await path.test({
      events: {
        period: () => wait(100),
        answer: () => answer(1, 3),
        unchanged: () => answer(1, 0),
        secondAnswer: () => answer(2, 5),
      },
      states: {
        original: () => expectAfter([], 0),
        pulled: () => expectAfter([1], 0),
        confirmed: () => expectAfter([], 0),
        copied: () => expectAfter([], 3),
        unmoved: () => expectAfter([], 3),
        pulledAgain: () => expectAfter([2], 0),
        copiedLate: () => expectAfter([], 3),
        current: () => expectAfter([], 5),
        stillCurrent: () => expectAfter([], 5),
      },
    });
  });

  test('each feed keeps its own timetable, whenever the answers come', () => {
    const feeds = [
      { source: 'a', pulls: every(30) },
      { source: 'b', pulls: every(50, 10) },
    ];
    const { send, wait, takeSent } = rig(replica, { config: { id: 'r', feeds } }, ['a', 'b']);
    const pulls: string[] = [];
    while (Date.now() < 125) {
      wait(5);
      pulls.push(...takeSent().map(({ to }) => `${to} by ${Date.now()}`));
      send({ type: 'SNAPSHOT', source: 'a', serial: pulls.length, version: Date.now() });
    }
    // The fake clock, like a real one, gives a zero delay inside a timer a millisecond.
    expect(pulls.slice(0, 3)).toEqual(['b by 10', 'a by 30', 'a by 60']);
    expect(pulls.map((pull) => pull[0]).join('')).toBe('baababa');
  });

  test('feeds that are quicker than a timer make another late by 1 ms each at most', async () => {
    const feeds = [0.25, 0.25, 50].map((mean, feed) => ({ source: `s${feed}`, pulls: every(mean) }));
    const idle = { machine: createMachine({}) };
    const nodes = { r: { machine: replica, input: { config: { id: 'r', feeds } } }, s0: idle, s1: idle, s2: idle };
    const times = [0];
    const watch = safety('watch', ({ step, now }) => !step?.sent.some(({ to }) => to === 's2') || times.push(now) > 0);
    await run(defineScenario({ name: 'feeds', nodes, horizon: 210, properties: [watch] }));
    const gaps = [...new Set(times)].map((time, i, all) => time - all[i - 1]).slice(1);
    expect(gaps.map((gap) => gap >= 50 && gap <= 52)).toEqual([true, true, true, true]);
  });
});

describe('the consumer follows its model', () => {
  const model = createTestMachine({
    initial: 'idle',
    states: {
      idle: { on: { pause: 'asked' } },
      asked: { on: { fresh: 'halfAnswered', silence: 'gaveUp' } },
      halfAnswered: { on: { fresh: 'unconvinced', stale: 'served', silence: 'madeDo' } },
      unconvinced: { on: { stale: 'served' } },
      served: { on: { pause: 'askedAgain' } },
      gaveUp: { on: { pause: 'askedAgain' } },
      madeDo: {},
      askedAgain: { on: { fresh: 'ignoredOld' } },
      ignoredOld: {},
    },
  });

  test.each(createTestModel(model).getSimplePaths())('$description', async (path) => {
    const queries = [
      { source: 'unread', share: 0 },
      { source: 's', share: 1 },
    ];
    const config = { id: 'c', replicas: ['a', 'b'], queries, reads: every(100), patience: 40 };
    const { send, wait, takeSent, snapshot } = rig(consumer, { config }, ['a', 'b']);
    const expectAsked = (serial: number) =>
      expect(takeSent()).toEqual(['a', 'b'].map((to) => ({ to, type: 'READ', consumer: 'c', source: 's', serial })));
    const expectRead = (value: unknown, version: number) =>
      expect(snapshot()).toMatchObject({ value, context: { version } });
    await path.test({
      events: {
        pause: () => wait(100),
        fresh: () => send({ type: 'VALUE', replica: 'a', serial: 1, version: 5 }),
        stale: () => send({ type: 'VALUE', replica: 'b', serial: 1, version: 2 }),
        silence: () => wait(40),
      },
      states: {
        idle: () => expect(takeSent()).toEqual([]),
        asked: () => expectAsked(1),
        halfAnswered: () => expectRead('reading', 5),
        unconvinced: () => expectRead('reading', 5),
        served: () => expectRead({ between: 'served' }, 5),
        gaveUp: () => expectRead({ between: 'timedOut' }, 0),
        madeDo: () => expectRead({ between: 'timedOut' }, 5),
        askedAgain: () => expectAsked(2),
        ignoredOld: () => expectRead('reading', 0),
      },
    });
  });
});

test('the models and the generated schedules exercise every state and transition', async () => {
  expect(await unexercised([staleness, { runs: 40 }])).toEqual([]);
});
