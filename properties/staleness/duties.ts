import { observer, type World } from '../../harness/index.ts';
import { versionOf } from '../../machines/staleness/index.ts';
import { type Cluster, isEvent, isReplica, type ReplicaId, sourceOf } from './cluster.ts';
import { staleSince } from './history.ts';

export interface ReplicaDuties {
  /** Its versions before and after its latest step. */
  before: Readonly<Partial<Record<string, number>>>;
  after: ReplicaDuties['before'];
  /** By serial: the version that the source had when the pull was sent. */
  readonly pulled: Map<number, number>;
  /** It has to get every update made up to this time. Once it has, its next step moves the mark to the present. */
  mark: number;
  reachedMark: boolean;
}

interface Duties {
  readonly replicas: Map<ReplicaId, ReplicaDuties>;
  /** The freshest version at any replica when the consumer's latest read began. */
  readFloor: number;
}

function updateReplica({ replicas }: Duties, world: World<Cluster>, id: ReplicaId): void {
  let own = replicas.get(id);
  if (!own) replicas.set(id, (own = { before: {}, after: {}, pulled: new Map(), mark: 0, reachedMark: true }));
  own.before = own.after;
  own.after = world.nodes[id].context.versions;
  if (own.reachedMark) own.mark = world.now;
  own.reachedMark = staleSince(world, id) > own.mark;
  for (const { to, event } of world.step!.sent) {
    if (isEvent(event, 'PULL')) own.pulled.set(event.serial, sourceOf(world, to).context.version);
  }
}

/** What each replica and the consumer owe, judged from outside. List it after `history`. */
export const duties = observer<Duties, Cluster>(
  () => ({ replicas: new Map(), readFloor: 0 }),
  (state, world) => {
    const { step, nodes } = world;
    if (step && isReplica(step.node)) updateReplica(state, world, step.node);
    else if (step?.node === 'consumer' && step.kind === 'timer' && nodes.consumer.matches('reading')) {
      const { config, source } = nodes.consumer.context;
      state.readFloor = Math.max(...config.replicas.map((id) => versionOf(nodes[id as ReplicaId].context, source)));
    }
  },
);
