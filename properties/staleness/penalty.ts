import { type Metric, weightOf } from '../../machines/staleness/index.ts';
import type { SourceHistory } from './history.ts';

/**
 * The time average of a penalty at the freshest replica, from `from` to `to`, with no sampling and no time step. An
 * update adds to ρ from when it is made until it is copied, and to η for the part of that time in which it is the
 * oldest one missing.
 */
export function averagePenalty(
  { penalty, weight }: Metric,
  { madeAt, copiedAt }: Pick<SourceHistory, 'madeAt' | 'copiedAt'>,
  from: number,
  to: number,
): number {
  const { w } = weightOf(weight);
  let total = 0;
  let previousCopied = -Infinity;
  for (let update = 0; update < madeAt.length; update++) {
    const made = madeAt[update];
    const copied = update < copiedAt.length ? Math.min(copiedAt[update], to) : to;
    const start = Math.max(made, from, penalty === 'source' ? previousCopied : from);
    if (copied > start) total += w(2, copied - made) - w(2, start - made);
    previousCopied = copied;
  }
  return total / (to - from);
}
