import { intervals, meanPenalty, METRICS } from '../../machines/staleness/index.ts';
import type { Claim, Experiment, Figure, Row } from '../kit/claim.ts';
import { numberText } from '../kit/format.ts';
import { agrees, measureMean } from '../kit/measure.ts';
import { judge } from '../kit/verdict.ts';
import { sample } from '../../properties/staleness/sample.ts';
import { metricName, unitOf } from './judge.ts';
import { paramsOf } from './params.ts';

/** An update every 1 and a pull every 2, a time φ after an update: the oldest missing update grows to age 1 + φ. */
const LOCKED: Record<keyof typeof METRICS, (phase: number) => number> = {
  stale: (phase) => (1 + phase) / 2,
  age: (phase) => (1 + phase) ** 2 / 4,
  missing: (phase) => phase + 1 / 2,
  'summed-age': (phase) => ((1 + phase) ** 2 + phase ** 2) / 4,
};

/** A timer waits at least 1 ms, which stands for far less than this many days. */
const SHORTEST_WAIT = 1e-5;

export const phaseLock: Experiment = {
  title: 'Phase lock: an update every day and a pull every two',
  async run({ seed, params }) {
    const { lockPhase } = paramsOf(params);
    const [updates, pulls] = [intervals('constant', 1), intervals('constant', 2)];
    const claims: Claim[] = [];
    const rows: Row[] = [];
    for (const phase of new Set([0, 0.25, 0.5, 0.75, 0.95, lockPhase].toSorted((a, b) => a - b))) {
      const setup = {
        sources: [{ updates: { ...updates, phase: 1 }, pulls }],
        phases: [phase],
        warmUp: 4,
        duration: 100,
      };
      const [path] = await sample(setup, { seed, runs: 1 }, (whole) => whole);
      for (const [name, metric] of Object.entries(METRICS)) {
        const measured = measureMean([path.penalty(metric)]);
        const [exact, theorem] = [LOCKED[name as keyof typeof METRICS](phase), meanPenalty(metric, updates, pulls)];
        rows.push({ metric: metricName(metric), phase, measured: measured.value, exact, theorem });
        if (phase !== lockPhase) continue;
        claims.push({
          id: `phase-lock/${name}`,
          quantity: `${metricName(metric)}, with each pull ${phase} days after an update`,
          section: 'slide "Staleness Cost"',
          paper: 'the penalty depends on the phase',
          unit: unitOf(metric),
          exact,
          measured,
          ...judge(
            agrees(measured, exact, SHORTEST_WAIT) &&
              !agrees(measured, LOCKED[name as keyof typeof METRICS]((phase + 0.5) % 1)),
          ),
          note: `The theorems give the mean over phases, ${numberText(theorem)}.`,
        });
      }
    }
    const figure: Figure = {
      id: 'phase-lock',
      title: 'The penalty of a run depends on its phase; the theorems (dashed) give only the mean over phases',
      rows,
      plot: (Plot) => ({
        x: { label: 'Days from an update to the pull' },
        y: { label: 'Mean penalty, with x in days', grid: true, zero: true },
        color: { legend: true },
        marks: [
          Plot.line(rows, { x: 'phase', y: 'theorem', stroke: 'metric', strokeDasharray: '4 3' }),
          Plot.line(rows, { x: 'phase', y: 'measured', stroke: 'metric', marker: true, curve: 'monotone-x' }),
        ],
      }),
    };
    return { claims, figures: [figure] };
  },
};
