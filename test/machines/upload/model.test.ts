// oxlint-disable vitest/no-standalone-expect -- followModel runs these assertions inside its tests

import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { bistro, client, server } from '../../../machines/upload/index.ts';
import { upload } from '../../../properties/upload/scenario.ts';
import { unexercised } from '../../support/coverage.ts';
import { rig } from '../../support/rig.ts';
import { file, first, followModel, pieces, second, timing, toAll, whole } from './support.ts';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

const group = ['b1', 'b2', 'b3'];

followModel(
  'the client',
  {
    idle: { submit: 'asking' },
    asking: { list: 'uploaded', directList: 'sentWhole', timeout: 'askingAgain', closed: 'refused' },
    uploaded: { ack: 'done', nack: 'restarted', roundEnds: 'askingAgain', staleNack: 'unmoved' },
    sentWhole: { ack: 'done', timeout: 'askingAgain' },
    restarted: { list: 'unmoved' },
  },
  () => {
    const config = { id: 'c', server: 's', file, m: 2, timeout: 10 };
    const { send, wait, takeSent, snapshot } = rig(client, config, ['s', ...group]);
    const expectRequest = () => expect(takeSent()).toEqual([{ to: 's', type: 'GET_LIST', client: 'c' }]);
    return {
      events: {
        submit: () => send({ type: 'SUBMIT' }),
        list: () => send({ type: 'LIST', round: first, bistros: group, direct: false }),
        directList: () => send({ type: 'LIST', round: first, bistros: ['s'], direct: true }),
        timeout: () => wait(10),
        roundEnds: () => wait(700),
        ack: () => send({ type: 'ACK' }),
        nack: () => send({ type: 'NACK', round: second }),
        staleNack: () => send({ type: 'NACK', round: first }),
        closed: () => send({ type: 'CLOSED' }),
      },
      states: {
        idle: () => expect(takeSent()).toEqual([]),
        asking: expectRequest,
        askingAgain: expectRequest,
        restarted: expectRequest,
        uploaded: () => expect(takeSent()).toMatchObject(group.map((to, i) => ({ to, piece: pieces[i] }))),
        sentWhole: () => expect(takeSent()).toMatchObject([{ to: 's', type: 'UPLOAD', piece: whole }]),
        unmoved: () => expect([takeSent(), snapshot().status]).toEqual([[], 'active']),
        done: () => expect(snapshot()).toMatchObject({ status: 'done', value: 'done' }),
        refused: () => expect(snapshot()).toMatchObject({ status: 'done', value: 'refused' }),
      },
    };
  },
);

followModel(
  'the bistro',
  {
    empty: { uploadA: 'one', deadline: 'missed' },
    missed: { uploadA: 'cleared' },
    one: { uploadA: 'stillOne', uploadB: 'full', deadline: 'sealed', newRound: 'replaced' },
    full: { uploadC: 'stillFull' },
    sealed: { uploadB: 'stillOne', pull: 'served', clear: 'cleared', roundEnds: 'cleared' },
    served: { clear: 'cleared' },
    replaced: { clear: 'stillReplaced', pull: 'stillReplaced' },
  },
  () => {
    const { send, wait, takeSent, snapshot } = rig(bistro, { id: 'b', server: 's', room: 2 }, ['s']);
    const store = (who: string, round = first) => send({ type: 'UPLOAD', round, client: who, piece: pieces[1] });
    const expectShelf = (clients: string[], sent: object[] = []) =>
      expect([snapshot().context.shelf.map((held) => held.client), takeSent()]).toEqual([clients, sent]);
    return {
      events: {
        uploadA: () => store('a'),
        uploadB: () => store('b'),
        uploadC: () => store('c'),
        newRound: () => store('z', second),
        deadline: () => wait(500),
        roundEnds: () => wait(200),
        pull: () => send({ type: 'PULL', round: 1, clients: ['a', 'z'] }),
        clear: () => send({ type: 'CLEAR', round: 1 }),
      },
      states: {
        empty: () => expectShelf([]),
        missed: () => expectShelf([]),
        cleared: () => expectShelf([]),
        one: () => expectShelf(['a']),
        stillOne: () => expectShelf(['a']),
        sealed: () => expectShelf(['a']),
        full: () => expectShelf(['a', 'b']),
        stillFull: () => expectShelf(['a', 'b']),
        replaced: () => expectShelf(['z']),
        stillReplaced: () => expectShelf(['z']),
        served: () =>
          expectShelf(['a'], [{ to: 's', type: 'DATA', round: 1, bistro: 'b', client: 'a', piece: pieces[1] }]),
      },
    };
  },
);

