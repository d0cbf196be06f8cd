import { expectation, intervals, meanPenalty, METRICS } from '../../../machines/staleness/index.ts';
import type { Claim, Experiment, Figure, Measurement, Row } from '../../claims/claim.ts';
import { numberText } from '../../claims/format.ts';
import { agrees, measureMean } from '../../claims/measure.ts';
import { sample, type Setup } from '../sample.ts';
import { metricName, plotted, verdictOn } from './judge.ts';

const POISSON = intervals('exponential', 1);

/** The stale fraction at μ = 1 when the time since the last download, A, has this tail: P(U < A). */
function staleFor(tail: (age: number) => number, end: number): number {
  return expectation(POISSON, tail, { kink: end });
}

function replicasAt(count: number, kind: 'constant' | 'exponential', duration: number): Setup {
  return { sources: [{ updates: POISSON, pulls: intervals(kind, count) }], replicas: count, warmUp: 20, duration };
}

async function staleOf(setup: Setup, seed: number, runs: number): Promise<Measurement> {
  return measureMean(await sample(setup, { seed, runs }, (path) => path.penalty(METRICS.stale)));
}

function replicasFigure(rows: readonly Row[]): Figure {
  return {
    id: 'replicas',
    title: 'Splitting one rate of pulls among replicas never helps: the merged process (lines) and runs (dots)',
    rows,
    plot: (Plot) => ({
      x: { label: 'Replicas', ticks: [1, 2, 4, 10] },
      y: { label: 'Stale fraction at the freshest', grid: true, nice: true },
      color: { legend: true },
      marks: [
        Plot.line(rows, { x: 'replicas', y: 'exact', stroke: 'pulls', curve: 'monotone-x' }),
        Plot.ruleX(rows, { x: 'replicas', y1: 'low', y2: 'high', stroke: 'pulls' }),
        Plot.dot(rows, { x: 'replicas', y: 'measured', fill: 'pulls', r: 3.5 }),
      ],
    }),
  };
}

export const replicas: Experiment = {
  title: 'm replicas at λ/m each, read at the freshest, for Poisson updates and λ = μ = 1',
  async run({ seed, progress }) {
    const paper = 'They act as one replica with the merged pulls';
    const overPhases = (m: number): number => staleFor((age) => Math.max(0, 1 - age / m) ** m, m);
    const claims: Claim[] = [];
    const rows: Row[] = [];
    for (const m of [1, 2, 4, 10]) {
      for (const pulls of ['constant', 'exponential'] as const) {
        const exact = pulls === 'constant' ? overPhases(m) : meanPenalty(METRICS.stale, POISSON, POISSON);
        const measured = await staleOf(replicasAt(m, pulls, 140), seed, 200);
        const quantity = `Stale fraction for m = ${m} and ${pulls} pulls${pulls === 'constant' ? ' in random phases' : ''}`;
        claims.push({
          id: `replicas/${pulls}/m=${m}`,
          quantity,
          paper,
          exact,
          measured,
          verdict: verdictOn(measured, exact),
        });
        rows.push({ replicas: m, pulls, exact, ...plotted(measured) });
        progress(rows.length / 11);
      }
    }
    for (const [name, phases, period] of [
      ['staggered', [0, 1], 1],
      ['in-step', [1, 1], 2],
    ] as const) {
      const exact = meanPenalty(METRICS.stale, POISSON, intervals('constant', period));
      const measured = await staleOf({ ...replicasAt(2, 'constant', 1000), phases }, seed, 30);
      claims.push({
        id: `T4/${name}`,
        quantity: `Stale fraction for m = 2 and constant pulls that are ${name.replace('-', ' ')}`,
        paper: `${paper}, which over all phases gives ${numberText(overPhases(2))}`,
        exact,
        measured,
        verdict: verdictOn(measured, overPhases(2), exact),
        note: 'Replicas with one constant period keep their phases, so a run does not converge to the mean over phases.',
      });
    }
    const reading = { ...replicasAt(2, 'exponential', 500), readEvery: 1 };
    const measured = measureMean(await sample(reading, { seed, runs: 30 }, (path) => path.staleReads));
    const exact = meanPenalty(METRICS.stale, POISSON, POISSON);
    claims.push({
      id: 'replicas/consumer',
      quantity: "The share of a consumer's reads that are stale, for m = 2 and exponential pulls",
      paper: 'A read at a random time meets the time average',
      exact,
      measured,
      verdict: verdictOn(measured, exact),
    });
    return { claims, figures: [replicasFigure(rows)] };
  },
};

/** An update every 1 and a pull every 2, a time φ after an update: the oldest missing update grows to age 1 + φ. */
const LOCKED: Record<keyof typeof METRICS, (phase: number) => number> = {
  stale: (phase) => (1 + phase) / 2,
  age: (phase) => (1 + phase) ** 2 / 4,
  missing: (phase) => phase + 1 / 2,
  'summed-age': (phase) => ((1 + phase) ** 2 + phase ** 2) / 4,
};

export const phaseLock: Experiment = {
  title: 'Phase lock: an update every 1 and a pull every 2',
  async run({ seed }) {
    const [updates, pulls] = [intervals('constant', 1), intervals('constant', 2)];
    const claims: Claim[] = [];
    const rows: Row[] = [];
    for (const phase of [0, 0.25, 0.5, 0.75, 0.95]) {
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
        if (phase !== 0.25) continue;
        claims.push({
          id: `phase-lock/${name}`,
          quantity: `${metricName(metric)}, with each pull 0.25 after an update`,
          paper: `It depends on the phase, so the theorem's ${numberText(theorem)} does not apply`,
          exact,
          measured,
          verdict: agrees(measured, exact) && !agrees(measured, theorem) ? 'reproduced' : 'refuted',
        });
      }
    }
    const figure: Figure = {
      id: 'phase-lock',
      title: 'The penalty of a run depends on its phase; the theorems (dashed) give only the mean over phases',
      rows,
      plot: (Plot) => ({
        x: { label: 'Time from an update to the pull' },
        y: { label: 'Mean penalty', grid: true, zero: true },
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
