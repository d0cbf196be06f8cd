import { InputError, type Params, requireRange } from '../../harness/index.ts';
import { requireList } from '../../properties/kit.ts';
import { STREAM_KBPS } from '../../properties/lease/scenario.ts';
import { WATCH_FROM } from './video.ts';

/** The experiment of §6. Times are in seconds from the start of the measurement. */
export const EXPERIMENT = { holders: 5, killed: 2, streamKbps: STREAM_KBPS, killedAt: 600, measuredUntil: 900 };

export const PARAMS = {
  ...EXPERIMENT,
  /** The paper does not report the lease of its experiment, so it is repeated with each of these. */
  leases: [10, 30, 60, 120, 180, 240, 300, 600],
  /** The lease of the other experiments: the ten minutes of §3. */
  lease: 600,
  /** As shares of `lease`: how long a last renewal takes, and what a loaded server shortens its leases to. */
  delayShares: [0, 0.005, 0.3],
  shortShares: [0.1, 0.25, 0.5],
};

const DAY = 86_400;
const MOST_RENEWALS = 200_000;

export function paramsOf(given: Params): typeof PARAMS {
  const params = given as typeof PARAMS;
  const { holders, killedAt, measuredUntil, leases } = params;
  requireRange('holders', holders, { min: 1, max: 1000, integer: true });
  requireRange('killed', params.killed, { min: 1, max: holders, integer: true });
  requireRange('streamKbps', params.streamKbps, { min: 1, max: 1e9, integer: true });
  requireRange('killedAt', killedAt, { min: WATCH_FROM + 1, max: DAY - 1, integer: true });
  requireRange('measuredUntil', measuredUntil, { min: killedAt + 1, max: DAY, integer: true });
  requireList('leases', leases, { min: 1, max: DAY, integer: true });
  requireRange('lease', params.lease, { min: 10, max: DAY, integer: true });
  requireList('delayShares', params.delayShares, { min: 0, max: 0.49 });
  requireList('shortShares', params.shortShares, { min: 0.01, max: 0.99 });
  const shortest = Math.min(...leases);
  if ((2 * holders * measuredUntil) / shortest > MOST_RENEWALS) {
    throw new InputError(
      `Leases of ${shortest} s for ${holders} holders over ${measuredUntil} s take too many renewals to simulate. Give longer "leases".`,
    );
  }
  return params;
}
