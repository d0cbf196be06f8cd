import { type FeedSet, sizeOf } from './feeds.ts';

/** The paper's d, o, p, r and s. */
export interface Metrics {
  readonly rtt: number;
  readonly bandwidth: number;
  readonly products: number;
  readonly spurious: number;
  readonly superfluous: number;
}

export const EQUAL_WEIGHTS: Metrics = { rtt: 1, bandwidth: 1, products: 1, spurious: 1, superfluous: 1 };

/** A possible parent, as the node that decides sees it. */
export interface Candidate {
  readonly capacity: number;
  readonly free: number;
  readonly carried: FeedSet;
  /** The feeds that it already sends to two or more children. */
  readonly shared: FeedSet;
  /** The round trip from the deciding node to the newcomer: straight there, and by way of the candidate. */
  readonly direct: number;
  readonly detour: number;
}

const SHORTEST_RTT = 0.001;

function ratio(part: number, whole: number): number {
  return whole === 0 ? 0 : part / whole;
}

export function metricsOf(candidate: Candidate, wanted: FeedSet, sizes: readonly number[]): Metrics {
  const { capacity, free, carried, shared, direct, detour } = candidate;
  const carriedSize = sizeOf(carried, sizes);
  return {
    rtt: Math.max(direct, SHORTEST_RTT) / Math.max(detour, SHORTEST_RTT),
    bandwidth: ratio(free, capacity),
    products: ratio(sizeOf(wanted & carried, sizes), sizeOf(wanted, sizes)),
    spurious: ratio(sizeOf(wanted & shared, sizes), carriedSize),
    superfluous: ratio(sizeOf(wanted & ~carried, sizes), carriedSize),
  };
}

/** The highest score wins. */
export function scoreOf(metrics: Metrics, weights: Metrics): number {
  return (
    weights.rtt * metrics.rtt +
    weights.bandwidth * metrics.bandwidth +
    weights.products * metrics.products -
    weights.spurious * metrics.spurious -
    weights.superfluous * metrics.superfluous
  );
}
