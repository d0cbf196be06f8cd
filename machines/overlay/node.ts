// What the root or a relay knows (§V.B.1), what follows from it, and the types of the guards and actions that use it.

import { assertEvent, enqueueActions, type ExtractEvent } from 'xstate';
import { peer } from '../kit.ts';
import type { Metrics, Policy, RoundTrips } from './heuristic.ts';
import { feedSet } from './messages.ts';
import type { Batch, BatchId, Delivery, FeedSet, Load, Message, NodeEvent, Route, Site, Walk } from './messages.ts';

/** The capacity that a link reserves at its upper end. */
export const COST = { parent: 5, backup: 1 } as const;

/** The same for every node. Like the rest of a node's input, it is plain data. */
export interface OverlayConfig {
  readonly root: string;
  /** The size of each feed, in any one unit. */
  readonly sizes: readonly number[];
  /** Without it, all round trips are equal. */
  readonly rtt?: RoundTrips;
  readonly policy: Policy;
  readonly weights: Metrics;
  /** How many backup parents a node seeks. */
  readonly backups: number;
  /** How many batches of each feed the product queue keeps. */
  readonly queue: number;
  /** How long a backup parent holds a batch back. */
  readonly slot: number;
  /** How long to wait for the answer to a search, or for the end of a push. */
  readonly patience: number;
  /** How long a suspicion must last before it is believed. */
  readonly doubt: number;
}

export interface Neighbour {
  readonly node: string;
  readonly link: string;
}

/** What a relay keeps on disk through maintenance. */
export interface Memory {
  readonly since: number;
  readonly queue: readonly Batch[];
  readonly suppliers: readonly Neighbour[];
}

export interface NodeInput {
  readonly config: OverlayConfig;
  readonly id: string;
  readonly capacity: number;
  /** Default: all. */
  readonly wants?: FeedSet;
  readonly memory?: Memory;
}

export interface Uplink extends Neighbour {
  /** A `former` parent goes on sending until the new one serves every feed. */
  readonly role: 'parent' | 'backup' | 'former';
  readonly route: Route;
  /** The last WANT and LOAD that were sent. */
  readonly asked?: FeedSet;
  readonly reported?: Load;
}

export interface Downlink extends Neighbour {
  readonly role: 'parent' | 'backup';
  readonly site: Site;
  /** False from the offer until the first WANT. */
  readonly open: boolean;
  readonly feeds: FeedSet;
  readonly load: Load;
  /** The last route that was sent. */
  readonly told: Route;
  /** The batches that a backed child is known to have. */
  readonly has: readonly BatchId[];
}

export interface NodeContext {
  readonly config: OverlayConfig;
  readonly site: Site;
  /** With the time of this start, `serial` names links and attempts, so that no later life repeats a name. */
  readonly startedAt: number;
  readonly serial: number;
  readonly wants: FeedSet;
  /** The feeds that it wants or has ever relayed. */
  readonly carried: FeedSet;
  readonly queue: readonly Batch[];
  readonly route: Route;
  readonly uplinks: readonly Uplink[];
  readonly downlinks: readonly Downlink[];
  /** The two links of the push that is under way, and the walks that wait for its end. */
  readonly push: readonly string[];
  readonly held: readonly Walk[];
  readonly doubts: readonly string[];
  /** At the root, the count of reported changes. At a relay, the count when its last failed walk set out. */
  readonly epoch: number;
  /** At the root: the nodes that found no place. */
  readonly waiting: readonly string[];
  /** At a relay: its latest request, and how many in a row have gone unanswered. */
  readonly attempt: string;
  readonly timeouts: number;
  /** Whom it will ask to be its parent before it asks the root. */
  readonly prospects: readonly Neighbour[];
}

