import { intervals, meanPenalty, METRICS } from '../../machines/staleness/index.ts';
import type { Claim, Experiment, Judgement } from '../kit/claim.ts';
import { numberText } from '../kit/format.ts';
import { answering } from '../kit/verdict.ts';
import { hasValues } from '../../properties/kit.ts';
import { sample } from '../../properties/staleness/sample.ts';
import { againstTheorem, type Pair, readingOf } from './judge.ts';
import { type Given, paramsOf, SWAP } from './params.ts';

const RUNS = 40;
/** The slide does not give its Pareto shape, so a note shows how much depends on it. */
const OTHER_SHAPES = [2.5, 4];

/** One of the slide's two ages, which it gives in hours, rounded. */
interface Age {
  readonly regular: keyof Pair;
  readonly hours: number;
  readonly rounding: number;
}

async function ageClaim(given: Given, { regular, hours, rounding }: Age, seed: number): Promise<Claim> {
  const { swapRate, swapShape } = given;
  const pairOf = (shape: number): Pair => {
    const bursty = intervals('pareto', 24 / swapRate, shape);
    return { updates: bursty, pulls: bursty, [regular]: intervals('constant', 24 / swapRate) };
  };
  const pair = pairOf(swapShape);
  const duration = (pair.pulls.kind === 'pareto' ? 15_000 : 4000) * pair.pulls.mean;
  const readings = await sample({ sources: [pair], warmUp: 0, duration }, { seed, runs: RUNS }, (path) =>
    readingOf(METRICS.age, pair, path, duration),
  );
  const { exact, measured, verdict, note = '' } = againstTheorem(METRICS.age, pair, readings);
  // The inputs are inferred, so a miss is no fault of the slide.
  const isMet = verdict === 'reproduced' && Math.abs(exact - hours) <= rounding;
  const judgement: Judgement = { verdict: isMet ? 'reproduced' : 'not reproducible' };
  const others = OTHER_SHAPES.map(pairOf).map(({ updates, pulls }) =>
    numberText(meanPenalty(METRICS.age, updates, pulls)),
  );
  return {
    id: `age/regular-${regular}`,
    quantity: `Age for ${pair.updates.kind} updates and ${pair.pulls.kind} pulls, with μ = λ = ${swapRate} and α = ${swapShape}`,
    section: 'Theorem 1, its example',
    ...answering(hasValues(given, SWAP), `${hours} hours`, judgement),
    unit: 'h',
    exact,
    measured,
    note: `The slide gives only the weight and the rate; the distributions and the unit of time are inferred. Shapes of ${OTHER_SHAPES.join(' and ')} give ${others.join(' and ')} h. ${note}`.trim(),
  };
}

export const swap: Experiment = {
  title: 'Which side is regular matters',
  async run({ seed, params }) {
    const given = paramsOf(params);
    return {
      claims: [
        await ageClaim(given, { regular: 'pulls', hours: 1.5, rounding: 0.05 }, seed),
        await ageClaim(given, { regular: 'updates', hours: 19, rounding: 0.5 }, seed),
      ],
    };
  },
};
