import { InputError, type Params, requireOneOf, requireRange } from '../../harness/index.ts';
import { requireList } from '../../properties/kit.ts';
import { requireWeight } from '../../properties/staleness/demand.ts';
import { TIME_UNITS } from '../../properties/staleness/moments.ts';

/** The Wikipedia article: its updates in ten years, the α and β (in hours) of their fit, and the staleness to hold. */
export const ARTICLE = { articleUpdates: 44_296, articleShape: 1.4, articleScale: 0.93, staleTarget: 0.2 };

/** The slide that swaps the two distributions gives their rate. */
export const SWAP = { swapRate: 2 };

/** Rates are per day. */
export const PARAMS = {
  /** μ, λ and the α of Pareto intervals, for the theorems and the replicas. */
  updateRate: 1,
  pullRate: 1,
  paretoShape: 4,
  /** One more weight to measure, as a formula in x. */
  weight: '',
  /** The values of m. */
  replicaCounts: [1, 2, 4, 10],
  /** Theorem 4's μ and q for each source, and Λ. Without reads, all sources are read alike. */
  sourceRates: [1, 4, 9],
  sourceReads: [] as number[],
  pullBudget: 6,
  /** The μ of a source that competes with one whose μ is 1. */
  starvedRate: 10,
  /** The days from an update to the next pull, in the example of phase lock. */
  lockPhase: 0.25,
  ...SWAP,
  swapShape: 3,
  ...ARTICLE,
  updatesFile: '',
  column: '',
  timeUnit: '',
};

export type Given = typeof PARAMS;

export const ratesText = ({ updateRate, pullRate }: Given): string => `μ = ${updateRate} and λ = ${pullRate}`;

/** The ranges are those in which runs of a few seconds give sound intervals. */
export function paramsOf(params: Params): Given {
  const given = params as Given;
  const { updateRate, pullRate, sourceRates, sourceReads } = given;
  requireRange('updateRate', updateRate, { min: 0.01, max: 1000 });
  requireRange('pullRate', pullRate, { min: 0.01, max: 1000 });
  if (Math.max(updateRate / pullRate, pullRate / updateRate) > 10)
    throw new InputError(
      `Parameters "updateRate" and "pullRate" must be within a factor of 10, not ${updateRate} and ${pullRate}.`,
    );
  requireRange('paretoShape', given.paretoShape, { above: 3, max: 100 });
  requireList('replicaCounts', given.replicaCounts, { min: 1, max: 50, integer: true });
  requireList('sourceRates', sourceRates, { min: 0.1, max: 100 });
  if (sourceReads.length > 0) {
    requireList('sourceReads', sourceReads, { min: 1, max: 100 });
    if (sourceReads.length !== sourceRates.length)
      throw new InputError(
        `Parameter "sourceReads" needs one number for each of the ${sourceRates.length} "sourceRates".`,
      );
  }
  requireRange('pullBudget', given.pullBudget, { min: 1, max: 100 });
  requireRange('starvedRate', given.starvedRate, { min: 4, max: 100 });
  requireRange('lockPhase', given.lockPhase, { min: 0, max: 0.99 });
  requireRange('swapRate', given.swapRate, { min: 0.01, max: 1000 });
  requireRange('swapShape', given.swapShape, { min: 2.1, max: 100 });
  requireRange('articleUpdates', given.articleUpdates, { min: 1000, max: 1e6 });
  requireRange('articleShape', given.articleShape, { min: 1.05, max: 10 });
  requireRange('articleScale', given.articleScale, { min: 0.1, max: 100 });
  requireRange('staleTarget', given.staleTarget, { min: 0.01, max: 0.99 });
  if (given.timeUnit) requireOneOf('timeUnit', given.timeUnit, TIME_UNITS);
  if (given.weight) requireWeight(given.weight);
  return given;
}
