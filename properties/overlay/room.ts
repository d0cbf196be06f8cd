// The thesis assumes that there is room for every link (Lemma A.5), so its relays do not wait for room to appear. A
// published relay is therefore owed only the room that has been there ever since it last asked.

import { observer } from '../../harness/index.ts';
import type { NodeEvent } from '../../machines/overlay/index.ts';
import type { Owes } from './audit.ts';
import { type Cluster, ROOT, type W } from './cluster.ts';
import { isDataStep } from './rest.ts';
import { reservedBy } from './topology.ts';

interface Request {
  readonly at: number;
  /** The least that each node has had free since then, if a walk could reach it then. */
  readonly room: Map<string, number>;
}

/** The latest request of each relay that lacks a link. */
export const requests = observer<Map<string, Request>, Cluster>(
  () => new Map(),
  (all, w) => {
    const { step, nodes, now } = w;
    if (!step || isDataStep(step)) return;
    const freeAt = (id: string): number => nodes[id].context.site.capacity - reservedBy(nodes[id].context);
    const free = freeAt(step.node);
    for (const { room } of all.values()) if (free < (room.get(step.node) ?? 0)) room.set(step.node, free);
    if (nodes[step.node].matches('place.placed.protected')) all.delete(step.node);
    const sent = step.sent.map(({ event }) => event as NodeEvent);
    if (!sent.some((event) => 'walk' in event && event.walk.seeker.site.id === step.node)) return;
    const reached = new Set([ROOT]);
    for (const id of reached) {
      for (const { node, role, open } of nodes[id].context.downlinks)
        if (role === 'parent' && open && nodes[node].up) reached.add(node);
    }
    all.set(step.node, { at: now, room: new Map([...reached, step.node].map((id) => [id, freeAt(id)])) });
  },
);

/** Whether a node has had some room ever since a relay asked, with no crash in between. */
export function roomSinceAsking(w: W): Owes {
  return (seeker, place, room) => {
    const request = w.read(requests).get(seeker.id);
    // §VI.C.4.b: a relay's neighbour does not become its backup.
    if (!request || place.backups.includes(seeker.id) || w.faults.some(({ at }) => at > request.at)) return false;
    return (request.room.get(place.id) ?? -Infinity) >= room;
  };
}
