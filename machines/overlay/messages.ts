// What nodes tell each other. §VI.C names no messages, so the names are ours. Messages may overtake one another, so each
// names its link or its attempt, and one that reports a changing value has a version or only ever adds to the value.

/** A set of feeds, one bit each, as the LDM itself keeps them. */
export type FeedSet = number;

export const MAX_FEEDS = 31;

export function feedSet(feeds: Iterable<number>): FeedSet {
  let set = 0;
  for (const feed of feeds) set |= 1 << feed;
  return set;
}

export function hasFeed(set: FeedSet, feed: number): boolean {
  return (set & (1 << feed)) !== 0;
}

/** The total size of a set, given the size of each feed. */
export function sizeOf(set: FeedSet, sizes: readonly number[]): number {
  let total = 0;
  for (let feed = 0; feed < sizes.length; feed++) if (hasFeed(set, feed)) total += sizes[feed];
  return total;
}

/** The `n`th batch of a feed, from 1. */
export interface BatchId {
  readonly feed: number;
  readonly n: number;
}

export interface Batch extends BatchId {
  /** Bytes or JSON, which no node looks into. */
  readonly data: unknown;
}

export interface Site {
  readonly id: string;
  readonly capacity: number;
  /** When it first joined. */
  readonly since: number;
}

/** A node that asks for a link. */
export interface Seeker {
  readonly site: Site;
  readonly attempt: string;
  readonly feeds: FeedSet;
  readonly free: number;
}

export type Role = 'parent' | 'backup';

/** Where a node's next backup may not lie: below its parent, or in a branch of the root that already backs it. */
export interface Exclusion {
  readonly parent: string;
  readonly branches: readonly string[];
}

/** A search for a link. It carries all of its own state, so the nodes that it passes keep none. */
export interface Walk {
  readonly role: Role;
  readonly seeker: Seeker;
  /** The way back, with the children that have been tried at each node. */
  readonly trail: readonly { readonly node: string; readonly tried: readonly string[] }[];
  /** The root's count of changes when the walk set out. */
  readonly epoch: number;
  /** It may take room from other links. */
  readonly insists?: boolean;
  readonly exclude?: Exclusion;
}

/** A node's primary path from the root, itself included, and the feeds that are arriving along it. */
export interface Route {
  readonly version: number;
  readonly path: readonly string[];
  readonly serving: FeedSet;
}

/** What a parent needs in order to score a child. */
export interface Load {
  readonly version: number;
  readonly free: number;
  readonly shared: FeedSet;
}

/** The child that a push moves below the newcomer, with its link to its present parent. */
export interface Displaced {
  readonly site: Site;
  readonly feeds: FeedSet;
  readonly link: string;
}

export interface Offer {
  readonly from: string;
  readonly link: string;
  readonly route: Route;
  /** The receiver's link that this one takes the place of. */
  readonly replaces?: string;
}

export type Message =
  // Placement
  | { type: 'JOIN' | 'ADD' | 'BACK' | 'FIND_BACKUP'; walk: Walk }
  | { type: 'PROMOTE'; seeker: Seeker; replaces: string }
  | ({ type: 'PARENT' | 'BACKUP'; attempt: string; displaced?: Displaced } & Offer)
  | ({ type: 'ADOPT' } & Offer)
  | { type: 'NO_ROOM'; role: Role; attempt: string; epoch: number }
  // Waiting for room
  | { type: 'WAIT'; from: string; epoch: number }
  | { type: 'CHANGED' | 'WAKE' }
  // On a link. The first WANT opens it.
  | { type: 'WANT'; from: string; link: string; feeds: FeedSet; have: readonly BatchId[] }
  | { type: 'LOAD'; link: string; load: Load }
  | { type: 'ROUTE'; link: string; route: Route }
  | { type: 'CUT'; link: string }
  | ({ type: 'DATA'; link: string } & Batch)
  | ({ type: 'HAVE'; link: string } & BatchId);

/** What a node raises for itself. */
type Signal =
  | { type: 'take' | 'deadEnd'; walk: Walk }
  | { type: 'pass' | 'push'; walk: Walk; child: Displaced }
  | { type: 'crashed'; node: string; incarnation: number }
  // A backed child is owed a batch. A place may have opened for a waiting relay.
  | { type: 'owed' | 'opening' };

type Notice = { type: 'SUSPECT' | 'TRUST'; node: string; incarnation: number };

export type NodeEvent = Message | Signal | Notice | { type: 'PUBLISH'; feed: number; data?: unknown };

/** What a relay emits to its application, once for each batch of the feeds that it wants. */
export type Delivery = { type: 'batch' } & Batch;
