// What a few dozen clients are enough to measure.

import { type BackOffMode, formatMode, sizeForMean } from '../../machines/repair/index.ts';
import type { Claim, Experiment, Measurement } from '../kit/claim.ts';
import { numberText } from '../kit/format.ts';
import { measureMean, measureShare } from '../kit/measure.ts';
import { answering, judge } from '../kit/verdict.ts';
import { TIERS } from '../../properties/repair/setting.ts';
import { sample } from '../../properties/repair/simulate.ts';
import { FINDINGS } from '../../properties/repair/findings.ts';
import { exampleOf, modesOf, sampling } from './params.ts';

function measurePercent(successes: number, trials: number): Measurement {
  const { value, interval: [low, high] = [value, value], samples } = measureShare(successes, trials);
  return { value: 100 * value, interval: [100 * low, 100 * high], samples };
}

/** The example of §4, case 1. */
const QUICK_AND_SLOW = 'backoff-mode:(1, 20, 30, 20)';

export const quickStart: Experiment = {
  title: `Quick and slow repair, under ${QUICK_AND_SLOW}`,
  async run(context) {
    const audience = { fast: 1, slow: 1, modes: QUICK_AND_SLOW };
    const runs = await sample(audience, sampling(context, 8), (outcome) => outcome.repairs().map(({ start }) => start));
    const claim = (id: string, quantity: string, exact: number, holds: (starts: number[]) => boolean): Claim => {
      const measured = measurePercent(runs.filter(holds).length, runs.length);
      const judgement = judge(measured.value === 100, FINDINGS.R2);
      return {
        id,
        quantity,
        section: '§4, case 1',
        paper: 'all of them',
        unit: '%',
        exact,
        measured,
        ...judgement,
      };
    };
    return {
      claims: [
        {
          ...claim('within-10-s', 'Fast clients that start within 10 s', 50, ([fast]) => fast <= 10),
          note: 'R2: the rule above the example gives X = 20 s, and so does its wait of 30 s for the slow class.',
        },
        claim('within-50-s', 'Slow clients that start from 30 to 50 s', 100, ([, slow]) => slow >= 30 && slow <= 50),
      ],
    };
  },
};

/** The order in which the paper lists them. */
const [BRONZE, SILVER, GOLD] = [0, 1, 2];
const MEAN_STARTS = {
  fast: ({ fastWindow }: BackOffMode): number => fastWindow / 2,
  slow: ({ slowOffset, slowWindow }: BackOffMode): number => slowOffset + slowWindow / 2,
};

export const tiers: Experiment = {
  title: 'Bronze, Silver and Gold',
  async run(context) {
    const modes = modesOf(context.params, 'tierModes', 3);
    const lines = modes.map(formatMode).join('\n');
    // One client of each class in each tier, so that every run gives one independent comparison.
    const runs = await sample({ fast: 3, slow: 3, modes: lines }, sampling(context, 8), (outcome) => {
      const starts = outcome.repairs().map(({ start }) => start);
      return { fast: starts.slice(0, 3), slow: starts.slice(3) };
    });
    const compare = (name: keyof typeof MEAN_STARTS, tier: string, index: number): Claim => {
      const leads = runs.map((run) => run[name][index] - run[name][GOLD]);
      const measured = measureMean(leads);
      const first = leads.filter((lead) => lead > 0).length / runs.length;
      return {
        id: `gold-first/${name}/${tier.toLowerCase()}`,
        quantity: `Mean time by which a ${name} Gold client starts before a ${name} ${tier} one`,
        section: '§4, case 3',
        ...answering(context.params.tierModes === TIERS, 'Gold users repair faster', judge(measured.value > 0)),
        unit: 's',
        exact: MEAN_STARTS[name](modes[index]) - MEAN_STARTS[name](modes[GOLD]),
        measured,
        note: `Gold was first in ${numberText(100 * first)}% of the runs.`,
      };
    };
    return {
      claims: (['fast', 'slow'] as const).flatMap((name) => [
        compare(name, 'Silver', SILVER),
        compare(name, 'Bronze', BRONZE),
      ]),
    };
  },
};

export const twoClients: Experiment = {
  title: "The smallest case of the paper's rule: two clients, sized for a load of 1",
  async run(context) {
    const { demand, audience } = exampleOf(context.params);
    const mode = sizeForMean({
      ...demand,
      fast: { ...demand.fast, clients: 2 },
      slow: { ...demand.slow, clients: 0 },
      load: 1,
    });
    const pair = { ...audience, fast: 2, slow: 0, modes: formatMode(mode) };
    const peaks = await sample(pair, sampling(context, 8), ({ peak }) => peak);
    const claim: Claim = {
      id: 'two-clients',
      quantity: 'Runs in which the two repairs overlap',
      section: '§5',
      unit: '%',
      exact: 75,
      measured: measurePercent(peaks.filter((peak) => peak > 1).length, peaks.length),
    };
    return { claims: [claim] };
  },
};

export const stranded: Experiment = {
  title: 'Two servers, one of them dead',
  async run(context) {
    const audience = { fast: 18, slow: 2, modes: QUICK_AND_SLOW, servers: 2, deadServers: 1 };
    const claim = async (id: string, how: string, exact: number, mutant: 'none' | 'no-fail-over'): Promise<Claim> => {
      const runs = await sample({ ...audience, mutant }, sampling(context, 0.5), (outcome) => outcome.repairs());
      const repairs = runs.flat();
      return {
        id: `stranded/${id}`,
        quantity: `Clients that never complete the file, ${how}`,
        section: '§3.2',
        unit: '%',
        exact,
        measured: measurePercent(repairs.filter(({ end }) => Number.isNaN(end)).length, repairs.length),
      };
    };
    const published = await claim('published', 'as published', 50, 'no-fail-over');
    const note = 'R8: the paper claims nothing about servers that fail.';
    return { claims: [{ ...published, note }, await claim('fail-over', 'with our fail-over', 0, 'none')] };
  },
};
