import { createTestMachine, createTestModel } from '@xstate/test';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { grantor, holder } from '../../../machines/lease/index.ts';
import { lease, publishedLease } from '../../../properties/lease/scenario.ts';
import { unexercised } from '../../support/coverage.ts';
import { rig } from '../../support/rig.ts';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

describe('the holder follows its model', () => {
  const model = createTestMachine({
    initial: 'uninterested',
    states: {
      uninterested: { on: { watch: 'asking' } },
      asking: { on: { grant: 'believing', deny: 'denied', silence: 'askingAgain', stop: 'cancelled' } },
      askingAgain: { on: { grant: 'believing', staleGrant: 'unconvinced' } },
      unconvinced: {},
      denied: { on: { backOff: 'askingAfresh' } },
      believing: { on: { halfLease: 'renewing', stop: 'cancelled' } },
      renewing: { on: { grant: 'renewed', deny: 'refused', unknown: 'askingAfresh', expire: 'askingAfresh' } },
      renewed: {},
      refused: { on: { expire: 'askingAfresh' } },
      askingAfresh: {},
      cancelled: {},
    },
  });

  test.each(createTestModel(model).getSimplePaths())('$description', async (path) => {
    const config = { id: 'h', grantor: 'g', ask: 1000, retry: 40, backOff: 300, drift: 0 };
    const { send, wait, takeSent, snapshot } = rig(holder, { config }, ['g']);
    let last = { type: '', serial: 0, seq: 0 };
    let askedAt = 0;
    let trustedFrom = 0;
    const expectSent = (message: object) => {
      last = takeSent().at(-1) as never;
      askedAt = Date.now();
      expect(last).toMatchObject(message);
    };
    const expectBelief = (believes: boolean) => expect(snapshot().matches({ watching: 'holding' })).toBe(believes);
    const answer = (type: string, seq = last.seq) => send({ type, serial: last.serial, seq, duration: 1000 });
    await path.test({
      events: {
        watch: () => send({ type: 'WATCH' }),
        stop: () => send({ type: 'STOP' }),
        grant: () => {
          wait(7);
          answer('GRANT');
          trustedFrom = askedAt;
        },
        staleGrant: () => answer('GRANT', last.seq - 1),
        deny: () => answer('DENY'),
        unknown: () => answer('UNKNOWN_LEASE'),
        silence: () => wait(40),
        backOff: () => wait(300),
        // Counted from when the request was sent, not from when the grant came.
        halfLease: () => wait(trustedFrom + 500 - Date.now()),
        expire: () => wait(trustedFrom + 1000 - Date.now()),
      },
      states: {
        uninterested: () => expect(takeSent()).toEqual([]),
        asking: () => expectSent({ type: 'REQUEST', serial: 1, seq: 1, duration: 1000 }),
        askingAgain: () => expectSent({ type: 'REQUEST', serial: 1, seq: 2 }),
        unconvinced: () => expectBelief(false),
        denied: () => expectBelief(false),
        believing: () => expectBelief(true),
        renewing: () => expectSent({ type: 'RENEW', serial: 1 }),
        renewed: () => expect(snapshot().context.trustUntil).toBe(trustedFrom + 999),
        refused: () => expectBelief(true),
        askingAfresh: () => (expectSent({ type: 'REQUEST', serial: 2, seq: 1 }), expectBelief(false)),
        cancelled: () => (expectSent({ type: 'CANCEL', serial: 1 }), expectBelief(false)),
      },
    });
  });
});

describe('the grantor follows its model', () => {
  const model = createTestMachine({
    initial: 'empty',
    states: {
      empty: { on: { request: 'granted', requestTooLittle: 'denied', renew: 'unknown', cancel: 'ended' } },
      granted: { on: { request: 'repeated', renew: 'renewed', cancel: 'ended', expire: 'ended', rival: 'crowded' } },
      repeated: { on: { expire: 'ended' } },
      renewed: { on: { cancel: 'ended' } },
      crowded: { on: { renew: 'shortened', third: 'deniedForRoom' } },
      shortened: { on: { almostExpire: 'stillStreaming' } },
      ended: { on: { request: 'denied', renew: 'unknown' } },
      stillStreaming: {},
      deniedForRoom: {},
      denied: {},
      unknown: {},
    },
  });

  test.each(createTestModel(model).getSimplePaths())('$description', async (path) => {
    const policy = { minLease: 200, maxLease: 1000, streamKbps: 1, capacityKbps: 2, loadedAt: 0.6, turn: 3000 };
    const { send, wait, takeSent, snapshot } = rig(grantor, { policy }, ['a', 'b', 'c']);
    const ask = (type: string, who: string, seq: number, duration = 5000) => {
      wait(10);
      send({ type, holder: who, serial: 1, seq, duration });
    };
    const expectAfter = (replies: object[], streams: string[]) => {
      expect(takeSent()).toMatchObject(replies);
      expect(snapshot().context.streams.map((stream) => stream.holder)).toEqual(streams);
    };
    await path.test({
      events: {
        request: () => ask('REQUEST', 'a', 1),
        requestTooLittle: () => ask('REQUEST', 'a', 1, 199),
        renew: () => ask('RENEW', 'a', 2),
        cancel: () => send({ type: 'CANCEL', holder: 'a', serial: 1 }),
        rival: () => ask('REQUEST', 'b', 1),
        third: () => ask('REQUEST', 'c', 1),
        // The first grant is made at 10, for 1000.
        almostExpire: () => wait(1009 - Date.now()),
        expire: () => wait(1010 - Date.now()),
      },
      states: {
        empty: () => expectAfter([], []),
        granted: () => expectAfter([{ to: 'a', type: 'GRANT', seq: 1, duration: 1000 }], ['a']),
        repeated: () => expectAfter([{ to: 'a', type: 'GRANT', seq: 1, duration: 1000 }], ['a']),
        renewed: () => expectAfter([{ to: 'a', type: 'GRANT', seq: 2, duration: 1000 }], ['a']),
        crowded: () => expectAfter([{ to: 'b', type: 'GRANT' }], ['a', 'b']),
        shortened: () => expectAfter([{ to: 'a', type: 'GRANT', duration: 200 }], ['a', 'b']),
        stillStreaming: () => expectAfter([], ['a', 'b']),
        deniedForRoom: () => expectAfter([{ to: 'c', type: 'DENY' }], ['a', 'b']),
        ended: () => expectAfter([], []),
        denied: () => expectAfter([{ to: 'a', type: 'DENY' }], []),
        unknown: () => expectAfter([{ to: 'a', type: 'UNKNOWN_LEASE' }], []),
      },
    });
  });
});

test('the models and the generated schedules exercise every state and transition', async () => {
  const missed = await unexercised(
    [lease, { runs: 100 }],
    [publishedLease, { runs: 50, params: { renewal: 'replaces' } }],
  );
  expect(missed).toEqual([]);
});
