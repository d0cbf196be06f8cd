import { randomBernoulli, randomLcg } from 'd3-random';
import type { Fault } from '../../harness/index.ts';
import { intervals, meanPenalty, METRICS } from '../../machines/staleness/index.ts';
import type { Claim, Experiment, Facts } from '../kit/claim.ts';
import { numberText } from '../kit/format.ts';
import { measureMean } from '../kit/measure.ts';
import { sample, type Setup } from '../../properties/staleness/sample.ts';
import { unitOf } from './judge.ts';
import { paramsOf, ratesText } from './params.ts';

/** In pulls. */
const [WARM_UP, LENGTH] = [20, 200];

/** Each call draws the drops of one run: every pull is lost with the same probability. */
function lostPulls(probability: number, seed: number): () => Fault[] {
  const isLost = randomBernoulli.source(randomLcg(seed))(probability);
  const pulls = Array.from({ length: WARM_UP + LENGTH }, (_, index) => index + 1);
  return () => pulls.filter(() => isLost()).map((nth) => ({ kind: 'drop', from: 'r1', type: 'PULL', nth }));
}

/** The paper's downloads take no time and never fail, so these answer no claim. */
export const losses: Experiment = {
  title: 'Lost and slow downloads, for Poisson updates and constant pulls',
  async run({ seed, params }) {
    const given = paramsOf(params);
    const gap = 1 / given.pullRate;
    const pair = { updates: intervals('exponential', 1 / given.updateRate), pulls: intervals('constant', gap) };
    const ideal = meanPenalty(METRICS.missing, pair.updates, pair.pulls);
    const measure = async (what: string, loss: number, replyDelay: number): Promise<Omit<Facts, 'id'>> => {
      const setup: Setup = { sources: [pair], warmUp: WARM_UP * gap, duration: LENGTH * gap, replyDelay };
      const sampling = { seed, runs: 150, faults: lostPulls(loss, seed) };
      return {
        quantity: `Missing updates when ${what}, for ${ratesText(given)}`,
        section: 'Theorem 2',
        unit: unitOf(METRICS.missing),
        exact: (ideal * (1 + loss)) / (1 - loss) + given.updateRate * replyDelay,
        measured: measureMean(await sample(setup, sampling, (path) => path.penalty(METRICS.missing))),
      };
    };
    const claims: Claim[] = [];
    for (const p of [0.2, 0.5]) {
      const note = `Losing a share p of the pulls multiplies the theorem's ${numberText(ideal)} by (1 + p)/(1 − p).`;
      claims.push({ id: `loss/p=${p}`, ...(await measure(`${100 * p}% of pulls are lost`, p, 0)), note });
    }
    const slow = await measure(`a download takes ${numberText(gap / 4)} days`, 0, gap / 4);
    return {
      claims: [...claims, { id: 'delay', ...slow, note: `A delay δ adds μδ to the theorem's ${numberText(ideal)}.` }],
    };
  },
};
