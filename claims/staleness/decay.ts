import { type Intervals, intervals, meanPenalty, type Metric } from '../../machines/staleness/index.ts';
import type { Claim, Experiment } from '../kit/claim.ts';
import { numberText } from '../kit/format.ts';
import { sample } from '../../properties/staleness/sample.ts';
import { FINDINGS } from '../../properties/staleness/findings.ts';
import { judgeGap, measureGap } from './judge.ts';
import { paramsOf } from './params.ts';

const RUNS = 40;

export const decay: Experiment = {
  title: 'A weight that decays, under the source penalty',
  async run({ seed, params }) {
    const { pullRate } = paramsOf(params);
    const metric: Metric = { penalty: 'source', weight: '1/(1+x)' };
    const [regular, random] = [intervals('constant', 1 / pullRate), intervals('exponential', 1 / pullRate)];
    const updatesAt = (ratio: number): Intervals => intervals('exponential', 1 / (ratio * pullRate));
    const exactAt = (ratio: number): number =>
      meanPenalty(metric, updatesAt(ratio), random) - meanPenalty(metric, updatesAt(ratio), regular);
    const costs = (pulls: Intervals): Promise<number[]> => {
      const setup = { sources: [{ updates: updatesAt(10), pulls }], warmUp: 20 / pullRate, duration: 400 / pullRate };
      return sample(setup, { seed, runs: RUNS }, (path) => path.penalty(metric));
    };
    const measured = measureGap(await costs(random), await costs(regular));
    const claim: Claim = {
      id: 'T2/decaying-weight',
      quantity: `η, w = 1/(1+x): exponential pulls less constant ones, for exponential updates, λ = ${pullRate} and μ = 10λ`,
      section: 'Corollary 1',
      paper: 'constant pulls are best for all suitable weights, so this is not negative',
      ...judgeGap({ exact: exactAt(10), measured }, FINDINGS.T2),
      note:
        'T2: the slides offer this weight only for ρ. For η, a suitable weight has to be one that never decreases. ' +
        `With μ = λ the gap is ${numberText(exactAt(1))}, and with μ = 100λ it is ${numberText(exactAt(100))}.`,
    };
    return { claims: [claim] };
  },
};
