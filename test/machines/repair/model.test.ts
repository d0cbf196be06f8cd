import { createTestMachine, createTestModel } from '@xstate/test';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import {
  bearer,
  channel,
  client,
  publishedClient,
  publishedServer,
  sender,
  server,
} from '../../../machines/repair/index.ts';
import { repair } from '../../../properties/repair/scenario.ts';
import { unexercised } from '../../support/coverage.ts';
import { rig } from '../../support/rig.ts';

const FILE = 'abcdefghij'.split('');
const MODES = [
  { threshold: 50, fastWindow: 99, slowOffset: 99, slowWindow: 99 },
  { threshold: 10, fastWindow: 20, slowOffset: 30, slowWindow: 8 },
];
const ANNOUNCE = { type: 'ANNOUNCE', modes: MODES, servers: ['s1', 's2'], size: 10, endsAt: 3000 };
const CLIENT = { id: 'c', tier: 1, grace: 100, timeout: 25_000, rounds: 2 };
const without = (...lost: number[]) => ({
  type: 'DATA',
  first: 0,
  blocks: FILE.map((block, index) => (lost.includes(index) ? null : block)),
});
const blocksAt = (...indexes: number[]) => indexes.map((index) => ({ index, data: FILE[index] }));

describe('on a fake clock', () => {
  beforeEach(() => {
    vi.useFakeTimers({ now: 0 });
    // Three quarters through each window, and the second of two servers.
    vi.spyOn(Math, 'random').mockReturnValue(0.75);
  });
  afterEach(() => {
    vi.useRealTimers();
    vi.restoreAllMocks();
  });

  describe('the client follows its model', () => {
    const model = createTestMachine({
      initial: 'off',
      states: {
        off: { on: { announce: 'tuned', announceOtherTiers: 'rejected', announceNoServers: 'rejected' } },
        tuned: { on: { hearAll: 'intact', loseOne: 'oneShort', loseTwo: 'twoShort' } },
        intact: { on: { end: 'whole' } },
        oneShort: { on: { end: 'waitingFast', missEnd: 'waitingFast' } },
        twoShort: { on: { end: 'waitingSlow' } },
        waitingFast: { on: { fastTurn: 'askedForOne', hearAll: 'whole', announceAgain: 'unmoved' } },
        unmoved: { on: { fastTurn: 'askedForOne' } },
        askedForOne: { on: { respond: 'whole' } },
        waitingSlow: { on: { slowTurn: 'askedForTwo' } },
        askedForTwo: { on: { respond: 'whole', respondInPart: 'askedForRest', busy: 'putOff', silence: 'failedOver' } },
        askedForRest: { on: { respond: 'whole', respondToFirstInPart: 'stillWaiting' } },
        stillWaiting: {},
        putOff: { on: { retryAfter: 'askedAgain' } },
        askedAgain: {},
        failedOver: { on: { respondToFirst: 'whole', silence: 'secondRound' } },
        secondRound: { on: { longerSilence: 'lastChance' } },
        lastChance: { on: { respond: 'whole', longerSilence: 'failed' } },
        whole: {},
        failed: {},
        rejected: {},
      },
    });

    test.each(createTestModel(model).getSimplePaths())('$description', async (path) => {
      const { send, wait, takeSent, snapshot } = rig(client, CLIENT, ['s1', 's2']);
      let attempt = 0;
      const expectQuiet = (status = 'active') => expect([takeSent(), snapshot().status]).toEqual([[], status]);
      const expectRequest = (to: string, missing: number[]) =>
        expect(takeSent()).toEqual([{ to, type: 'REPAIR_REQUEST', client: 'c', attempt: ++attempt, missing }]);
      const expectEnd = (state: string) => (expectQuiet('done'), expect(snapshot().value).toBe(state));
      const waitExactly = (ms: number) => (wait(ms - 1), expectQuiet(), wait(1));
      const respond = (to: number, ...indexes: number[]) =>
        send({ type: 'REPAIR_RESPONSE', attempt: to, blocks: blocksAt(...indexes) });
      await path.test({
        events: {
          announce: () => send(ANNOUNCE),
          announceOtherTiers: () => send({ ...ANNOUNCE, modes: MODES.slice(0, 1) }),
          announceNoServers: () => send({ ...ANNOUNCE, servers: [] }),
          announceAgain: () => send({ ...ANNOUNCE, modes: MODES.toReversed(), servers: ['s1'] }),
          hearAll: () => send(without()),
          // One block in ten is exactly the threshold.
          loseOne: () => (send(without(3)), send(without(3))),
          loseTwo: () => send(without(3, 7)),
          end: () => (wait(3000), send({ type: 'END' })),
          missEnd: () => wait(3100),
          fastTurn: () => waitExactly(15_000),
          slowTurn: () => waitExactly(36_000),
          silence: () => waitExactly(25_000),
          longerSilence: () => waitExactly(50_000),
          retryAfter: () => waitExactly(4000),
          busy: () => send({ type: 'BUSY', attempt, retryAfter: 4000 }),
          respond: () => respond(attempt, 3, 7),
          respondInPart: () => respond(attempt, 3),
          respondToFirst: () => respond(1, 3, 7),
          respondToFirstInPart: () => respond(1, 3),
        },
        states: {
          '*': () => expectQuiet(),
          askedForOne: () => expectRequest('s2', [3]),
          askedForTwo: () => expectRequest('s2', [3, 7]),
          askedForRest: () => expectRequest('s2', [7]),
          askedAgain: () => expectRequest('s2', [3, 7]),
          failedOver: () => expectRequest('s1', [3, 7]),
          secondRound: () => expectRequest('s2', [3, 7]),
          lastChance: () => expectRequest('s1', [3, 7]),
          whole: () => (expectEnd('complete'), expect(snapshot().context.blocks).toEqual(FILE)),
          failed: () => expectEnd('failed'),
          rejected: () => expectEnd('rejected'),
        },
      });
    });

    test('the published client waits for its first choice for ever', () => {
      const { send, wait, takeSent, snapshot } = rig(publishedClient, CLIENT, ['s1', 's2']);
      for (const event of [ANNOUNCE, without(3), { type: 'END' }]) send(event);
      wait(86_400_000);
      expect(takeSent()).toMatchObject([{ to: 's2', attempt: 1 }]);
      expect(snapshot().status).toBe('active');
    });
  });

  describe('the server follows its model', () => {
    const input = { file: FILE, times: { fewBlocks: 1, short: 10, long: 20 }, capacity: 2, responseBlocks: 2 };
    const model = createTestMachine({
      initial: 'empty',
      states: {
        empty: { on: { askLittle: 'one' } },
        one: { on: { shortTime: 'served', askLittle: 'repeated', askAnew: 'superseded', askMuch: 'two' } },
        repeated: { on: { shortTime: 'served' } },
        superseded: { on: { askLittle: 'overtaken' } },
        overtaken: { on: { shortTime: 'servedAnew' } },
        two: { on: { third: 'refused', askLittle: 'repeatedWhenFull', shortTime: 'oneLeft' } },
        repeatedWhenFull: { on: { shortTime: 'oneLeft' } },
        oneLeft: { on: { shortTime: 'servedInPart', third: 'admitted' } },
        served: {},
        servedAnew: {},
        servedInPart: {},
        refused: {},
        admitted: {},
      },
    });

    test.each(createTestModel(model).getSimplePaths())('$description', async (path) => {
      const { send, wait, takeSent, snapshot } = rig(server, input, ['a', 'b', 'c']);
      const ask = (who: string, attempt: number, ...missing: number[]) =>
        send({ type: 'REPAIR_REQUEST', client: who, attempt, missing });
      const expectAfter = (load: number, ...sent: object[]) =>
        expect([snapshot().context.repairs.size, takeSent()]).toEqual([load, sent]);
      const response = (to: string, attempt: number, ...indexes: number[]) => ({
        to,
        type: 'REPAIR_RESPONSE',
        attempt,
        blocks: blocksAt(...indexes),
      });
      await path.test({
        events: {
          askLittle: () => ask('a', 1, 4),
          askAnew: () => ask('a', 2, 4),
          askMuch: () => ask('b', 1, 1, 5, 9),
          third: () => ask('c', 1, 0),
          shortTime: () => (wait(9), expect(takeSent()).toEqual([]), wait(1)),
        },
        states: {
          empty: () => expectAfter(0),
          one: () => expectAfter(1),
          repeated: () => expectAfter(1),
          superseded: () => expectAfter(1),
          overtaken: () => expectAfter(1),
          two: () => expectAfter(2),
          repeatedWhenFull: () => expectAfter(2),
          admitted: () => expectAfter(2),
          refused: () => expectAfter(2, { to: 'c', type: 'BUSY', attempt: 1, retryAfter: 10 }),
          served: () => (wait(100), expectAfter(0, response('a', 1, 4))),
          servedAnew: () => expectAfter(0, response('a', 2, 4)),
          oneLeft: () => expectAfter(1, response('a', 1, 4)),
          servedInPart: () => expectAfter(0, response('b', 1, 1, 5)),
        },
      });
    });

    test('the published server admits everyone', () => {
      const { send, takeSent, snapshot } = rig(publishedServer, input, ['a', 'b', 'c']);
      for (const who of 'abc') send({ type: 'REPAIR_REQUEST', client: who, attempt: 1, missing: [0] });
      expect([snapshot().context.repairs.size, takeSent()]).toEqual([3, []]);
    });
  });

  test('a channel carries one message at a time, in order, for as long as its blocks take', () => {
    const { send, wait, takeSent, snapshot } = rig(channel, { blockTime: 10 }, ['a', 'b']);
    const response = { type: 'REPAIR_RESPONSE', to: 'a', attempt: 1, blocks: blocksAt(1, 2, 3) };
    const busy = { type: 'BUSY', to: 'b', attempt: 1, retryAfter: 5 };
    const sentAfter = (ms: number) => (wait(ms), takeSent());
    send(response);
    wait(20);
    send(busy);
    expect([9, 1, 9, 1].map(sentAfter)).toEqual([[], [response], [], [busy]]);
    expect(snapshot().value).toBe('idle');
    send(busy);
    expect([9, 1].map(sentAfter)).toEqual([[], [busy]]);
  });

  describe('the sender follows its model', () => {
    const model = createTestMachine({
      initial: 'waiting',
      states: {
        waiting: { on: { deliver: 'announced' } },
        announced: { on: { interval: 'firstBurst' } },
        firstBurst: { on: { interval: 'lastBurst' } },
        lastBurst: { on: { interval: 'ended' } },
        ended: {},
      },
    });

    test.each(createTestModel(model).getSimplePaths())('$description', async (path) => {
      const input = { bearer: 'air', file: FILE, burst: 6, interval: 1000, modes: MODES, servers: ['s1', 's2'] };
      const { send, wait, takeSent } = rig(sender, input, ['air']);
      const expectSent = (event: object) => expect(takeSent()).toEqual([{ to: 'air', ...event }]);
      await path.test({
        events: { deliver: () => send({ type: 'DELIVER' }), interval: () => wait(1000) },
        states: {
          waiting: () => expect(takeSent()).toEqual([]),
          announced: () => expectSent(ANNOUNCE),
          firstBurst: () => expectSent({ type: 'DATA', first: 0, blocks: 'abcdef'.split('') }),
          lastBurst: () => expectSent({ type: 'DATA', first: 6, blocks: 'ghij'.split('') }),
          ended: () => expectSent({ type: 'END' }),
        },
      });
    });
  });

  describe('the bearer follows its model', () => {
    const model = createTestMachine({
      initial: 'silent',
      states: {
        silent: { on: { announce: 'announced' } },
        announced: { on: { bursts: 'carried' } },
        carried: { on: { end: 'ended' } },
        ended: {},
      },
    });

    test.each(createTestModel(model).getSimplePaths())('$description', async (path) => {
      const losses = { a: 0, b: 3, c: 10 };
      const ids = Object.keys(losses);
      const listeners = Object.entries(losses).map(([id, loses]) => ({ id, loses }));
      const { send, takeSent } = rig(bearer, { listeners }, ids);
      await path.test({
        events: {
          announce: () => send(ANNOUNCE),
          bursts: () => [0, 5].forEach((first) => send({ type: 'DATA', first, blocks: FILE.slice(first, first + 5) })),
          end: () => send({ type: 'END' }),
        },
        states: {
          silent: () => expect(takeSent()).toEqual([]),
          announced: () => expect(takeSent()).toEqual(ids.map((to) => ({ to, ...ANNOUNCE }))),
          carried: () => {
            const sent = takeSent();
            for (const { id, loses } of listeners) {
              const heard = sent.filter(({ to }) => to === id).flatMap(({ blocks }) => blocks);
              expect(heard.filter((block) => block === null)).toHaveLength(loses);
              expect(heard.map((block, index) => block ?? FILE[index])).toEqual(FILE);
            }
          },
          ended: () => expect(takeSent()).toEqual(ids.map((to) => ({ to, type: 'END' }))),
        },
      });
    });
  });
});

test('the models and the generated schedules exercise every state and transition', async () => {
  expect(await unexercised([repair, { runs: 75 }])).toEqual([]);
});
