// §VI.B: the five metrics by which a node scores itself and its children as suppliers of a newcomer.

import { type FeedSet, type Role, sizeOf } from './messages.ts';

/** How candidates are ranked: by the five metrics, as the randomized solution of §VIII does, or in any order at all. */
export const POLICIES = ['metrics', 'baseline', 'arbitrary'] as const;
export type Policy = (typeof POLICIES)[number];

/** A host's network coordinates: a point on a plane, the delay of its own link, and a number from 0 to 1 for its ISP. */
export type Position = Readonly<Record<'x' | 'y' | 'access' | 'peering', number>>;

/** Estimates in ms, which §VIII takes from the King tool: a matrix with each node's row, or each node's position. */
export type RoundTrips =
  | { readonly ms: readonly (readonly number[])[]; readonly rows: Readonly<Record<string, number>> }
  | { readonly positions: Readonly<Record<string, Position>> };

const EQUAL_RTT = 50;

/** Between two positions, the route is up to half as long again as the distance, so some detours are shorter. */
export function roundTrip(rtt: RoundTrips | undefined, from: string, to: string): number {
  if (from === to) return 0;
  if (!rtt) return EQUAL_RTT;
  if ('ms' in rtt) return rtt.ms[rtt.rows[from]][rtt.rows[to]];
  const [a, b] = [rtt.positions[from], rtt.positions[to]];
  const stretch = 1 + ((a.peering + b.peering) % 1) / 2;
  return a.access + b.access + stretch * Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);
}

/** The d, o, p, r and s of equations 6.1 to 6.5. */
export interface Metrics {
  /** How nearly the candidate lies on the way to the newcomer: `direct / detour`. */
  readonly rtt: number;
  /** The share of its capacity that is free. */
  readonly bandwidth: number;
  /** The share of the newcomer's feeds that it carries. Feeds are weighed by their size. */
  readonly products: number;
  /** The newcomer's feeds that it already sends to two children, divided by all that it carries. Less is better. */
  readonly spurious: number;
  /** The newcomer's feeds that it lacks, divided by all that it carries. Less is better. */
  readonly superfluous: number;
}

export const EQUAL_WEIGHTS: Metrics = { rtt: 1, bandwidth: 1, products: 1, spurious: 1, superfluous: 1 };

/** What the deciding node knows of itself or of a child. */
export interface Standing {
  readonly capacity: number;
  readonly free: number;
  /** The feeds that it wants or has relayed, with one bit for each. */
  readonly carried: FeedSet;
  /** The feeds that it already sends to two or more children. */
  readonly shared: FeedSet;
  /** The round trip from the deciding node to the newcomer: straight there, and by way of the candidate. */
  readonly direct: number;
  readonly detour: number;
}

/** A possible parent or backup. */
export interface Candidate extends Standing {
  readonly id: string;
  /** It is the deciding node, and not one of its children. */
  readonly isSelf: boolean;
  /** How many links lie between the root and it. */
  readonly depth: number;
  readonly newcomer: { readonly id: string; readonly capacity: number; readonly feeds: FeedSet; readonly seeks: Role };
  readonly metrics: Metrics;
}

/** §IX.B: any function will do. The highest score wins, among the candidates that the protocol's rules allow. */
export type Heuristic = (candidate: Candidate) => number;

const SHORTEST_RTT = 0.001;

function ratio(part: number, whole: number): number {
  return whole === 0 ? 0 : part / whole;
}

export function metricsOf(standing: Standing, wanted: FeedSet, sizes: readonly number[]): Metrics {
  const { capacity, free, carried, shared, direct, detour } = standing;
  const carriedSize = sizeOf(carried, sizes);
  return {
    rtt: Math.max(direct, SHORTEST_RTT) / Math.max(detour, SHORTEST_RTT),
    bandwidth: ratio(free, capacity),
    products: ratio(sizeOf(wanted & carried, sizes), sizeOf(wanted, sizes)),
    spurious: ratio(sizeOf(wanted & shared, sizes), carriedSize),
    superfluous: ratio(sizeOf(wanted & ~carried, sizes), carriedSize),
  };
}

/** Equation 6.6, with weights. */
export function scoreOf(metrics: Metrics, weights: Metrics): number {
  return (
    weights.rtt * metrics.rtt +
    weights.bandwidth * metrics.bandwidth +
    weights.products * metrics.products -
    weights.spurious * metrics.spurious -
    weights.superfluous * metrics.superfluous
  );
}
