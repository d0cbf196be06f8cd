import { max, min, sum } from 'simple-statistics';
import { binomialMass } from '../../../machines/repair/index.ts';
import type { Claim, Experiment, Figure, Row } from '../../claims/claim.ts';
import { agrees, measureMean, measureShare } from '../../claims/measure.ts';
import { type Outcome, type Repair, sample } from '../simulate.ts';
import { DEMAND, EXAMPLE, MAXIMUM, sampling, verdictOf } from './common.ts';

const { load: LOAD } = DEMAND;
/** Where the expected load is level: from one repair time after a window opens until it closes. */
const PLATEAUS = { fast: [10, 450], slow: [480, 560] } as const;

/** At any instant of the fast plateau the load is binomial. */
function chanceOver(): number {
  const { clients } = DEMAND.fast;
  return 1 - sum(Array.from({ length: LOAD + 1 }, (_, load) => binomialMass(clients, load, LOAD / clients)));
}

function dispersion(id: string, title: string, repairs: readonly Repair[]): Figure {
  return {
    id,
    title,
    rows: repairs.map(({ start, end }, index) => ({ client: index + 1, start, end })),
    plot: (Plot, rows) => ({
      x: { label: 'Client' },
      y: { label: 'Seconds since the end of delivery', grid: true },
      marks: [
        Plot.ruleX(rows, { x: 'client', y1: 'start', y2: 'end', stroke: 'steelblue' }),
        Plot.dot(rows, { x: 'client', y: 'start', r: 2 }),
      ],
    }),
  };
}

function figuresOfRun(outcome: Outcome): Figure[] {
  const repairs = outcome.repairs();
  const second = (_: unknown, at: number): Row => ({ second: at, load: outcome.meanLoad(at, at + 1) });
  return [
    dispersion('figure-1', 'Figure 1: the repairs of the 900 fast clients', repairs.slice(0, EXAMPLE.fast)),
    dispersion('figure-2', 'Figure 2: the repairs of the 100 slow clients', repairs.slice(EXAMPLE.fast)),
    {
      id: 'load',
      title: 'The load of the same run, second by second, against the stated maximum',
      rows: Array.from({ length: 580 }, second),
      plot: (Plot, rows) => ({
        x: { label: 'Seconds since the end of delivery' },
        y: { label: 'Repairs in progress', grid: true, zero: true },
        marks: [Plot.lineY(rows, { x: 'second', y: 'load', stroke: 'steelblue' }), Plot.ruleY([LOAD])],
      }),
    },
  ];
}

function histogram(peaks: readonly number[]): Figure {
  const from = Math.min(LOAD, min([...peaks]));
  return {
    id: 'peaks',
    title: 'The peak load of each run',
    rows: Array.from({ length: max([...peaks]) - from + 1 }, (_, index) => ({
      peak: from + index,
      runs: peaks.filter((peak) => peak === from + index).length,
    })),
    plot: (Plot, rows) => ({
      x: { label: 'Peak load', type: 'band' },
      y: { label: 'Runs', grid: true },
      marks: [Plot.barY(rows, { x: 'peak', y: 'runs', fill: 'steelblue' })],
    }),
  };
}

export const example: Experiment = {
  title: `The 1,000-client example, ${EXAMPLE.modes}`,
  async run(context) {
    let figures: Figure[] = [];
    const runs = await sample(EXAMPLE, sampling(context, 1), (outcome, index) => {
      if (index === 0) figures = figuresOfRun(outcome);
      return {
        peak: outcome.peak,
        fast: outcome.meanLoad(...PLATEAUS.fast),
        slow: outcome.meanLoad(...PLATEAUS.slow),
        over: outcome.meanLoad(...PLATEAUS.fast, (load) => Number(load > LOAD)),
        lastEnd: max(outcome.repairs().map(({ end }) => end)),
      };
    });
    const meanOf = (key: keyof (typeof runs)[number]): ReturnType<typeof measureMean> =>
      measureMean(runs.map((run) => run[key]));
    const peaks = runs.map(({ peak }) => peak);
    const held = measureShare(peaks.filter((peak) => peak <= LOAD).length, runs.length);
    const plateau = (name: keyof typeof PLATEAUS): Claim => ({
      id: `mean-load/${name}`,
      quantity: `Mean load from ${PLATEAUS[name].join(' to ')} s, the ${name} class`,
      paper: `an average of ${LOAD}`,
      exact: LOAD,
      measured: meanOf(name),
      verdict: verdictOf(agrees(meanOf(name), LOAD)),
    });
    const claims: Claim[] = [
      plateau('fast'),
      plateau('slow'),
      {
        id: 'peak',
        quantity: 'Peak load of a run',
        paper: MAXIMUM,
        measured: meanOf('peak'),
        verdict: verdictOf(held.value === 1),
        note: `R1: the sizing rule fixes the mean. The peaks ran from ${min(peaks)} to ${max(peaks)}.`,
      },
      {
        id: 'time-over',
        quantity: `Share of the fast plateau with a load above ${LOAD}`,
        paper: 'none',
        exact: chanceOver(),
        measured: meanOf('over'),
        verdict: verdictOf(meanOf('over').value === 0),
      },
      {
        id: 'last-repair',
        quantity: 'End of the last repair',
        paper: 'by 460 + 100 + 20',
        unit: 's',
        exact: 480 + (100 * EXAMPLE.slow) / (EXAMPLE.slow + 1),
        measured: meanOf('lastEnd'),
        verdict: verdictOf(runs.every(({ lastEnd }) => lastEnd <= 580)),
      },
    ];
    return { claims, figures: [...figures, histogram(peaks)] };
  },
};
