import { check, defineScenario, run, script, termination } from 'statequake';
import { describe, expect, test } from 'vitest';
import { PATIENCE } from '../../../properties/overlay/cluster.ts';
import { deliveries, missingBatch } from '../../../properties/overlay/deliveries.ts';
import { overlay, overlayWith, publishedOverlay } from '../../../properties/overlay/scenario.ts';
import { describe as shapeOf, topologyOf } from '../../../properties/overlay/topology.ts';
import { judgedBy } from '../../support/judged-by.ts';

const CALM = {
  queue: 2,
  stagger: 2000,
  policy: 'baseline',
  backups: 1,
  detector: 'perfect',
  alpha: 0,
  map: 1,
  returns: ['new'],
};
const shape = (world) => shapeOf(topologyOf(world));

test('overlay holds under crashes, delays and false suspicions', async () => {
  const { verdict, faults, report } = await check(overlay, { runs: 100, seed: 7 });
  expect(verdict, report).toBe('holds');
  expect(Object.keys(faults).toSorted()).toEqual(['crash', 'delay', 'suspect']);
});

test('overlay holds with 100 relays and overlapping crashes', async () => {
  const params = { relays: 100, capacities: [10, 15, 5], stagger: 50, backups: 2 };
  const faults = 'BEH'.split('').map((node, index) => ({ kind: 'crash' as const, node, at: 3000 + 100 * index }));
  const { verdict, story, skipped } = await run(overlay, { params, faults });
  expect([verdict, skipped], story).toEqual(['holds', []]);
});

test('a large overlay is judged each time it comes to rest, and not only the last time', async () => {
  // The mutant refuses a relay although another has room. Later joins give that relay a place.
  const params = { ...CALM, relays: 31, capacities: [10, 15, 5], headroom: 0, mutant: 'never-backtrack' };
  expect((await run(overlay, { params })).violation?.property).toMatch(/^P3 /);
});

test('overlay:published is violated, in a setting where the sound protocol holds', async () => {
  const { violation, report } = await check(publishedOverlay, { shrink: false });
  expect(report).toContain('Class: defect.');
  const { defect: _, reading: __, harsh: ___, ...params } = violation!.schedule.params;
  expect((await run(overlay, { params })).verdict).toBe('holds');
});

test('a published push does not interrupt the displaced child', async () => {
  const { verdict, report } = await check(judgedBy('P2', publishedOverlay), { runs: 100, params: { defect: 'any' } });
  expect(verdict, report).toBe('holds');
});

test.each(['D1', 'D2', 'D7b', 'D8'])('read kindly, the search for %s finds nothing', async (defect) => {
  const { verdict, report } = await check(publishedOverlay, { runs: 100, params: { defect, reading: 'kind' } });
  expect(verdict, report).toBe('holds');
});

test('with the default parameters, an outage can outlast the queue and lose a batch', async () => {
  const lossless = defineScenario({
    name: 'lossless',
    params: overlay.params,
    build(params) {
      const system = overlay.build(params);
      // T1 without its exception, judged once all is over.
      const hasAll = (w) =>
        Object.entries(system.nodes).every(
          ([id, { input }]) =>
            !w.nodes[id].up || !w.nodes[id].context.uplinks.length || !missingBatch(w, input, params.queue, 0),
        );
      return { ...system, properties: [termination('no batch is lost', { done: hasAll })] };
    },
  });
  const { violation } = await check(lossless, { params: { relays: 4 }, shrink: false });
  expect(violation?.schedule.params.queue).toBe(1);
  expect((await run(overlay, violation!.schedule)).verdict).toBe('holds');
});

test.each([
  ['after a fault', 150, 1000, undefined],
  ['before any fault', 250, 1000, 'A never received batch 1 of feed 0'],
  ['when all is quiet', 150, 200, 'A never received batch 1 of feed 0'],
])('T1 on a missing batch that left the queue %s', (_, at, quietAt, expected) => {
  const accounts = new Map([['A', { arrivals: [[undefined, 210]], placedAfter: [0] }]]);
  const world = { read: () => ({ published: [[100, 200]], accounts }), faults: [{ at }] };
  expect(missingBatch(world as never, { id: 'A', wants: 1 }, 1, quietAt)).toBe(expected);
});

describe('each property can fail', () => {
  const tight = { relays: 8, capacities: [5, 10, 5, 6, 10], headroom: 0, policy: 'arbitrary', backups: 1 };
  test.each([
    ['S3', 'promote-any-backup', tight],
    ['S4', 'push-without-room', tight],
    ['S5', 'keep-stale-backups', tight],
    ['S6', 'keep-stale-backups', tight],
    ['S7', 'keep-unwanted-offers', { relays: 4 }],
    ['S8', 'deliver-oldest', { relays: 2, queue: 2 }],
    ['S8', 'deliver-twice', { relays: 4 }],
    ['P1', 'never-retry', { relays: 4 }],
    ['P2', 'cut-before-fed', { relays: 4 }],
    ['P3', 'never-backtrack', tight],
    ['P4', 'never-wake', { relays: 5 }],
    ['T1', 'never-catch-up', { relays: 3 }],
    ['T2', 'never-retry', { relays: 4 }],
    ['T3', 'never-insist', tight],
    ['E2', 'never-retry', { relays: 4 }],
  ])('%s, to the mutant %s', async (label, mutant, params) => {
    const { violation } = await check(judgedBy(label, overlay), {
      params: { ...params, mutant },
      runs: 20_000,
      shrink: false,
    });
    expect(violation?.property).toMatch(new RegExp(`^${label} `));
  });

  test('E1, when a node that has no backup is woken for ever', async () => {
    const params = { ...CALM, relays: 2, capacities: [5], headroom: 0, mutant: 'wake-at-once' };
    const slowLinks = defineScenario({
      ...overlay.build({ ...overlay.params, ...params }),
      name: 'E1',
      network: { latency: 5000 },
    });
    expect((await run(slowLinks)).violation?.property).toMatch(/^E1/);
  });
});

