// oxlint-disable vitest/no-standalone-expect -- followModel runs these assertions inside its tests

import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import {
  distributedBistro,
  distributedClient,
  distributedServer,
  keepingServer,
  withDefects,
} from '../../../machines/upload/index.ts';
import { upload } from '../../../properties/upload/scenario.ts';
import { unexercised } from '../../support/coverage.ts';
import { rig } from '../../support/rig.ts';
import { file, first, followModel, pieces, second, timing, toAll, whole } from './support.ts';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

const group = ['b1', 'b2', 'b3'];
const other = ['b4', 'b5', 'b6'];

const expecting =
  (takeSent: () => object[]) =>
  (...messages: object[]) =>
  () =>
    expect(takeSent()).toMatchObject(messages);

followModel(
  'the client',
  {
    idle: { submit: 'asking', submitLate: 'outOfTime' },
    asking: { approve: 'uploaded', firstDenies: 'askingOther', secondDenies: 'unmoved', silence: 'askingAnother' },
    askingAnother: { longSilence: 'triedAllMembers' },
    askingOther: { secondDenies: 'complaining' },
    uploaded: { ack: 'done', nack: 'resting', roundEnds: 'complaining', directNack: 'sentWhole' },
    resting: { nextRoundOpens: 'skippedRetired' },
    complaining: { roundEnds: 'complainingAgain', directNack: 'sentWhole', closed: 'refused', newServer: 'toldAgain' },
    sentWhole: { ack: 'done', repeat: 'sentAgain', newServer: 'sentAgain' },
  },
  () => {
    const config = { id: 'c', server: 's', file, m: 2, timeout: 10, directory: [group, other], probing: 'fixed' };
    const { send, wait, takeSent, snapshot } = rig(distributedClient, { ...config, firstRound: first }, [
      's',
      ...group,
      ...other,
    ]);
    const sent = expecting(takeSent);
    const asked: string[] = [];
    const expectAllocs = (...groups: string[][]) => {
      const allocs = takeSent();
      expect(allocs).toMatchObject(groups.map((members) => ({ type: 'ALLOC', to: expect.toBeOneOf(members) })));
      asked.push(...allocs.map(({ to }) => to));
    };
    return {
      events: {
        submit: () => send({ type: 'SUBMIT' }),
        submitLate: () => (wait(490), send({ type: 'SUBMIT' }), wait(10)),
        approve: () => send({ type: 'APPROVE', round: 1, bistros: group }),
        firstDenies: () => send({ type: 'DENY', round: 1, group: 0 }),
        secondDenies: () => send({ type: 'DENY', round: 1, group: 1 }),
        silence: () => wait(60),
        longSilence: () => wait(120),
        roundEnds: () => wait(700),
        nextRoundOpens: () => wait(800),
        repeat: () => wait(40),
        ack: () => send({ type: 'ACK' }),
        nack: () => send({ type: 'NACK', round: { ...second, retired: [0] } }),
        directNack: () => send({ type: 'NACK', round: { ...second, direct: true } }),
        newServer: () => send({ type: 'NEW_SERVER' }),
        closed: () => send({ type: 'CLOSED' }),
      },
      states: {
        idle: sent(),
        unmoved: sent(),
        resting: sent(),
        asking: () => expectAllocs(group),
        askingAnother: () => expectAllocs(group),
        triedAllMembers: () => (expectAllocs(group, other), expect(asked.slice(0, 3).toSorted()).toEqual(group)),
        askingOther: () => expectAllocs(other),
        skippedRetired: () => expectAllocs(other),
        uploaded: sent(...group.map((to, i) => ({ to, type: 'UPLOAD', piece: pieces[i] }))),
        complaining: sent({ to: 's', type: 'CLIENT_NACK', round: 1 }),
        toldAgain: sent({ to: 's', type: 'CLIENT_NACK', round: 1 }),
        complainingAgain: () => expect(takeSent().at(-1)).toMatchObject({ to: 's', type: 'CLIENT_NACK' }),
        outOfTime: sent({ type: 'ALLOC' }, { to: 's', type: 'CLIENT_NACK' }),
        sentWhole: sent({ to: 's', type: 'UPLOAD', piece: whole }),
        sentAgain: sent({ to: 's', type: 'UPLOAD', piece: whole }),
        done: () => expect(snapshot().value).toBe('done'),
        refused: () => expect(snapshot().value).toBe('refused'),
      },
    };
  },
);