followModel(
  'the server of A_F',
  {
    open: { ask: 'listed', deadline: 'direct' },
    listed: { deadline: 'pullingFirst' },
    pullingFirst: { firstAnswers: 'pullingSecond', timeout: 'firstIsDead', staleData: 'unmoved' },
    pullingSecond: { secondAnswers: 'delivered' },
    firstIsDead: { secondAnswers: 'pullingThird' },
    pullingThird: { thirdAnswers: 'delivered', timeout: 'lost' },
    lost: { ask: 'toldToGoDirect' },
    direct: { ask: 'toldToGoDirect', lastCall: 'gaveUp' },
    toldToGoDirect: { upload: 'acknowledged' },
    delivered: { ask: 'acknowledged' },
    gaveUp: { ask: 'refused' },
  },
  () => {
    const config = { id: 's', roster: ['c'], bistros: group, capacity: 1, code: { d: 3, m: 2 }, stopRound: 2 };
    const { send, wait, takeSent, snapshot } = rig(server, { config: { ...config, opensAt: 0, timing } }, [
      'c',
      ...group,
    ]);
    const data = (i: number, round = 1) =>
      send({ type: 'DATA', round, bistro: group[i], client: 'c', piece: pieces[i] });
    const expectSent = (...messages: object[]) => expect(takeSent()).toMatchObject(messages);
    const expectPull = (to: string) => () => expectSent({ to, type: 'PULL', clients: ['c'] });
    const expectComplete = (...messages: object[]) => {
      expectSent({ to: 'c', type: 'ACK' }, ...messages);
      expect([snapshot().value, snapshot().context.files.get('c')]).toEqual(['complete', file]);
    };
    const clear = toAll(group, { type: 'CLEAR', round: 1 });
    const nack = { to: 'c', type: 'NACK', round: { number: 2, direct: true } };
    return {
      events: {
        ask: () => send({ type: 'GET_LIST', client: 'c' }),
        upload: () => send({ type: 'UPLOAD', round: second, client: 'c', piece: whole }),
        firstAnswers: () => data(0),
        secondAnswers: () => data(1),
        thirdAnswers: () => data(2),
        staleData: () => data(0, 0),
        deadline: () => wait(500),
        timeout: () => wait(10),
        lastCall: () => wait(1000),
      },
      states: {
        open: () => expectSent(),
        unmoved: () => expectSent(),
        listed: () => expectSent({ to: 'c', type: 'LIST', bistros: group, round: { deadline: 500 } }),
        pullingFirst: expectPull('b1'),
        pullingSecond: expectPull('b2'),
        firstIsDead: expectPull('b2'),
        pullingThird: expectPull('b3'),
        delivered: () => expectComplete(...clear),
        acknowledged: () => expectComplete(),
        lost: () => expectSent(...clear, nack),
        direct: () => expectSent(nack),
        toldToGoDirect: () => expectSent({ to: 'c', type: 'LIST', bistros: ['s'], direct: true }),
        gaveUp: () => expect(snapshot()).toMatchObject({ value: 'incomplete', context: { missing: ['c'] } }),
        refused: () => expectSent({ to: 'c', type: 'CLOSED' }),
      },
    };
  },
);

followModel(
  'the server of A_IB',
  {
    open: { firstAsks: 'sentToGroup', lastAsks: 'sentToServer' },
    sentToServer: { upload: 'stored' },
    stored: { deadline: 'lastRound' },
    lastRound: { firstAsks: 'firstGoesDirect', lastCall: 'gaveUp' },
    gaveUp: { lastAsks: 'acknowledgedAgain' },
  },
  () => {
    const config = {
      id: 's',
      roster: ['c1', 'c2'],
      bistros: group,
      capacity: 1,
      code: { d: 2, m: 1 },
      opensAt: 0,
      timing,
    };
    const { send, wait, takeSent, snapshot } = rig(server, { config }, ['c1', 'c2']);
    const expectSent =
      (...messages: object[]) =>
      () =>
        expect(takeSent()).toMatchObject(messages);
    return {
      events: {
        firstAsks: () => send({ type: 'GET_LIST', client: 'c1' }),
        lastAsks: () => send({ type: 'GET_LIST', client: 'c2' }),
        upload: () => send({ type: 'UPLOAD', round: first, client: 'c2', piece: whole }),
        deadline: () => wait(500),
        lastCall: () => wait(1000),
      },
      states: {
        open: expectSent(),
        sentToGroup: expectSent({ to: 'c1', bistros: ['b1', 'b2'] }),
        sentToServer: expectSent({ to: 'c2', bistros: ['s'] }),
        stored: expectSent({ to: 'c2', type: 'ACK' }),
        lastRound: expectSent({ to: 'c1', type: 'NACK' }),
        firstGoesDirect: expectSent({ to: 'c1', bistros: ['s'] }),
        gaveUp: () => expect(snapshot().context.missing).toEqual(['c1']),
        acknowledgedAgain: expectSent({ to: 'c2', type: 'ACK' }),
      },
    };
  },
);

test('the server goes direct when too few bistros remain', () => {
  const config = { id: 's', roster: ['c'], bistros: ['b1'], capacity: 1, code: { d: 2, m: 1 }, stopRound: 9 };
  expect(rig(server, { config: { ...config, opensAt: 0, timing } }, []).snapshot().value).toBe('direct');
});

test('the models and the generated schedules exercise every state and transition', async () => {
  const missed = await unexercised(
    [upload.bi.sound, { runs: 25 }],
    [upload.ib.sound, { runs: 25 }],
    [upload.f.sound, { runs: 25 }],
  );
  expect(missed).toEqual([]);
});
