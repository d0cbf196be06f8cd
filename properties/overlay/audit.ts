// What can be wrong with an overlay at rest. Each function returns the first flaw that it finds, in words.

import { COST, type Site } from '../../machines/overlay/index.ts';
import type { W } from './cluster.ts';
import { disjointRoutes, findCycle, type Suppliers } from './routes.ts';
import { type Place, primaryPath, type Topology } from './topology.ts';

type Flaw = string | undefined;

function firstFlaw(topology: Topology, test: (place: Place) => Flaw | false): Flaw {
  for (const place of topology.values()) {
    const flaw = test(place);
    if (flaw) return flaw;
  }
  return undefined;
}

function suppliersOf(topology: Topology): Suppliers {
  const suppliers = new Map<string, readonly string[]>();
  for (const { id, parent, backups } of topology.values()) suppliers.set(id, parent ? [parent, ...backups] : backups);
  return suppliers;
}

function rootOf(topology: Topology): Place {
  return [...topology.values()].find(({ report }) => report === 'root')!;
}

export function looseEnd(topology: Topology, { nodes }: W): Flaw {
  return firstFlaw(topology, ({ id, report }) => {
    const { uplinks, downlinks } = nodes[id].context;
    const loose =
      uplinks.find(
        ({ node, link }) => !nodes[node].up || !nodes[node].context.downlinks.some((l) => l.link === link),
      ) ??
      downlinks.find(({ node, link }) => !nodes[node].up || !nodes[node].context.uplinks.some((l) => l.link === link));
    if (loose) return `${id} keeps a link with ${loose.node}, which has none with ${id}`;
    return report !== 'refused' && !primaryPath(topology, id) && `${id} has no primary route from the root`;
  });
}

export function mixedCycle(topology: Topology): Flaw {
  const cycle = findCycle(suppliersOf(topology));
  return cycle && `data can go round ${cycle.join(' → ')}`;
}

export function doubleLink(topology: Topology): Flaw {
  return firstFlaw(
    topology,
    ({ id, parent = '', backups }) => backups.includes(parent) && `${parent} is both parent and backup of ${id}`,
  );
}

/** The first of some nodes that `backups` crashes could cut off. */
export function tooFewRoutes(topology: Topology, backups: number, among: (place: Place) => boolean): Flaw {
  const suppliers = suppliersOf(topology);
  const root = rootOf(topology).id;
  return firstFlaw(topology, (place) => {
    if (place.id === root || !among(place)) return undefined;
    const routes = disjointRoutes(suppliers, root, place.id, backups + 1);
    return (
      routes <= backups && `${place.id} needs ${backups + 1} node-disjoint routes from the root, and has ${routes}`
    );
  });
}

/** A node can be no safer than those above it, so it is judged only if they all say that they are protected too. */
export function falselyProtected(topology: Topology, backups: number): Flaw {
  const isCovered = ({ id }: Place): boolean =>
    primaryPath(topology, id)?.every(({ report }) => report !== 'unprotected') ?? false;
  return tooFewRoutes(topology, backups, isCovered);
}

/** The paper's lemma asks less: it speaks only of a tree in which every node has a backup other than its parent. */
export function falselyProtectedThroughout(topology: Topology): Flaw {
  const lacking = firstFlaw(
    topology,
    ({ id, report }) => (report === 'unprotected' || !primaryPath(topology, id)) && id,
  );
  return lacking || doubleLink(topology) ? undefined : tooFewRoutes(topology, 1, () => true);
}

function ranksAbove(a: Site, b: Site): boolean {
  return (a.capacity - b.capacity || b.since - a.since || (a.id < b.id ? 1 : -1)) > 0;
}

/** Whether a relay that lacks a link could count on this much room at a node. */
export type Owes = (seeker: Place, place: Place, room: number) => boolean;

export function refusedDespiteRoom(topology: Topology, owes: Owes): Flaw {
  return firstFlaw(topology, (seeker) => {
    if (seeker.report !== 'refused') return undefined;
    const mayFeed = (place: Place): boolean => place.report === 'root' || ranksAbove(place, seeker);
    return firstFlaw(topology, (place) => {
      const above = primaryPath(topology, place.id)?.at(-2);
      if (!above && place.report !== 'root') return undefined;
      const hasRoom = (node: Place): boolean => node.free >= COST.parent && owes(seeker, node, COST.parent);
      if (mayFeed(place)) return hasRoom(place) && `${seeker.id} is refused, but ${place.id} has room for it`;
      const mayPush = mayFeed(above!) && hasRoom(seeker) && owes(seeker, place, 0);
      return mayPush && `${seeker.id} is refused, but could go above ${place.id}`;
    });
  });
}

export function unprotectedDespiteRoom(topology: Topology, owes: Owes): Flaw {
  return firstFlaw(topology, (seeker) => {
    const { id, parent, backups, report } = seeker;
    if (report !== 'unprotected' || !primaryPath(topology, id)) return undefined;
    const branches = backups.map((backup) => primaryPath(topology, backup)?.[1]);
    return firstFlaw(topology, (place) => {
      const path =
        place.free >= COST.backup && owes(seeker, place, COST.backup) ? primaryPath(topology, place.id) : undefined;
      const isApart = path?.every((above) => above.id !== parent) && !branches.includes(path[1]);
      return isApart && `${id} is unprotected, but ${place.id} could back it`;
    });
  });
}