followModel(
  'the second member of a group',
  {
    empty: { alloc: 'consulting', consulted: 'leading', upload: 'full' },
    consulting: { alloc: 'consultingTwice', approved: 'saidYes', denied: 'saidNo', timeout: 'tookOver' },
    leading: { consultedAgain: 'refusedAnother', deadline: 'reported' },
    full: { managerAck: 'serving', timeout: 'reported', alloc: 'saidYes', consultedAgain: 'refusedAnother' },
    reported: { newServer: 'reportedAgain' },
    serving: {
      pull: 'served',
      roundEnds: 'reportedAgain',
      delivered: 'toldYes',
      lost: 'toldNo',
      consulted: 'confirmed',
    },
    toldYes: { clientAck: 'emptied', timeout: 'relayedAck' },
    toldNo: { timeout: 'relayedNack' },
  },
  () => {
    const config = { id: 'b2', server: 's', room: 1, group: 0, members: group, timeout: 10 };
    const { send, wait, takeSent, snapshot } = rig(distributedBistro, config, ['s', 'b1', 'b3', 'c']);
    const sent = expecting(takeSent);
    const toOthers = (type: string) => toAll(['b1', 'b3'], { type });
    const report = { to: 's', type: 'REPORT', round: 1, group: 0, clients: ['c'] };
    const approve = { to: 'c', type: 'APPROVE', bistros: group };
    const decision = { to: 'b3', type: 'DECISION', client: 'c', approved: true };
    const expectEmptyAfter =
      (...messages: object[]) =>
      () => {
        sent(...messages)();
        expect(snapshot()).toMatchObject({ value: 'empty', context: { shelf: [], clients: [] } });
      };
    return {
      events: {
        alloc: () => send({ type: 'ALLOC', round: first, client: 'c' }),
        consulted: () => send({ type: 'CONSULT', round: first, client: 'c', member: 'b3' }),
        consultedAgain: () => send({ type: 'CONSULT', round: first, client: 'z', member: 'b3' }),
        approved: () => send({ type: 'DECISION', round: 1, client: 'c', approved: true }),
        denied: () => send({ type: 'DECISION', round: 1, client: 'c', approved: false }),
        upload: () => send({ type: 'UPLOAD', round: first, client: 'c', piece: pieces[1] }),
        managerAck: () => send({ type: 'MANAGER_ACK', round: 1 }),
        newServer: () => send({ type: 'NEW_SERVER' }),
        pull: () => send({ type: 'PULL', round: 1, clients: ['c'] }),
        delivered: () => send({ type: 'VERDICT', round: 1, delivered: ['c'], whole: true }),
        lost: () => send({ type: 'VERDICT', round: 1, delivered: [], whole: true, next: second }),
        clientAck: () => send({ type: 'CLIENT_ACK', round: 1 }),
        timeout: () => wait(10),
        deadline: () => wait(500),
        roundEnds: () => wait(700),
      },
      states: {
        empty: expectEmptyAfter(),
        consulting: sent({ to: 'b1', type: 'CONSULT', client: 'c', member: 'b2' }),
        consultingTwice: sent({ to: 'b1', type: 'CONSULT' }),
        saidYes: sent(approve),
        saidNo: sent({ to: 'c', type: 'DENY' }),
        tookOver: sent(...toOthers('ADMITTED'), approve),
        leading: sent(...toOthers('ADMITTED'), decision),
        confirmed: sent(decision),
        refusedAnother: sent({ ...decision, client: 'z', approved: false }),
        full: sent(),
        serving: sent(),
        toldYes: sent(),
        toldNo: sent(),
        reported: sent(report, ...toOthers('MANAGER_ACK')),
        reportedAgain: sent(report),
        served: sent({ to: 's', type: 'DATA', client: 'c', piece: pieces[1] }),
        emptied: expectEmptyAfter(),
        relayedAck: expectEmptyAfter({ to: 'c', type: 'ACK' }, ...toOthers('CLIENT_ACK')),
        relayedNack: expectEmptyAfter({ to: 'c', type: 'NACK', round: second }, ...toOthers('CLIENT_ACK')),
      },
    };
  },
);

const serverConfig = {
  id: 's',
  roster: ['a', 'c'],
  bistros: group,
  capacity: 1,
  code: { d: 3, m: 2 },
  opensAt: 0,
  timing,
};

