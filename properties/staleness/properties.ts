import { progress, type Property, reachable, safety, termination, tolerance, type World } from '../../harness/index.ts';
import { versionOf } from '../../machines/staleness/index.ts';
import { type Cluster, isEvent, isSource, type ReplicaId, type SourceId, sourceOf } from './cluster.ts';
import { duties, type ReplicaDuties } from './duties.ts';
import { history, historyOf, staleSince } from './history.ts';

interface Setting {
  readonly sources: readonly SourceId[];
  readonly replicas: readonly ReplicaId[];
  /** The longest time from any moment to the end of a pull that starts after it, while there is no fault. */
  readonly refreshWithin: number;
  /** The longest that a read may take. */
  readonly readWithin: number;
}

type Now = World<Cluster>;

const dutiesOf = (world: Now, id: ReplicaId): ReplicaDuties => world.read(duties).replicas.get(id)!;
const copyAt = (world: Now, id: ReplicaId, source: string): number => versionOf(world.nodes[id].context, source);
const lastFaultEnd = ({ faults }: Now): number => faults.reduce((last, { endedAt = 0 }) => Math.max(last, endedAt), 0);

function sourceRunAheadOf(world: Now, id: ReplicaId): string | undefined {
  const { before, after } = dutiesOf(world, id);
  if (before === after) return undefined;
  return Object.keys(after).find((source) => after[source]! > sourceOf(world, source).context.version);
}

function regression(world: Now, id: SourceId | ReplicaId): string | undefined {
  if (isSource(id)) {
    const [had, has] = [historyOf(world.read(history), id).madeAt.length, sourceOf(world, id).context.version];
    return has < had ? `it had version ${had} and now has ${has}` : undefined;
  }
  const { before, after } = dutiesOf(world, id);
  const source = before === after ? undefined : Object.keys(before).find((key) => (after[key] ?? 0) < before[key]!);
  return source && `it had version ${before[source]} of ${source} and now has ${after[source] ?? 0}`;
}

function shortDownload(world: Now, id: ReplicaId): string | undefined {
  const snapshot = world.step?.event;
  if (!isEvent(snapshot, 'SNAPSHOT')) return undefined;
  const [owed, has] = [dutiesOf(world, id).pulled.get(snapshot.serial) ?? 0, copyAt(world, id, snapshot.source)];
  return has < owed ? `${snapshot.source} had version ${owed} at the pull, and the copy is version ${has}` : undefined;
}

function wrongRead(world: Now): string | undefined {
  const { consumer } = world.nodes;
  if (!consumer.matches('between.served')) return undefined;
  const { source, version } = consumer.context;
  const [least, most] = [world.read(duties).readFloor, sourceOf(world, source).context.version];
  if (version >= least && version <= most) return undefined;
  return `it read version ${version} of ${source}, which has ${most}; a replica had ${least} when the read began`;
}

function lag(world: Now, id: ReplicaId): string {
  return `${id} lacks an update made at ${staleSince(world, id).toFixed(1)} ms`;
}

export function stalenessProperties({ sources, replicas, refreshWithin, readWithin }: Setting): Property<Cluster>[] {
  const isBehind = (world: Now, id: ReplicaId): boolean => world.nodes[id].up && staleSince(world, id) < Infinity;
  return [
    safety('S1 no replica is ahead of its source', (world, id) => !world.step || !sourceRunAheadOf(world, id), {
      each: replicas,
      explain: (world, id) => `it holds a version that ${sourceRunAheadOf(world, id)} has not made`,
    }),
    safety('S2 versions never go back', (world, id) => !world.step || !regression(world, id), {
      each: [...sources, ...replicas],
      explain: (world, id) => regression(world, id)!,
    }),
    safety('S3 a download brings every update made before its pull', (world, id) => !shortDownload(world, id), {
      each: replicas,
      explain: (world, id) => shortDownload(world, id)!,
    }),
    safety('S4 a read that all replicas answer gets the freshest copy', (world) => !world.step || !wrongRead(world), {
      each: ['consumer'],
      explain: (world) => wrongRead(world)!,
    }),
    tolerance('R1 one round of pulls repairs what faults left behind', {
      each: replicas,
      recovers: (world, id) => !world.nodes[id].up || staleSince(world, id) > lastFaultEnd(world),
      within: refreshWithin,
      explain: lag,
    }),
    progress('P1 each update reaches every replica by its next pull', {
      each: replicas,
      eventually: (world, id) => !world.nodes[id].up || dutiesOf(world, id).reachedMark,
      within: refreshWithin,
      explain: lag,
    }),
    progress('P2 every read ends', {
      each: ['consumer'],
      when: ({ nodes }) => nodes.consumer.matches('reading'),
      eventually: ({ nodes }) => !nodes.consumer.up || !nodes.consumer.matches('reading'),
      within: readWithin,
    }),
    termination('C1 once updates stop, the replicas converge', {
      done: (world) =>
        sources.every((id) => sourceOf(world, id).matches('settled')) && !replicas.some((id) => isBehind(world, id)),
      explain: (world) => {
        const behind = replicas.find((id) => isBehind(world, id));
        return behind ? lag(world, behind) : 'a source is still changing';
      },
    }),
    reachable(
      'a snapshot arrives after a newer one',
      (world, id) => {
        const snapshot = world.step?.event;
        return isEvent(snapshot, 'SNAPSHOT') && snapshot.version < copyAt(world, id, snapshot.source);
      },
      { each: replicas },
    ),
    reachable(
      'a read gets an updated copy',
      ({ nodes: { consumer } }) => consumer.matches('between.served') && consumer.context.version > 0,
      { each: ['consumer'] },
    ),
  ];
}
