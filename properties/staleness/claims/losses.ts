import { randomBernoulli, randomLcg } from 'd3-random';
import type { Fault } from '../../../harness/index.ts';
import { intervals, meanPenalty, METRICS } from '../../../machines/staleness/index.ts';
import type { Claim, Experiment } from '../../claims/claim.ts';
import { numberText } from '../../claims/format.ts';
import { measureMean } from '../../claims/measure.ts';
import { sample, type Setup } from '../sample.ts';
import { verdictOn } from './judge.ts';

const PAIR = { updates: intervals('exponential', 1), pulls: intervals('constant', 1) };
const SETUP: Setup = { sources: [PAIR], warmUp: 20, duration: 200 };
const DELAY = 0.25;

/** Each call draws the drops of one run: every pull is lost with the same probability. */
function lostPulls(probability: number, seed: number): () => Fault[] {
  const isLost = randomBernoulli.source(randomLcg(seed))(probability);
  const pulls = Array.from({ length: SETUP.warmUp + SETUP.duration }, (_, index) => index + 1);
  return () => pulls.filter(() => isLost()).map((nth) => ({ kind: 'drop', from: 'r1', type: 'PULL', nth }));
}

export const losses: Experiment = {
  title: 'Lost and slow downloads, for Poisson updates, constant pulls and λ = μ = 1',
  async run({ seed }) {
    const ideal = meanPenalty(METRICS.missing, PAIR.updates, PAIR.pulls);
    const claim = async (
      id: string,
      what: string,
      exact: number,
      note: string,
      setup: Setup,
      loss = 0,
    ): Promise<Claim> => {
      const sampling = { seed, runs: 150, faults: lostPulls(loss, seed) };
      const measured = measureMean(await sample(setup, sampling, (path) => path.penalty(METRICS.missing)));
      const paper = `Theorem 2 gives ${numberText(ideal)}; its downloads take no time and never fail`;
      const verdict = verdictOn(measured, ideal, exact);
      return { id, quantity: `Missing updates when ${what}`, paper, exact, measured, verdict, note };
    };
    const claims: Claim[] = [];
    for (const p of [0.2, 0.5]) {
      const note = 'D has to be the time between successful pulls, which multiplies the penalty by (1 + p)/(1 − p).';
      claims.push(
        await claim(`loss/p=${p}`, `${100 * p}% of pulls are lost`, (ideal * (1 + p)) / (1 - p), note, SETUP, p),
      );
    }
    const slow = { ...SETUP, replyDelay: DELAY };
    claims.push(await claim('delay', `a snapshot travels for ${DELAY}`, ideal + DELAY, 'A delay δ adds μδ.', slow));
    return { claims };
  },
};
