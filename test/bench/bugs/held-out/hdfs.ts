// HDFS keeps one group of nine erasure-coded blocks on eleven datanodes. Any six of the blocks give back the file, so
// it should outlive three disks. A datanode that crashes comes back with a new disk.
// The namenode has missing blocks rebuilt, and surplus copies deleted. It remembers which copies it has condemned.

import { broadcast, defineScenario, reachable, reply, safety, sendToNode } from 'statequake';
import { assign, enqueueActions, setup } from 'xstate';
import { planter } from '../bug.ts';
import { byId, FAULTS, HORIZON, including, keepContext, without } from '../kit.ts';

const DATANODES = ['d1', 'd2', 'd3', 'd4', 'd5', 'd6', 'd7', 'd8', 'd9', 'd10', 'd11'] as const;
const BLOCKS = [1, 2, 3, 4, 5, 6, 7, 8, 9];
const NEEDED = 6;
const HEARTBEAT = 200;
const DEAD_AFTER = 300;

/** As in the report's test, there are ten racks, and one of them has two datanodes. */
const rackOf = (id: string) => (id === 'd10' ? 'd9' : id);

/** No two copies have the same serial. */
type Copy = { block: number; serial: number };
type Report = { type: 'REPORT'; from: string; copy?: Copy };
type Rebuild = { type: 'REBUILD'; copy: Copy; sources: readonly string[] };
type Delete = { type: 'DELETE'; serial: number };
type Read = { type: 'READ'; from: string };
type Data = { type: 'DATA'; block: number };
type Disk = { id: string; copy?: Copy };

const datanode = setup({
  types: {
    context: {} as Disk & { order?: Copy; fetched: readonly number[] },
    input: {} as Disk,
    events: {} as Rebuild | Delete | Read | Data,
  },
  guards: {
    hasCopy: ({ context }) => context.copy !== undefined,
    namesThisCopy: ({ context, event }) => (event as Delete).serial === context.copy?.serial,
    canDecode: ({ context }) => context.fetched.length >= NEEDED,
  },
  actions: {
    report: sendToNode('namenode', ({ context }) => ({ type: 'REPORT', from: context.id, copy: context.copy })),
    fetch: enqueueActions((args) => {
      const { copy, sources } = args.event as Rebuild;
      args.enqueue.assign({ order: copy, fetched: [] });
      args.enqueue(broadcast(sources, { type: 'READ', from: args.context.id }));
    }),
    serve: reply(({ context }) => ({ type: 'DATA', block: context.copy!.block })),
    collect: assign({ fetched: ({ context, event }) => including(context.fetched, (event as Data).block) }),
    store: assign({ copy: ({ context }) => context.order }),
    erase: assign({ copy: undefined }),
  },
  delays: { heartbeat: HEARTBEAT, stagger: () => 1 + Math.floor(Math.random() * HEARTBEAT) },
}).createMachine({
  id: 'datanode',
  context: ({ input }) => ({ ...input, fetched: [] }),
  type: 'parallel',
  states: {
    heartbeats: {
      initial: 'starting',
      states: {
        starting: { after: { stagger: 'beating' } },
        beating: { entry: 'report', after: { heartbeat: { target: 'beating', reenter: true } } },
      },
    },
    disk: {
      initial: 'empty',
      states: {
        empty: { always: { guard: 'hasCopy', target: 'storing' }, on: { REBUILD: 'decoding' } },
        decoding: {
          entry: 'fetch',
          after: { 80: 'empty' },
          always: { guard: 'canDecode', target: 'storing', actions: ['store', 'report'] },
          on: { DATA: { actions: 'collect' } },
        },
        storing: {
          on: {
            READ: { actions: 'serve' },
            DELETE: { guard: 'namesThisCopy', target: 'empty', actions: ['erase', 'report'] },
          },
        },
      },
    },
  },
});

type Journal = { serial: number; condemned: readonly number[] };
type Heard = { from: string; at: number; copy?: Copy };
type Holder = Required<Heard>;
type Context = Journal & { heard: Readonly<Record<string, Heard>> };

const live = ({ heard }: Context) => Object.values(heard).filter(({ at }) => Date.now() - at < DEAD_AFTER);
const spares = (context: Context) => live(context).filter(({ copy }) => !copy);
const holders = (context: Context) =>
  live(context).filter((node): node is Holder => !!node.copy && !context.condemned.includes(node.copy.serial));
const holdersOf = (all: readonly Holder[], block: number) => all.filter(({ copy }) => copy.block === block);
const rackMates = (all: readonly Holder[], node: Holder) =>
  all.filter((other) => other !== node && rackOf(other.from) === rackOf(node.from));

function blocksWith(context: Context, isCount: (copies: number) => boolean): number[] {
  const all = holders(context);
  return BLOCKS.filter((block) => isCount(holdersOf(all, block).length));
}

const missing = (context: Context) => blocksWith(context, (copies) => copies === 0);
const repeated = (context: Context) => blocksWith(context, (copies) => copies > 1);

/**
 * Condemns all copies of a block but one: first those that share a rack, then those heard from longest ago.
 * `regroup` gives the candidates that are left after each choice.
 */
