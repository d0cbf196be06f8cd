import { createTestMachine, createTestModel } from '@xstate/test';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import {
  HARSH_READING,
  harshReading,
  publishedRelay,
  publishedRoot,
  relay,
  root,
} from '../../../machines/overlay/index.ts';
import { overlay, publishedOverlay } from '../../../properties/overlay/scenario.ts';
import { unexercised } from '../../support/coverage.ts';
import { judgedBy } from '../../support/judged-by.ts';
import { DOUBT, PATIENCE, route, seeker, SLOT, stage, walk } from './stage.ts';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

const pathsOf = (config) => createTestModel(createTestMachine(config)).getSimplePaths();

describe('a relay seeks its links as its model does', () => {
  test.each(
    pathsOf({
      initial: 'joining',
      states: {
        joining: {
          on: { parent: 'fed', rootAsParent: 'top', staleParent: 'unmoved', noParent: 'refused', silence: 'again' },
        },
        refused: { on: { wake: 'again' } },
        fed: { on: { backup: 'safe', staleBackup: 'stillFed', noBackup: 'exposed', silence: 'searchingAgain' } },
        exposed: { on: { wake: 'searchingAgain' } },
        safe: {
          on: {
            parentDies: 'orphan',
            backupDies: 'bereft',
            backupMovesBelowParent: 'bereft',
            adopt: 'twoParents',
            staleAdopt: 'stillSafe',
            batch: 'acknowledged',
          },
        },
        acknowledged: { on: { batch: 'deduplicated' } },
        twoParents: { on: { fed: 'pushedDown', newcomerDies: 'restored' } },
        orphan: { on: { promoted: 'promoted', noParent: 'rejoining', silence: 'rejoining', backupDies: 'alone' } },
        rejoining: { on: { noParent: 'insisting' } },
        insisting: { on: { noParent: 'refusedAgain', silence: 'again' } },
        ...Object.fromEntries(
          'top unmoved again stillFed searchingAgain bereft stillSafe deduplicated pushedDown restored promoted alone refusedAgain'
            .split(' ')
            .map((end) => [end, {}]),
        ),
      },
    }),
  )('$description', async (path) => {
    const { events, expectIn, last, snapshot } = seeker(relay);
    const expectParent = (id) => expect(snapshot().context.route.path.at(-2)).toBe(id);
    await path.test({
      events,
      states: {
        joining: () => expectIn('unplaced.joining', 'JOIN>R'),
        again: () => expectIn('unplaced.joining', 'JOIN>R'),
        unmoved: () => expectIn('unplaced.joining', 'CUT>P'),
        refused: () => (expectIn('unplaced.refused', 'WAIT>R'), expect(last('WAIT', 'R').epoch).toBe(7)),
        top: () => expectIn('placed.protected', 'WANT>R'),
        fed: () => {
          expectIn('placed.searching', 'WANT>P', 'BACK>R');
          expect(last('BACK', 'R').walk.exclude).toEqual({ parent: 'P', branches: [] });
        },
        stillFed: () => expectIn('placed.searching', 'CUT>B'),
        searchingAgain: () => expectIn('placed.searching', 'BACK>R'),
        exposed: () => expectIn('placed.unprotected', 'WAIT>R'),
        safe: () => expectIn('placed.protected', 'WANT>B'),
        stillSafe: () => expectIn('placed.protected', 'CUT>N'),
        bereft: () => expectIn('placed.searching', 'CUT>B', 'BACK>R'),
        acknowledged: () => expectIn('placed.protected', 'HAVE>B'),
        deduplicated: () => expectIn('placed.protected'),
        twoParents: () => (expectIn('placed.protected', 'WANT>N'), expectParent('N')),
        pushedDown: () => expectIn('placed.protected', 'CUT>P'),
        restored: () => (expectIn('placed.protected', 'CUT>N'), expectParent('P')),
        orphan: () => expectIn('unplaced.asking', 'CUT>P', 'PROMOTE>B'),
        promoted: () => (expectIn('placed.searching', 'WANT>B', 'BACK>R'), expectParent('B')),
        rejoining: () => expectIn('unplaced.joining', 'JOIN>R'),
        alone: () => expectIn('unplaced.joining', 'CUT>B', 'JOIN>R'),
        insisting: () => (expectIn('unplaced.insisting', 'JOIN>R'), expect(last('JOIN', 'R').walk.insists).toBe(true)),
        refusedAgain: () => expectIn('unplaced.refused', 'WAIT>R'),
      },
    });
  });
});

