// The claims that a few dozen clients are enough to measure.

import { mean } from 'simple-statistics';
import { formatMode, sizeForMean } from '../../../machines/repair/index.ts';
import type { Claim, Experiment } from '../../claims/claim.ts';
import { measureMean, measureShare } from '../../claims/measure.ts';
import { TIERS } from '../setting.ts';
import { type Repair, sample } from '../simulate.ts';
import { DEMAND, sampling, verdictOf } from './common.ts';

/** The order in which the paper lists them. */
const [BRONZE, SILVER, GOLD] = [0, 1, 2];

export const tiers: Experiment = {
  title: 'Bronze, Silver and Gold',
  async run(context) {
    // One client of each class in each tier, so that every run gives one independent comparison.
    const runs = await sample({ fast: 3, slow: 3, modes: TIERS }, sampling(context, 8), (outcome) => {
      const starts = outcome.repairs().map(({ start }) => start);
      return { fast: starts.slice(0, 3), slow: starts.slice(3) };
    });
    const shareOf = (holds: (run: (typeof runs)[number]) => boolean): ReturnType<typeof measureShare> =>
      measureShare(runs.filter(holds).length, runs.length);
    const goldFirst = (id: string, whom: string, exact: number, holds: Parameters<typeof shareOf>[0]): Claim => {
      const measured = shareOf(holds);
      return {
        id: `gold-first/${id}`,
        quantity: `Chance that ${whom}`,
        paper: 'Gold is faster',
        exact,
        measured,
        verdict: measured.value === 1 ? 'reproduced' : measured.value > 0.5 ? 'qualified' : 'refuted',
        note: 'R7: it holds only on average, and only within a class.',
      };
    };
    const withinTen = shareOf(({ fast }) => fast[BRONZE] <= 10);
    const modeZero = measureMean(runs.map(({ fast }) => fast[0]));
    const lastMode = mean(runs.map(({ fast }) => fast[2]));
    const claims: Claim[] = [
      {
        id: 'within-10-s',
        quantity: 'Share of fast clients that start within 10 s under (1, 20, 30, 20)',
        paper: 'all',
        exact: 0.5,
        measured: withinTen,
        verdict: verdictOf(withinTen.value === 1),
        note: 'R2: the window is X = 20 s.',
      },
      {
        id: 'mode-0',
        quantity: 'Mean start of a fast client in mode 0',
        paper: 'mode 0 is Gold, the fastest',
        unit: 's',
        exact: 10,
        measured: modeZero,
        verdict: verdictOf(modeZero.value <= lastMode),
        note: `R6: the example lists Bronze first. In mode 2 the mean is ${lastMode.toFixed(1)} s.`,
      },
      goldFirst('silver', 'fast Gold starts before fast Silver', 0.75, ({ fast }) => fast[GOLD] < fast[SILVER]),
      goldFirst('bronze', 'fast Gold starts before fast Bronze', 0.875, ({ fast }) => fast[GOLD] < fast[BRONZE]),
      goldFirst('slow', 'slow Gold starts before fast Bronze', 0, ({ fast, slow }) => slow[GOLD] < fast[BRONZE]),
    ];
    return { claims };
  },
};

export const twoClients: Experiment = {
  title: 'The smallest case: two clients, sized for a load of 1',
  async run(context) {
    const mode = sizeForMean({
      ...DEMAND,
      fast: { clients: 2, seconds: 10 },
      slow: { clients: 0, seconds: 20 },
      load: 1,
    });
    const peaks = await sample({ fast: 2, slow: 0, modes: formatMode(mode) }, sampling(context, 8), ({ peak }) => peak);
    const measured = measureShare(peaks.filter((peak) => peak > 1).length, peaks.length);
    const claim: Claim = {
      id: 'two-clients',
      quantity: 'Chance that the two repairs overlap',
      paper: 'a maximum of 1',
      exact: 0.75,
      measured,
      verdict: verdictOf(measured.value === 0),
    };
    return { claims: [claim] };
  },
};

export const stranded: Experiment = {
  title: 'Two servers, one of them dead',
  async run(context) {
    const audience = { fast: 18, slow: 2, modes: 'backoff-mode:(1, 20, 30, 20)', servers: 2, deadServers: 1 };
    const measure = async (mutant: 'none' | 'no-fail-over'): Promise<Pick<Claim, 'measured' | 'verdict'>> => {
      const runs = await sample({ ...audience, mutant }, sampling(context, 0.5), (outcome) => outcome.repairs());
      const repairs: Repair[] = runs.flat();
      const measured = measureShare(repairs.filter(({ end }) => Number.isNaN(end)).length, repairs.length);
      return { measured, verdict: verdictOf(measured.value === 0) };
    };
    const published = await measure('no-fail-over');
    const sound = await measure('none');
    const quantity = 'Share of clients that never complete the file';
    const claims: Claim[] = [
      {
        id: 'stranded/published',
        quantity: `${quantity}, as published`,
        paper: 'every client repairs',
        exact: 0.5,
        measured: published.measured,
        verdict: published.verdict === 'refuted' && sound.verdict === 'reproduced' ? 'qualified' : published.verdict,
        note: 'R8: it holds only while no server fails, or with a time-out and a second choice.',
      },
      {
        id: 'stranded/fail-over',
        quantity: `${quantity}, with fail-over`,
        paper: 'every client repairs',
        exact: 0,
        ...sound,
      },
    ];
    return { claims };
  },
};
