import { max, min, sum } from 'simple-statistics';
import { binomialMass, type Demand } from '../../machines/repair/index.ts';
import type { Claim, Experiment, Figure, Measurement, Row } from '../kit/claim.ts';
import { agrees, measureMean } from '../kit/measure.ts';
import { answering, judge } from '../kit/verdict.ts';
import { lastEnd, type Outcome, type Repair, sample } from '../../properties/repair/simulate.ts';
import { FINDINGS } from '../../properties/repair/findings.ts';
import { periodText, plateausOf } from './expected-load.ts';
import { type Example, exampleOf, sampling } from './params.ts';

/** The most repairs in a figure, and the most points of the load. */
const MOST_DRAWN = 1000;

/** At any instant of the fast plateau the load is binomial. */
function chanceOver({ fast: { clients }, load }: Demand): number {
  return 1 - sum(Array.from({ length: load + 1 }, (_, count) => binomialMass(clients, count, load / clients)));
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

function figuresOfRun({ demand, mode }: Example, outcome: Outcome): Figure[] {
  const repairs = outcome.repairs();
  const [fast, slow] = [repairs.slice(0, demand.fast.clients), repairs.slice(demand.fast.clients)];
  const end = mode.slowOffset + mode.slowWindow + demand.slow.seconds;
  const step = Math.ceil(end / MOST_DRAWN);
  const point = (_: unknown, index: number): Row => ({
    second: index * step,
    load: outcome.meanLoad(index * step, (index + 1) * step),
  });
  return [
    dispersion('figure-1', 'Figure 1: the repairs of the fast clients, in one run', fast.slice(0, MOST_DRAWN)),
    dispersion('figure-2', 'Figure 2: the repairs of the slow clients', slow.slice(0, MOST_DRAWN)),
    {
      id: 'load',
      title: `The load of the same run, in steps of ${step} s, and the ${demand.load} that it is sized for`,
      rows: Array.from({ length: Math.ceil(end / step) }, point),
      plot: (Plot, rows) => ({
        x: { label: 'Seconds since the end of delivery' },
        y: { label: 'Repairs in progress', grid: true, zero: true },
        marks: [Plot.lineY(rows, { x: 'second', y: 'load', stroke: 'steelblue' }), Plot.ruleY([demand.load])],
      }),
    },
  ];
}

function histogram(peaks: readonly number[], load: number): Figure {
  const from = Math.min(load, min([...peaks]));
  return {
    id: 'peaks',
    title: 'The peak load of each run',
    rows: Array.from({ length: max([...peaks]) - from + 1 }, (_, index) => ({
      peak: from + index,
      runs: peaks.filter((peak) => peak === from + index).length,
    })),
    plot: (Plot, rows) => ({
      x: { label: 'Peak load (repairs in progress)', interval: 1 },
      y: { label: 'Runs', grid: true },
      marks: [Plot.barY(rows, { x: 'peak', y: 'runs', fill: 'steelblue' })],
    }),
  };
}

export const example: Experiment = {
  title: "The worked example, with the windows of the paper's rule",
  async run(context) {
    const given = exampleOf(context.params);
    const { demand, mode, audience, isPapers } = given;
    const { load } = demand;
    const plateaus = plateausOf(demand, mode);
    let figures: Figure[] = [];
    const runs = await sample(audience, sampling(context, 1), (outcome, index) => {
      if (index === 0) figures = figuresOfRun(given, outcome);
      return {
        peak: outcome.peak,
        fast: outcome.meanLoad(...plateaus.fast),
        slow: outcome.meanLoad(...plateaus.slow),
        over: outcome.meanLoad(...plateaus.fast, (total) => Number(total > load)),
        lastEnd: lastEnd(outcome),
      };
    });
    const meanOf = (key: keyof (typeof runs)[number]): Measurement => measureMean(runs.map((run) => run[key]));
    const peaks = runs.map(({ peak }) => peak);
    const held = peaks.filter((peak) => peak <= load).length;
    const section = '§5';
    const plateau = (name: keyof typeof plateaus): Claim => ({
      id: `mean-load/${name}`,
      quantity: `Mean load of the ${demand[name].clients} ${name} clients, ${periodText(plateaus[name])}`,
      section,
      ...answering(isPapers, `an average of ${load}`, judge(agrees(meanOf(name), load))),
      unit: 'repairs',
      exact: load,
      measured: meanOf(name),
    });
    const claims: Claim[] = [
      plateau('fast'),
      plateau('slow'),
      {
        id: 'peak',
        quantity: `Peak load of a run, under ${audience.modes}`,
        section,
        ...answering(isPapers, `a maximum of ${load}`, judge(held === runs.length, FINDINGS.R1)),
        unit: 'repairs',
        measured: meanOf('peak'),
        note: `R1: §5 also calls ${load} an average, and that is what the rule fixes. The peaks ran from ${min(peaks)} to ${max(peaks)}, and ${held} of ${runs.length} stayed within ${load}.`,
      },
      {
        id: 'time-over',
        quantity: `Time with a load above ${load}, ${periodText(plateaus.fast)}`,
        section,
        unit: 'of the time',
        exact: chanceOver(demand),
        measured: meanOf('over'),
      },
      {
        id: 'last-repair',
        quantity: 'End of the last repair',
        section,
        unit: 's',
        exact: plateaus.slow[0] + (mode.slowWindow * audience.slow) / (audience.slow + 1),
        measured: meanOf('lastEnd'),
      },
    ];
    return { claims, figures: [...figures, histogram(peaks, load)] };
  },
};