describe('a heuristic of your own', () => {
  test.each([
    ['the deepest', ({ depth }) => depth],
    ['none at all', () => -Infinity],
    ['all alike', () => Infinity],
  ])('that prefers %s cannot break a property', async (_, heuristic) => {
    const { verdict, report } = await check(overlayWith(heuristic), { runs: 25, params: { relays: 7 } });
    expect(verdict, report).toBe('holds');
  });

  test('decides the tree', async () => {
    const { policy: _, ...params } = { ...CALM, relays: 3, capacities: [15], headroom: 0 };
    const shapeBy = async (heuristic) => shape((await run(overlayWith(heuristic), { params })).world);
    expect(await shapeBy(({ depth }) => -depth)).toBe('root15 A15(root) B15(root) C15(root)');
    expect(await shapeBy(({ depth, newcomer }) => (newcomer.seeks === 'parent' ? depth : -depth))).toBe(
      'root15 A15(root) B15(A,root) C15(B,root)',
    );
  });

  test('that returns no number is a mistake, and no violation', async () => {
    await expect(run(overlayWith(() => undefined as never))).rejects.toThrow(
      'must return a number, but gave undefined',
    );
  });
});

test('the input of every node is plain data', () => {
  const { nodes } = overlay.build({ ...overlay.params, ...CALM, relays: 3, capacities: [5], headroom: 0 });
  for (const { input } of Object.values(nodes)) expect(JSON.parse(JSON.stringify(input))).toEqual(input);
});

describe('scripted runs', () => {
  // The root has room for two children and no backup, so C goes below one of A and B and is backed by the other.
  const params = { ...CALM, relays: 3, capacities: [10], headroom: 0 };
  const parentOf = (world, id) => topologyOf(world).get(id).parent;

  test('data reaches an orphan through its backup, with all repair held up', async () => {
    const { verdict } = await script(
      overlay,
      async (s) => {
        await s.runFor(10_000);
        const { backups, parent } = topologyOf(s.world).get('C');
        const feed = Math.log2(s.world.nodes.C.context.carried & -s.world.nodes.C.context.carried);
        const received = () => s.world.read(deliveries).accounts.get('C').arrivals[feed].length;
        const before = received();
        s.hold({ type: 'PROMOTE' });
        s.kill(parent);
        s.send('root', { type: 'PUBLISH', feed });
        await s.runFor(5000);
        expect([parentOf(s.world, 'C'), received()]).toEqual([undefined, before + 1]);
        s.releaseAll();
        await s.runFor(5000);
        expect(parentOf(s.world, 'C')).toBe(backups[0]);
      },
      { params },
    );
    expect(verdict).toBe('holds');
  });

  test.each([
    ['maintained', 'PROMOTE', 4001],
    ['new', 'JOIN', 11_000],
  ])('a relay that returns as %s first sends %s', async (way, request, since) => {
    const faults = [{ kind: 'crash' as const, node: 'C', at: 10_000, downFor: 1000 }];
    const { trace, world, verdict } = await run(
      overlay,
      { params: { ...params, returns: [way] }, faults },
      { trace: true },
    );
    const first = trace.messages.find(({ from, arrivesAt }) => from === 'C' && arrivesAt > 11_000);
    expect([verdict, first.event.type, world.nodes.C.context.site.since]).toEqual(['holds', request, since]);
  });

  test('a relay that returns from maintenance has its old parent again', async () => {
    const schedule = { params: { ...params, returns: ['maintained'] } };
    const before = await run(overlay, schedule);
    const after = await run(overlay, {
      ...schedule,
      faults: [{ kind: 'crash', node: 'C', at: 10_000, downFor: 1000 }],
    });
    expect(shape(after.world)).toBe(shape(before.world));
  });

  test('a refused relay is placed once a crash makes room', async () => {
    const leaves = { params: { ...CALM, relays: 2, capacities: [0], headroom: 0 } };
    expect(shape((await run(overlay, leaves)).world)).toBe('root5 A0(root) B0(none)');
    const { world } = await run(overlay, { ...leaves, faults: [{ kind: 'crash', node: 'A', at: PATIENCE }] });
    expect(shape(world)).toBe('root5 B0(root)');
  });

  test('with two backups, a relay has three suppliers in different branches', async () => {
    const { world } = await run(overlay, { params: { ...CALM, relays: 4, capacities: [15], headroom: 0, backups: 2 } });
    const { parent, backups } = topologyOf(world).get('D');
    expect(new Set([parent, ...backups])).toEqual(new Set(['A', 'B', 'C']));
  });
});

test.each([
  [{ headroom: -1 }, 'no relay may exceed the root'],
  [{ capacities: [] }, '"capacities.length"'],
  [{ policy: 'metric' }, 'Did you mean "metrics"?'],
  [{ weights: { rt: 2 } }, 'Did you mean "rtt"?'],
  [{ backups: 0 }, '"backups" must be a whole number of at least 1'],
  [{ rtt: 'absent.tsv' }, 'there is no such file'],
])('the parameters %j are refused', async (params, message) => {
  await expect(run(overlay, { params })).rejects.toThrow(message);
});

test('an unknown reading is refused', async () => {
  await expect(run(publishedOverlay, { params: { harsh: ['D7'] } })).rejects.toThrow('"harsh": "D7"');
  await expect(run(publishedOverlay, { params: { reading: 'hash' } })).rejects.toThrow('Did you mean "harsh"?');
});