describe('a published relay seeks its links as the paper says', () => {
  test.each(
    pathsOf({
      initial: 'joining',
      states: {
        joining: {
          on: { parent: 'fed', noBackup: 'forewarned', backup: 'backed', noParent: 'refused', staleParent: 'unmoved' },
        },
        refused: { on: { backup: 'onlyBacked' } },
        forewarned: { on: { parent: 'climbingAtOnce' } },
        backed: { on: { parent: 'complete' } },
        fed: {
          on: {
            backup: 'safe',
            noBackup: 'climbingLater',
            silence: 'askingForBoth',
            adopt: 'pushedDown',
            parentDies: 'alone',
            parentLeaves: 'alone',
          },
        },
        askingForBoth: { on: { noParent: 'fedStill', adopt: 'pushedWhileAsking' } },
        safe: { on: { backupDies: 'climbing', backupMovesBelowParent: 'unaware', parentDies: 'orphan' } },
        orphan: { on: { noParent: 'rejoining' } },
        rejoining: { on: { parent: 'rejoined' } },
        rejoined: { on: { noBackup: 'unaware' } },
        climbing: { on: { noBackup: 'exposed', silence: 'stuck' } },
        ...Object.fromEntries(
          'onlyBacked unmoved complete pushedDown pushedWhileAsking alone climbingLater climbingAtOnce exposed fedStill unaware stuck'
            .split(' ')
            .map((end) => [end, {}]),
        ),
      },
    }),
  )('$description', async (path) => {
    const { events, expectIn } = seeker(publishedRelay);
    await path.test({
      events,
      states: {
        joining: () => expectIn('unplaced.joining', 'JOIN>R'),
        unmoved: () => expectIn('unplaced.joining.awaitingBoth', 'CUT>P'),
        forewarned: () => expectIn('unplaced.joining.awaitingParent'),
        backed: () => expectIn('unplaced.joining.awaitingParent', 'WANT>B'),
        complete: () => expectIn('placed.protected', 'WANT>P'),
        pushedDown: () => expectIn('placed.expecting', 'WANT>N'),
        pushedWhileAsking: () => expectIn('unplaced.joining', 'WANT>N'),
        alone: () => expectIn('unplaced.joining', 'JOIN>R'),
        refused: () => expectIn('unplaced.refused'),
        onlyBacked: () => expectIn('unplaced.refused', 'WANT>B'),
        fed: () => expectIn('placed.expecting', 'WANT>P'),
        climbingAtOnce: () => expectIn('placed.climbing', 'WANT>P', 'FIND_BACKUP>P'),
        climbingLater: () => expectIn('placed.climbing', 'FIND_BACKUP>P'),
        askingForBoth: () => expectIn('unplaced.joining', 'JOIN>R'),
        fedStill: () => expectIn('placed.climbing', 'FIND_BACKUP>P'),
        safe: () => expectIn('placed.protected', 'WANT>B'),
        orphan: () => expectIn('unplaced.asking', 'PROMOTE>B'),
        rejoining: () => expectIn('unplaced.joining', 'JOIN>R'),
        rejoined: () => expectIn('placed.expecting', 'WANT>P'),
        unaware: () => expectIn('placed.protected'),
        climbing: () => expectIn('placed.climbing', 'FIND_BACKUP>P'),
        stuck: () => expectIn('placed.climbing'),
        exposed: () => expectIn('placed.unprotected'),
      },
    });
  });
});

