import type { MessageView, NodeView, World } from '../../harness/index.ts';
import type { consumer, replica, source } from '../../machines/staleness/index.ts';

export type SourceId = `s${number}`;
export type ReplicaId = `r${number}`;
export type Cluster = { consumer: typeof consumer; [id: SourceId]: typeof source; [id: ReplicaId]: typeof replica };

export const isSource = (id: string): id is SourceId => id[0] === 's';
export const isReplica = (id: string): id is ReplicaId => id[0] === 'r';

export function sourceOf({ nodes }: World<Cluster>, id: string): NodeView<typeof source> {
  return nodes[id as SourceId];
}

/** The event of the step just taken, if it is a message of this type. */
export function delivered<Event extends MessageView['event']>(
  { step }: World<Cluster>,
  type: Event['type'],
): Event | undefined {
  return step?.event.type === type ? (step.event as Event) : undefined;
}