followModel(
  'a server that replaces one which had stored the file of a',
  {
    inOffice: { report: 'informed', reportsAreIn: 'direct', aComplains: 'acknowledgedA', cComplains: 'noted' },
    informed: { reportsAreIn: 'pulling' },
    pulling: { twoAnswer: 'complete', oneAnswers: 'groupNacked', noneAnswers: 'clientNacked' },
    complete: { report: 'verdictRepeated' },
    direct: { cComplains: 'nackRepeated', report: 'lateVerdict', upload: 'stored', lastCall: 'gaveUp' },
    stored: { upload: 'storedAlready' },
    gaveUp: { cComplains: 'refused', upload: 'refused', aComplains: 'acknowledgedA', aUploads: 'acknowledgedA' },
  },
  () => {
    const input = {
      config: { ...serverConfig, stopRound: 2 },
      estate: { files: new Map([['a', file]]), round: first },
    };
    const { send, wait, takeSent, snapshot } = rig(distributedServer, input, ['a', 'c', ...group]);
    const sent = expecting(takeSent);
    const data = (i: number) => send({ type: 'DATA', round: 1, bistro: group[i], client: 'c', piece: pieces[i] });
    const pulls = (...ids: string[]) => toAll(ids, { type: 'PULL', clients: ['c'] });
    const next = { number: 2, direct: true };
    const nack = { to: 'c', type: 'NACK', round: next };
    const delivered = toAll(group, { type: 'VERDICT', round: 1, delivered: ['c'] });
    const lost = toAll(group, { type: 'VERDICT', round: 1, delivered: [], next });
    const expectCompleteAfter =
      (...messages: object[]) =>
      () => {
        sent(...messages)();
        expect([snapshot().value, snapshot().context.files.get('c')]).toEqual([{ finished: 'complete' }, file]);
      };
    return {
      events: {
        report: () => send({ type: 'REPORT', round: 1, group: 0, clients: ['c'] }),
        aComplains: () => send({ type: 'CLIENT_NACK', round: 1, client: 'a' }),
        cComplains: () => send({ type: 'CLIENT_NACK', round: 1, client: 'c' }),
        upload: () => send({ type: 'UPLOAD', round: second, client: 'c', piece: whole }),
        aUploads: () => send({ type: 'UPLOAD', round: second, client: 'a', piece: whole }),
        reportsAreIn: () => wait(540),
        twoAnswer: () => (data(0), data(1)),
        oneAnswers: () => (data(0), wait(20)),
        noneAnswers: () => wait(30),
        lastCall: () => wait(1000),
      },
      states: {
        inOffice: sent(...toAll(group, { type: 'NEW_SERVER' })),
        informed: sent(),
        noted: sent(),
        acknowledgedA: sent({ to: 'a', type: 'ACK' }),
        pulling: sent(...pulls('b1')),
        complete: expectCompleteAfter(...pulls('b2'), ...delivered),
        verdictRepeated: sent(...delivered),
        groupNacked: sent(...pulls('b2', 'b3'), ...lost),
        clientNacked: sent(...pulls('b2', 'b3'), nack),
        direct: sent(nack),
        nackRepeated: sent(nack),
        lateVerdict: sent(...lost),
        stored: expectCompleteAfter({ to: 'c', type: 'ACK' }),
        storedAlready: sent({ to: 'c', type: 'ACK' }),
        gaveUp: () =>
          expect(snapshot()).toMatchObject({ value: { finished: 'incomplete' }, context: { missing: ['c'] } }),
        refused: sent({ to: 'c', type: 'CLOSED' }),
      },
    };
  },
);

followModel(
  'a first server, with rounds to spare',
  {
    open: { twoReports: 'informed', reportsAreIn: 'secondRound' },
    informed: { reportsAreIn: 'pulling' },
    pulling: { noneAnswers: 'noGroupLeft' },
  },
  () => {
    const { send, wait, takeSent } = rig(distributedServer, { config: { ...serverConfig, stopRound: 9 } }, [
      'a',
      'c',
      ...group,
    ]);
    const sent = expecting(takeSent);
    const nacks = (round: object) => toAll(['a', 'c'], { type: 'NACK', round: { number: 2, ...round } });
    return {
      events: {
        twoReports: () => ['a', 'c'].forEach((id) => send({ type: 'REPORT', round: 1, group: 0, clients: [id] })),
        reportsAreIn: () => wait(540),
        noneAnswers: () => wait(30),
      },
      states: {
        open: sent(),
        informed: sent(),
        secondRound: sent(...nacks({ direct: false, retired: [] })),
        pulling: sent({ to: 'b1', type: 'PULL', clients: ['a', 'c'] }),
        noGroupLeft: sent(...toAll(['b2', 'b3'], { type: 'PULL' }), ...nacks({ direct: true, retired: [0] })),
      },
    };
  },
);