// Either has room for one child and one backed child. The relay is a child of the root, and senior to all.
describe.each([
  ['the root', root, 'R'],
  ['a relay', relay, 'P'],
])('%s supplies others as its model does', (_, machine, id) => {
  test.each(
    pathsOf({
      initial: 'idle',
      states: {
        idle: { on: { add: 'offered', back: 'offeredBackup', strayWant: 'disowned' } },
        offered: { on: { batch: 'queued', childWants: 'serving' } },
        queued: { on: { childWants: 'caughtUp' } },
        serving: {
          on: {
            batch: 'relayed',
            addSmaller: 'passed',
            addLarger: 'pushing',
            promote: 'declined',
            childDies: 'vacant',
            scare: 'unshaken',
          },
        },
        passed: { on: { bounce: 'exhausted' } },
        pushing: { on: { addAnother: 'holding', childLeaves: 'pushed', newcomerDies: 'undone', silence: 'overdue' } },
        holding: { on: { newcomerDies: 'pushingNext', addThird: 'holdingTwo' } },
        holdingTwo: { on: { newcomerDies: 'pushingNext' } },
        offeredBackup: { on: { backedWants: 'backing' } },
        backing: { on: { batch: 'holdingBack', promote: 'promoted' } },
        holdingBack: { on: { slot: 'sentSlowly', have: 'told' } },
        told: { on: { slot: 'skipped' } },
        ...Object.fromEntries(
          'disowned caughtUp relayed declined vacant unshaken exhausted pushed undone overdue pushingNext promoted sentSlowly skipped'
            .split(' ')
            .map((end) => [end, {}]),
        ),
      },
    }),
  )('$description', async (path) => {
    const { send, wait, suspect, expectSent, last, snapshot, takeSent } = stage(machine, { id, capacity: 6 });
    const atRoot = id === 'R';
    if (!atRoot)
      send({ type: 'PARENT', from: 'R', link: 'RP', route: route('R', 3), attempt: snapshot().context.attempt });
    takeSent();
    const trail = atRoot ? [] : [{ node: 'R', tried: ['P'] }];
    const want = (from, link) => send({ type: 'WANT', from, link, feeds: 1, have: [] });
    const expectBelow = (...ids) => expect(snapshot().context.downlinks.map(({ node }) => node)).toEqual(ids);
    await path.test({
      events: {
        add: () => send({ type: 'ADD', walk: walk('C', 5, { trail }) }),
        addSmaller: () => send({ type: 'ADD', walk: walk('N', 4, { trail }) }),
        addLarger: () => send({ type: 'ADD', walk: walk('N', 6, { trail }) }),
        addAnother: () => send({ type: 'ADD', walk: walk('M', 6, { trail }) }),
        addThird: () => send({ type: 'ADD', walk: walk('Q', 6, { trail }) }),
        bounce: () => send({ type: 'ADD', walk: last('ADD', 'C').walk }),
        back: () =>
          send({ type: 'BACK', walk: walk('B', 5, { role: 'backup', trail, exclude: { parent: 'Q', branches: [] } }) }),
        promote: () =>
          send({ type: 'PROMOTE', seeker: walk('B', 5).seeker, replaces: last('BACKUP', 'B')?.link ?? '' }),
        childWants: () => want('C', last('PARENT', 'C').link),
        backedWants: () => want('B', last('BACKUP', 'B').link),
        strayWant: () => want('C', 'ended'),
        batch: () => send(atRoot ? { type: 'PUBLISH', feed: 0 } : { type: 'DATA', link: 'RP', feed: 0, n: 1 }),
        have: () => send({ type: 'HAVE', link: last('BACKUP', 'B').link, feed: 0, n: 1 }),
        slot: () => wait(SLOT),
        silence: () => wait(PATIENCE),
        childLeaves: () => send({ type: 'CUT', link: last('PARENT', 'C').link }),
        childDies: () => suspect('C'),
        newcomerDies: () => (suspect('N'), wait(1)),
        scare: () => {
          for (const type of ['SUSPECT', 'TRUST']) send({ type, node: 'C', incarnation: 1 });
          wait(DOUBT);
        },
      },
      states: {
        idle: () => expectSent(),
        disowned: () => expectSent('CUT>C'),
        offered: () => expectSent('PARENT>C'),
        queued: () => expectSent(),
        caughtUp: () => expectSent('DATA>C'),
        serving: () => (expectSent(), expectBelow('C')),
        relayed: () => expectSent('DATA>C'),
        declined: () => expectSent('NO_ROOM>B'),
        vacant: () => (expectSent('CUT>C'), expectBelow()),
        unshaken: () => (expectSent(), expectBelow('C')),
        passed: () => expectSent('ADD>C'),
        exhausted: () => expectSent(atRoot ? 'NO_ROOM>N' : 'ADD>R'),
        pushing: () => (expectSent('PARENT>N'), expect(last('PARENT', 'N').displaced.site.id).toBe('C')),
        holding: () => (expectSent(), expectBelow('C', 'N')),
        holdingTwo: () => (expectSent(), expectBelow('C', 'N')),
        pushed: () => (expectSent(), expectBelow('N')),
        undone: () => (expectSent('CUT>N'), expectBelow('C')),
        overdue: () => (expectSent('CUT>C'), expectBelow('N')),
        pushingNext: () => (expectSent('CUT>N', 'PARENT>M'), expectBelow('C', 'M')),
        offeredBackup: () => expectSent('BACKUP>B'),
        backing: () => expectSent(),
        promoted: () => (expectSent('CUT>B', 'PARENT>B'), expectBelow('B')),
        holdingBack: () => expectSent(),
        sentSlowly: () => expectSent('DATA>B'),
        told: () => expectSent(),
        skipped: () => expectSent(),
      },
    });
  });
});