function trimming(regroup: (candidates: readonly Holder[], leftInRack: readonly Holder[]) => readonly Holder[]) {
  return ({ context }: { context: Context }) => {
    let kept: readonly Holder[] = holders(context);
    let candidates: readonly Holder[] = holdersOf(kept, repeated(context)[0]);
    const condemned = [...context.condemned];
    for (let surplus = candidates.length - 1; surplus > 0; surplus--) {
      const crowded = candidates.filter((node) => rackMates(kept, node).length > 0);
      const [chosen] = (crowded.length > 0 ? crowded : candidates).toSorted((a, b) => a.at - b.at);
      condemned.push(chosen.copy.serial);
      kept = without(kept, chosen);
      candidates = regroup(without(candidates, chosen), rackMates(kept, chosen));
    }
    return { condemned };
  };
}

const namenode = setup({
  types: { context: {} as Context, input: {} as Journal, events: {} as Report },
  guards: {
    isCondemned: ({ context, event }) => !!event.copy && context.condemned.includes(event.copy.serial),
    isOrderedCopy: ({ context, event }) => event.copy?.serial === context.serial,
    hasSurplus: ({ context }) => repeated(context).length > 0,
    canRebuild: ({ context }) => {
      const lost = missing(context).length;
      return lost > 0 && BLOCKS.length - lost >= NEEDED && spares(context).length > 0;
    },
  },
  actions: {
    note: assign({
      heard: ({ context, event: { from, copy } }) => ({ ...context.heard, [from]: { from, copy, at: Date.now() } }),
    }),
    orderDelete: reply(({ event }) => ({ type: 'DELETE', serial: event.copy!.serial })),
    orderRebuild: enqueueActions((args) => {
      const { context } = args;
      const targets = spares(context);
      const copy = { block: missing(context)[0], serial: context.serial + 1 };
      const sources = holders(context).map(({ from }) => from);
      args.enqueue.assign({ serial: copy.serial });
      args.enqueue(
        sendToNode(targets[Math.floor(Math.random() * targets.length)].from, { type: 'REBUILD', copy, sources }),
      );
    }),
    trim: assign(trimming((candidates) => candidates)),
  },
  delays: { everyoneHasReported: DEAD_AFTER },
}).createMachine({
  id: 'namenode',
  context: ({ input }) => ({ ...input, heard: {} }),
  initial: 'safeMode',
  on: { REPORT: [{ guard: 'isCondemned', actions: ['note', 'orderDelete'] }, { actions: 'note' }] },
  states: {
    safeMode: { after: { everyoneHasReported: 'watching' } },
    watching: {
      after: {
        50: [
          { guard: 'canRebuild', target: 'rebuilding' },
          { guard: 'hasSurplus', target: 'watching', reenter: true, actions: 'trim' },
          { target: 'watching', reenter: true },
        ],
      },
    },
    rebuilding: {
      entry: 'orderRebuild',
      after: { 100: 'watching' },
      on: { REPORT: { guard: 'isOrderedCopy', target: 'watching', actions: 'note' } },
    },
  },
});

const plant = planter('hdfs', (name, parts: Partial<{ namenode: typeof namenode }>) =>
  defineScenario({
    name,
    nodes: {
      namenode: {
        machine: parts.namenode ?? namenode,
        input: { serial: BLOCKS.length, condemned: [] },
        restart: keepContext<Journal>,
      },
      ...byId(DATANODES, (id, index) => ({
        machine: datanode,
        input: { id, copy: index < BLOCKS.length ? { block: BLOCKS[index], serial: index + 1 } : undefined },
        restart: () => ({ id }),
      })),
    },
    faults: FAULTS,
    horizon: HORIZON,
    properties: [
      safety('the file can be decoded', ({ nodes }) => {
        const stored = DATANODES.flatMap((id) => (nodes[id].up && nodes[id].context.copy?.block) || []);
        return new Set(stored).size >= NEEDED;
      }),
      reachable('a surplus copy is condemned', ({ nodes }) => nodes.namenode.context.condemned.length > 0),
    ],
  }),
);

const careless = namenode.provide({
  actions: { trim: assign(trimming((candidates, leftInRack) => leftInRack.reduce(including, candidates))) },
});

export const hdfsBugs = [
  // HDFS-16420, "Avoid deleting unique data blocks when deleting redundancy striped blocks", read in apache/hadoop pull
  // request 3880. Of three copies of a block, one shares a rack. Once that is chosen, its neighbour becomes a
  // candidate, whatever block it holds. Until that block is rebuilt, three lost disks lose the file.
  plant('hdfs-16420', { namenode: careless }, 20, [
    { kind: 'partition', nodes: ['d1', 'd10'], others: ['namenode'], oneWay: 'out', at: 400, for: 500 },
    { kind: 'crash', node: 'd2', at: 925, downFor: 10 },
    { kind: 'crash', node: 'd3', at: 925, downFor: 10 },
    { kind: 'crash', node: 'd4', at: 925, downFor: 10 },
  ]),
];