export function initialContext({ input }: { input: NodeInput }): NodeContext {
  const { config, id, capacity, wants = feedSet(config.sizes.keys()), memory } = input;
  const startedAt = Date.now();
  const atRoot = id === config.root;
  return {
    config,
    site: { id, capacity, since: memory?.since ?? startedAt },
    startedAt,
    serial: 0,
    wants,
    carried: wants,
    queue: memory?.queue ?? [],
    route: { version: 0, path: atRoot ? [id] : [], serving: atRoot ? wants : 0 },
    uplinks: [],
    downlinks: [],
    push: [],
    held: [],
    doubts: [],
    epoch: 0,
    waiting: [],
    attempt: '',
    timeouts: 0,
    prospects: memory?.suppliers ?? [],
  };
}

export function memoryOf(node: NodeContext): Memory {
  const suppliers = suppliersOf(node).map((up) => ({ node: up.node, link: up.link }));
  return { since: node.site.since, queue: node.queue, suppliers };
}

/** A name for a link or an attempt that no node has used or will use. Whoever takes it adds 1 to `serial`. */
export function nextName({ site, startedAt, serial }: NodeContext): string {
  return `${site.id}@${startedAt}#${serial + 1}`;
}

export function isRoot({ site, config }: NodeContext): boolean {
  return site.id === config.root;
}

export function parentOf({ uplinks }: NodeContext): Uplink | undefined {
  return uplinks.find(({ role }) => role === 'parent');
}

export function backupsOf({ uplinks }: NodeContext): Uplink[] {
  return uplinks.filter(({ role }) => role === 'backup');
}

/** The parent, and then the backups. */
export function suppliersOf(node: NodeContext): Uplink[] {
  return [...node.uplinks.filter(({ role }) => role === 'parent'), ...backupsOf(node)];
}

export function isAttached(node: NodeContext): boolean {
  return isRoot(node) || parentOf(node) !== undefined;
}

export function isPushing({ push, downlinks }: NodeContext): boolean {
  return push.length > 0 && push.every((id) => downlinks.some(({ link }) => link === id));
}

/** The capacity that is not reserved. The two links of a push count as one. */
export function freeOf(node: NodeContext): number {
  const reserved = node.downlinks.reduce((sum, { role }) => sum + COST[role], 0);
  return node.site.capacity - reserved + (isPushing(node) ? COST.parent : 0);
}

/** The feeds that go to two or more children. */
export function sharedOf({ downlinks }: NodeContext): FeedSet {
  let once = 0;
  let twice = 0;
  for (const { role, feeds } of downlinks) {
    if (role !== 'parent') continue;
    twice |= once & feeds;
    once |= feeds;
  }
  return twice;
}

export type Args = { context: NodeContext; event: NodeEvent };
type Enqueue = typeof enqueueActions<NodeContext, NodeEvent, unknown, NodeEvent, never, never, never, never, Delivery>;
export type Step = Parameters<Parameters<Enqueue>[0]>[0];
export type Action = ReturnType<Enqueue>;

type Types = { context: NodeContext; events: NodeEvent; input: NodeInput; emitted: Delivery; tags: 'busy' };
export const types = {} as Types;

export const act: (body: (step: Step) => void) => Action = enqueueActions;

/** An action for events of some types. */
export function actOn<Type extends NodeEvent['type']>(
  type: Type | Type[],
  body: (step: Step, event: ExtractEvent<NodeEvent, Type>) => void,
): Action {
  return act((step) => {
    assertEvent(step.event, type);
    body(step, step.event as never);
  });
}

/** A guard for events of some types. */
export function guardOn<Type extends NodeEvent['type']>(
  type: Type | Type[],
  test: (node: NodeContext, event: ExtractEvent<NodeEvent, Type>) => boolean,
): (args: Args) => boolean {
  return ({ context, event }) => {
    assertEvent(event, type);
    return test(context, event as never);
  };
}

export function send({ enqueue, system }: Step, to: string, message: Message): void {
  enqueue.sendTo(peer(system, to), message);
}