describe('the root wakes waiting nodes as its model does', () => {
  test.each(
    pathsOf({
      initial: 'calm',
      states: {
        calm: { on: { wait: 'parked', change: 'changed' } },
        parked: { on: { change: 'woken' } },
        changed: { on: { wait: 'woken' } },
        woken: { on: { change: 'done' } },
        done: {},
      },
    }),
  )('$description', async (path) => {
    const { send, expectSent } = stage(root, { id: 'R', capacity: 5 });
    const silent = () => expectSent();
    await path.test({
      events: { wait: () => send({ type: 'WAIT', from: 'C', epoch: 0 }), change: () => send({ type: 'CHANGED' }) },
      states: { calm: silent, parked: silent, changed: silent, woken: () => expectSent('WAKE>C'), done: silent },
    });
  });
});

test.each([
  ['the parent passes it up', publishedRelay, 'P', 5, 'C', 'FIND_BACKUP>R'],
  ['a grandparent with room takes it', publishedRelay, 'P', 5, 'CQ', 'BACKUP>C'],
  ['a full grandparent passes it up', publishedRelay, 'P', 0, 'CQ', 'FIND_BACKUP>R'],
  ['read harshly, a cycle ends it', publishedRelay.provide(HARSH_READING), 'P', 0, 'CR', 'NO_ROOM>C'],
  ['a root with room takes it', publishedRoot, 'R', 5, 'CQ', 'BACKUP>C'],
  ['a full root without other branches ends it', publishedRoot, 'R', 0, 'CQ', 'NO_ROOM>C'],
])('find-new-backup-parent: %s', (_, machine, id, capacity, visited, expected) => {
  const { send, snapshot, takeSent, expectSent } = stage(machine, { id, capacity });
  send({ type: 'PARENT', from: 'R', link: 'RP', route: route('R', 3), attempt: snapshot().context.attempt });
  takeSent();
  const trail = visited.split('').map((node) => ({ node, tried: [] }));
  send({ type: 'FIND_BACKUP', walk: walk('C', 5, { role: 'backup', trail }) });
  expectSent(expected);
});

