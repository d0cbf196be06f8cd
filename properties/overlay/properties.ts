import {
  type Observer,
  progress,
  type Property,
  reachable,
  safety,
  termination,
  tolerance,
} from '../../harness/index.ts';
import { COST, type OverlayConfig } from '../../machines/overlay/index.ts';
import * as audit from './audit.ts';
import type { Cluster, Member, W } from './cluster.ts';
import { deliveries, missingBatch } from './deliveries.ts';
import { readingsUsed } from './diagnosis.ts';
import { busyNodes, isDataStep, isSlotTimer, type Rest } from './rest.ts';
import { roomSinceAsking } from './room.ts';
import { describe, reservedBy, type Topology } from './topology.ts';

interface Assumptions {
  readonly config: OverlayConfig;
  readonly members: readonly Member[];
  readonly rests: Observer<Rest, Cluster>;
  /** By this time every join and repair has had ample time to end. */
  readonly quietAt: number;
  /** Only what the thesis promises is asked for. A relay that finds no room anywhere is then outside the model. */
  readonly isPublished?: boolean;
}

/** A safety property, from a function that describes a violation if there is one. */
function never(
  name: string,
  flaw: (w: W, id: string) => string | undefined | false,
  each?: string[],
): Property<Cluster> {
  return safety<Cluster>(name, (w, id) => !flaw(w, id), { each, explain: (w, id) => `${flaw(w, id)}.` });
}

/** The parent of a node, if both ends hold the link. */
function agreedParent({ nodes }: W, id: string): string | undefined {
  const up = nodes[id].context.uplinks.find(({ role }) => role === 'parent');
  return up && nodes[up.node].context.downlinks.some(({ link }) => link === up.link) ? up.node : undefined;
}

/** A cycle closes with a step of one of its own nodes. */
function primaryCycle(w: W): string | undefined {
  const { step } = w;
  if (!step || isDataStep(step)) return undefined;
  const chain = [step.node];
  for (let id = agreedParent(w, step.node); id !== undefined; id = agreedParent(w, id)) {
    if (id === step.node) return `${[id, ...chain.toReversed()].join(' → ')} are all primary links`;
    if (chain.includes(id)) break;
    chain.push(id);
  }
  return undefined;
}

/** No fault has struck but delays, and those too short to make a push miss its deadline. */
function isUnharmed({ faults }: W, patience: number): boolean {
  return faults.reduce((sum, { fault }) => sum + (fault.kind === 'delay' ? fault.by : Infinity), 0) < patience / 2;
}

