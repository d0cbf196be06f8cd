import { expectation, intervals, meanPenalty, METRICS } from '../../machines/staleness/index.ts';
import type { Claim, Experiment, Figure, Measurement, Row } from '../kit/claim.ts';
import { agrees, measureMean } from '../kit/measure.ts';
import { judge } from '../kit/verdict.ts';
import { sample, type Setup } from '../../properties/staleness/sample.ts';
import { plotted, unitOf } from './judge.ts';
import { type Given, paramsOf, ratesText } from './params.ts';

type Pulls = 'constant' | 'exponential';

/** `length` is in mean times between the pulls of all replicas together. */
function setupOf({ updateRate, pullRate }: Given, count: number, kind: Pulls, length: number): Setup {
  const sources = [{ updates: intervals('exponential', 1 / updateRate), pulls: intervals(kind, count / pullRate) }];
  return { sources, replicas: count, warmUp: Math.max(20, count) / pullRate, duration: length / pullRate };
}

async function staleOf(setup: Setup, seed: number, runs: number): Promise<Measurement> {
  return measureMean(await sample(setup, { seed, runs }, (path) => path.penalty(METRICS.stale)));
}

function mergedClaim(id: string, quantity: string, exact: number, measured: Measurement): Claim {
  return {
    id: `replicas/${id}`,
    quantity,
    section: 'slide "Load-Balancing"',
    paper: 'they act as one replica with the merged pulls',
    unit: unitOf(METRICS.stale),
    exact,
    measured,
    ...judge(agrees(measured, exact)),
  };
}

function replicasFigure(given: Given, rows: readonly Row[]): Figure {
  return {
    id: 'replicas',
    title: `One rate of pulls split among replicas, for ${ratesText(given)}: the merged process (lines) and runs (dots)`,
    rows,
    plot: (Plot) => ({
      x: { label: 'Replicas', ticks: given.replicaCounts, tickFormat: 'd' },
      y: { label: 'Stale fraction at the freshest (share of the time)', grid: true, nice: true },
      color: { legend: true, tickFormat: (kind: string) => `${kind} pulls` },
      marks: [
        Plot.line(rows, { x: 'replicas', y: 'exact', z: 'pulls', stroke: 'pulls', curve: 'monotone-x' }),
        Plot.ruleX(rows, { x: 'replicas', y1: 'low', y2: 'high', stroke: 'pulls' }),
        Plot.dot(rows, { x: 'replicas', y: 'measured', fill: 'pulls', r: 3.5 }),
      ],
    }),
  };
}

export const replicas: Experiment = {
  title: 'm replicas at λ/m each, read at the freshest, for Poisson updates',
  async run({ seed, params, progress }) {
    const given = paramsOf(params);
    const [updates, gap] = [intervals('exponential', 1 / given.updateRate), 1 / given.pullRate];
    const alone = (kind: Pulls, mean: number): number => meanPenalty(METRICS.stale, updates, intervals(kind, mean));
    // The copy is stale if the time since the last pull of any replica, which has this tail, exceeds that since an update.
    const overPhases = (m: number): number =>
      expectation(updates, (age) => Math.max(0, 1 - age / (m * gap)) ** m, m * gap);
    const counts = [...new Set(given.replicaCounts)].toSorted((a, b) => a - b);
    const claims: Claim[] = [];
    const rows: Row[] = [];
    for (const m of counts) {
      for (const pulls of ['constant', 'exponential'] as const) {
        const exact = pulls === 'constant' ? overPhases(m) : alone(pulls, gap);
        const measured = await staleOf(setupOf(given, m, pulls, 140), seed, 200);
        const quantity = `Stale fraction for m = ${m} and ${pulls} pulls${pulls === 'constant' ? ' in random phases' : ''}`;
        claims.push(mergedClaim(`${pulls}/m=${m}`, quantity, exact, measured));
        rows.push({ replicas: m, pulls, exact, ...plotted(measured) });
        progress(rows.length / (2 * counts.length + 3));
      }
    }
    // Two replicas with one period keep their phases, and their merged pulls are then constant too.
    for (const [name, phases, merged] of [
      ['staggered', [0, gap], gap],
      ['in-step', [gap, gap], 2 * gap],
    ] as const) {
      const measured = await staleOf({ ...setupOf(given, 2, 'constant', 1000), phases }, seed, 30);
      const quantity = `Stale fraction for m = 2 and constant pulls that are ${name.replace('-', ' ')}`;
      claims.push(mergedClaim(name, quantity, alone('constant', merged), measured));
    }
    const reading = { ...setupOf(given, 2, 'exponential', 500), readEvery: gap };
    const measured = measureMean(await sample(reading, { seed, runs: 30 }, (path) => path.staleReads));
    const quantity = "A consumer's stale reads at random times, for m = 2 and exponential pulls";
    claims.push({ ...mergedClaim('consumer', quantity, alone('exponential', gap), measured), unit: 'of the reads' });
    return { claims, figures: [replicasFigure(given, rows)] };
  },
};