describe('join-and-back at the published root', () => {
  /** The root, with children of capacity 5. */
  function withChildren(capacity: number, children: string, machine = publishedRoot) {
    const node = stage(machine, { id: 'R', capacity });
    for (const id of children) {
      node.send({ type: 'JOIN', walk: walk(id, 5) });
      node.expectSent(`PARENT>${id}`);
      node.send({ type: 'WANT', from: id, link: node.last('PARENT', id).link, feeds: 1, have: [] });
    }
    return node;
  }

  test.each([
    ['it backs a newcomer that its child gets', 6, 'B', 'N', ['ADD>B', 'BACKUP>N']],
    ['without room or a second child it denies a backup', 5, 'B', 'N', ['ADD>B', 'NO_ROOM>N']],
    ['it does not hand a walk to its own seeker', 5, 'B', 'B', ['NO_ROOM>B', 'NO_ROOM>B']],
  ])('%s', (_, capacity, children, seeker, expected) => {
    const { send, expectSent } = withChildren(capacity, children);
    send({ type: 'JOIN', walk: walk(seeker, 5) });
    expectSent(...expected);
  });

  test('the two walks go to different children', () => {
    const { send, takeSent } = withChildren(10, 'BC');
    send({ type: 'JOIN', walk: walk('N', 5) });
    const sent = takeSent();
    expect([sent.map(({ type }) => type), sent.map(({ to }) => to).toSorted()]).toEqual([
      ['ADD', 'BACK'],
      ['B', 'C'],
    ]);
  });

  test('a second push waits for the end of the first', () => {
    const { send, wait, suspect, expectSent } = withChildren(5, 'B');
    for (const id of 'NM') send({ type: 'JOIN', walk: walk(id, 6) });
    expectSent('PARENT>N');
    suspect('N');
    wait(1);
    expectSent('PARENT>M');
  });

  test('read harshly, it hands a walk to its own seeker', () => {
    const { send, expectSent } = withChildren(5, 'B', publishedRoot.provide(HARSH_READING));
    send({ type: 'JOIN', walk: walk('B', 5) });
    expectSent('ADD>B', 'NO_ROOM>B');
  });
});

test('a relay that returns as new, below a parent whose path still names it, may insist on a place', () => {
  const { send, snapshot, events, takeSent, expectIn } = seeker(relay);
  send({ type: 'PARENT', from: 'P', link: 'PC', route: route('RCP'), attempt: snapshot().context.attempt });
  events.parentDies();
  takeSent();
  events.noParent();
  expectIn('unplaced.insisting', 'JOIN>R');
});

test('the root gives a backed child’s room to a relay that insists', () => {
  const { send, last, expectSent } = stage(root, { id: 'R', capacity: 5 });
  send({ type: 'BACK', walk: walk('B', 5, { role: 'backup', exclude: { parent: 'Q', branches: [] } }) });
  expectSent('BACKUP>B');
  send({ type: 'WANT', from: 'B', link: last('BACKUP', 'B').link, feeds: 1, have: [] });
  send({ type: 'JOIN', walk: walk('N', 5, { insists: true }) });
  expectSent('PARENT>N', 'CUT>B');
});

test('a relay takes a relay that insists, too', () => {
  const { send, events, takeSent, expectSent } = seeker(relay);
  events.parent();
  takeSent();
  send({ type: 'ADD', walk: walk('N', 5, { insists: true, trail: ['R', 'P'] }) });
  expectSent('PARENT>N');
});

test.each([
  ['kindly', 'first', publishedRelay, ['CUT>P', 'JOIN>R']],
  ['kindly', 'second', publishedRelay, ['CUT>P', 'JOIN>R']],
  ['as in D7a', 'first', publishedRelay.provide(harshReading(['D7a'])), ['ADOPT>M', 'WANT>P']],
])('read %s, a relay without room answers a push that comes %s', (_, order, machine, expected) => {
  const { send, snapshot, takeSent, expectSent } = stage(machine, { id: 'C', capacity: 4 });
  const { attempt } = snapshot().context;
  if (order === 'second') send({ type: 'NO_ROOM', role: 'backup', attempt, epoch: 0 });
  takeSent();
  const displaced = { site: { id: 'M', capacity: 2, since: 0 }, feeds: 1, link: 'PM' };
  send({ type: 'PARENT', from: 'P', link: 'PC', route: route('RP', 3), attempt, displaced });
  expectSent(...expected);
});

test('the models and the generated schedules exercise every state and transition', async () => {
  vi.useRealTimers();
  const missed = await unexercised(
    [overlay, { runs: 40, params: { alpha: 0 } }],
    [judgedBy('P2', publishedOverlay), { runs: 20 }],
  );
  expect(missed).toEqual([]);
});