/** Every property of either version, by label. */
export function overlayProperties(assumptions: Assumptions): Record<string, Property<Cluster>> {
  const { config, members, rests, quietAt, isPublished } = assumptions;
  const everyone = members.map(({ id }) => id);
  const relays = everyone.filter((id) => id !== config.root);
  const atRest = (name: string, flaw: (topology: Topology, w: W) => string | undefined | false): Property<Cluster> =>
    never(name, (w) => {
      const { begins, topology } = w.read(rests);
      const found = begins && flaw(topology!, w);
      return found && `${found}, in ${describe(topology!)}`;
    });
  const isAtRest = (w: W): boolean => w.read(rests).topology !== undefined;
  const whoWaits = (w: W): string => `${busyNodes(w).join(', ')} still waits for an answer.`;
  const overdraft = (w: W, id: string, allowed: number): string | false => {
    const { context } = w.nodes[id];
    const reserved = reservedBy(context);
    return reserved > context.site.capacity + allowed && `${id} has reserved ${reserved} of ${context.site.capacity}`;
  };
  const owes = (w: W): audit.Owes => (isPublished ? roomSinceAsking(w) : () => true);
  // A defect is shown only by a run whose walks keep to the text, so that it owes nothing to steps that we have added.
  const leftText = (w: W): boolean => isPublished === true && w.read(readingsUsed).has('kind');
  const properties = [
    never('S1 primary links never form a cycle', primaryCycle),
    never('S1b a promotion never closes a cycle of primary links', (w) => {
      const event = w.step?.event;
      return event?.type === 'PARENT' && event.replaces !== undefined && primaryCycle(w);
    }),
    atRest(
      'S2 primary and backup links together form no cycle',
      (topology, w) => !leftText(w) && audit.mixedCycle(topology),
    ),
    never(
      'S3 a parent has at least the capacity of its child',
      ({ nodes }, id) => {
        const { site, uplinks } = nodes[id].context;
        const above = uplinks.find(
          ({ node, role }) => role === 'parent' && nodes[node].context.site.capacity < site.capacity,
        );
        return (
          above &&
          `${id}, of ${site.capacity}, is the child of ${above.node}, of ${nodes[above.node].context.site.capacity}`
        );
      },
      relays,
    ),
    never(
      'S4 reservations fit the capacity, but for one child during a push',
      (w, id) => overdraft(w, id, 0) && overdraft(w, id, w.nodes[id].matches('pushes.pushing') ? COST.parent : 0),
      everyone,
    ),
    atRest('S5 a protected node has node-disjoint routes', (topology) =>
      audit.falselyProtected(topology, config.backups),
    ),
    atRest(
      'S5b if every node has a backup, every node has node-disjoint routes',
      (topology, w) => !leftText(w) && audit.falselyProtectedThroughout(topology),
    ),
    atRest('S6 a backup is not the parent', audit.doubleLink),
    atRest('S7 both ends hold each link, and primary links form a tree', audit.looseEnd),
    never('S8 what a relay hands on is what was published, once', (w) => w.read(deliveries).flaw),
    progress<Cluster>('P1 a node that joins is placed or refused', {
      each: relays,
      when: ({ nodes }, id) => nodes[id].matches('place.unplaced.joining'),
      eventually: ({ nodes }, id) =>
        !nodes[id].up || nodes[id].matches('place.placed') || nodes[id].matches('place.unplaced.refused'),
    }),
    never(
      'P2 a push never leaves a child without a parent',
      (w, id) =>
        w.step?.event.type === 'CUT' &&
        isUnharmed(w, config.patience) &&
        w.nodes[id].context.route.path.length > 0 &&
        !agreedParent(w, id) &&
        `${id} has no parent`,
      relays,
    ),
    atRest('P3 a node is refused only if there is no place for it', (topology, w) =>
      audit.refusedDespiteRoom(topology, owes(w)),
    ),
    atRest('P4 a node is unprotected only if no other can back it', (topology, w) =>
      audit.unprotectedDespiteRoom(topology, owes(w)),
    ),
    never('T1 a placed node has received every batch that it is owed', (w) => {
      const { topology } = w.read(rests);
      if (!topology || w.inFlight > 0 || (w.step && isSlotTimer(w.step))) return undefined;
      if (isPublished && [...topology.values()].some(({ report }) => report === 'refused')) return undefined;
      const placed = members.filter(({ id }) => topology.get(id)?.parent !== undefined);
      return placed.map((member) => missingBatch(w, member, config.queue, quietAt)).find(Boolean);
    }),
    tolerance<Cluster>('T2 after a fault the overlay comes to rest', { recovers: isAtRest, explain: whoWaits }),
    atRest('T3 a relay that can feed a child does not lose its place for good', (topology, { nodes }) => {
      const lost = [...topology.values()].find(
        ({ id, report, capacity }) =>
          report === 'refused' && capacity >= COST.parent && nodes[id].context.route.path.length > 0,
      );
      return lost && `${lost.id} had a place and is refused`;
    }),
    never(
      'E1 control traffic stops',
      ({ now, step }) => now > quietAt && step && !isDataStep(step) && `${step.node} still handles ${step.event.type}`,
    ),
    termination<Cluster>('E2 every search ends', { done: (w) => isAtRest(w) || leftText(w), explain: whoWaits }),
    reachable<Cluster>('R1 a node is placed', ({ nodes }, id) => nodes[id].matches('place.placed'), { each: relays }),
  ];
  return Object.fromEntries(properties.map((property) => [property.name.split(' ')[0], property]));
}

export const SOUND_PROPERTIES = [
  'S1',
  'S3',
  'S4',
  'S6',
  'T3',
  'S7',
  'S5',
  'S8',
  'P1',
  'P2',
  'P3',
  'P4',
  'T1',
  'T2',
  'E1',
  'E2',
  'R1',
];