test.each([
  ['direct', []],
  [{ finished: 'complete' }, ['a', 'c']],
])('a server that takes office in the direct round goes to %j if it inherits the files of %j', (state, clients) => {
  const estate = { files: new Map(clients.map((id) => [id, file])), round: { ...second, direct: true } };
  const { snapshot } = rig(distributedServer, { config: { ...serverConfig, stopRound: 2 }, estate }, group);
  expect(snapshot().value).toEqual(state);
});

followModel(
  'the server that leaves the files at the bistros',
  {
    open: { reportAndComplaint: 'informed' },
    informed: { reportsAreIn: 'pulling' },
    pulling: { twoAnswer: 'keptQuiet', oneAnswers: 'bothNacked' },
    keptQuiet: { upload: 'allAcknowledged', lastCall: 'gaveUp' },
    allAcknowledged: { cComplains: 'acknowledgedC', upload: 'acknowledgedC', report: 'verdictRepeated' },
    gaveUp: { cComplains: 'refused', upload: 'refused', aComplains: 'acknowledgedA', aUploads: 'acknowledgedA' },
  },
  () => {
    const { send, wait, takeSent } = rig(keepingServer, { config: { ...serverConfig, stopRound: 9 } }, [
      'a',
      'c',
      ...group,
    ]);
    const sent = expecting(takeSent);
    const data = (i: number) => send({ type: 'DATA', round: 1, bistro: group[i], client: 'a', piece: pieces[i] });
    const report = () => send({ type: 'REPORT', round: 1, group: 0, clients: ['a'] });
    const complain = (client: string) => send({ type: 'CLIENT_NACK', round: 1, client });
    const released = toAll(group, { type: 'VERDICT', round: 1, delivered: ['a'] });
    const nack = { type: 'NACK', round: { number: 2, direct: true, retired: [0] } };
    return {
      events: {
        reportAndComplaint: () => (report(), complain('c')),
        report,
        aComplains: () => complain('a'),
        cComplains: () => complain('c'),
        upload: () => send({ type: 'UPLOAD', round: second, client: 'c', piece: whole }),
        aUploads: () => send({ type: 'UPLOAD', round: second, client: 'a', piece: whole }),
        reportsAreIn: () => wait(540),
        twoAnswer: () => (data(0), data(1)),
        oneAnswers: () => (data(0), wait(20)),
        lastCall: () => wait(1000),
      },
      states: {
        open: sent(),
        informed: sent(),
        pulling: sent({ to: 'b1', type: 'PULL', clients: ['a'] }),
        // It has the file of a, and tells neither a nor its group.
        keptQuiet: sent({ to: 'b2', type: 'PULL' }, { to: 'c', ...nack }),
        bothNacked: sent(
          ...toAll(['b2', 'b3'], { type: 'PULL' }),
          ...toAll(group, { type: 'VERDICT', delivered: [] }),
          ...toAll(['a', 'c'], nack),
        ),
        allAcknowledged: sent(...released, ...toAll(['a', 'c'], { type: 'ACK' })),
        gaveUp: sent(...released, { to: 'a', type: 'ACK' }),
        verdictRepeated: sent(...released),
        acknowledgedA: sent({ to: 'a', type: 'ACK' }),
        acknowledgedC: sent({ to: 'c', type: 'ACK' }),
        refused: sent({ to: 'c', type: 'CLOSED' }),
      },
    };
  },
);

test('the server that leaves the files at the bistros can start with the direct round', () => {
  expect(rig(keepingServer, { config: { ...serverConfig, stopRound: 1 } }, []).snapshot().value).toBe('direct');
});

test('the thesis’s client uploads directly once for each NACK, and turns to the server once', () => {
  const direct = { ...first, direct: true };
  const config = { id: 'c', server: 's', file, m: 2, timeout: 10, directory: [group], probing: 'fixed' };
  const { send, wait, takeSent } = rig(withDefects(['D11b']).distributedClient, { ...config, firstRound: direct }, [
    's',
  ]);
  send({ type: 'SUBMIT' });
  wait(10_000);
  send({ type: 'NACK', round: direct });
  expect(takeSent().map(({ type }) => type)).toEqual(['UPLOAD', 'CLIENT_NACK', 'UPLOAD']);
});

test('the models and the generated schedules exercise every state and transition', async () => {
  const params = { epsilon: 0.1 };
  const missed = await unexercised(
    [upload.df.sound, { runs: 100, params }],
    [upload.df.published, { runs: 50, params }],
  );
  expect(missed).toEqual([]);
});
