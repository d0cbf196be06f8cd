import { requireRange } from '../../../harness/index.ts';
import { type Demand, formatMode, sizeForMean } from '../../../machines/repair/index.ts';
import type { ClaimVerdict, ExperimentContext, Measurement } from '../../claims/claim.ts';
import { agrees } from '../../claims/measure.ts';
import type { Audience, Sampling } from '../simulate.ts';

/** The worked example of the paper's section 5. */
export const DEMAND: Demand = {
  threshold: 1,
  fast: { clients: 900, seconds: 10 },
  slow: { clients: 100, seconds: 20 },
  servers: 1,
  load: 20,
};

export const EXAMPLE: Audience = {
  fast: DEMAND.fast.clients,
  slow: DEMAND.slow.clients,
  modes: formatMode(sizeForMean(DEMAND)),
};

export const MAXIMUM = `a maximum of ${DEMAND.load}`;

/** `share` is the part of the parameter `repairRuns` that an experiment gets. */
export function sampling({ seed, params, progress }: ExperimentContext, share: number): Sampling {
  const { repairRuns } = params;
  requireRange('repairRuns', repairRuns, { min: 10, max: 1_000_000, integer: true });
  return { seed, progress, runs: Math.max(5, Math.round(repairRuns * share)) };
}

export function verdictOf(holds: boolean): ClaimVerdict {
  return holds ? 'reproduced' : 'refuted';
}

export function isAtMost(measured: Measurement, limit: number): boolean {
  return measured.value <= limit || agrees(measured, limit);
}
