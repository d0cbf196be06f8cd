import { basename } from 'node:path';
import { intervals, METRICS, penaltyAt } from '../../machines/staleness/index.ts';
import type { Claim, Experiment } from '../kit/claim.ts';
import { numberText } from '../kit/format.ts';
import { agrees } from '../kit/measure.ts';
import { judge } from '../kit/verdict.ts';
import { fileUpdates } from '../../properties/staleness/demand.ts';
import type { TimeUnit } from '../../properties/staleness/moments.ts';
import { sample } from '../../properties/staleness/sample.ts';
import { bandwidthFigure, rateForTarget, staleAt } from './bandwidth.ts';
import { againstTheorem, FORMULAS, metricName, ownMetrics, theoremOf, unitOf } from './judge.ts';
import { paramsOf } from './params.ts';

/** A longer file is measured on stretches of this many mean gaps, from random starts. */
const LONGEST_RUN = 20_000;

export const ownFile: Experiment = {
  title: 'Your update times',
  async run({ seed, params }) {
    const { updatesFile, column, timeUnit, staleTarget, weight } = paramsOf(params);
    if (!updatesFile) return { claims: [] };
    const updates = fileUpdates(updatesFile, 'day', { column, unit: (timeUnit as TimeUnit) || undefined });
    const name = basename(updatesFile);
    const { mean, gaps, readAs } = updates;
    const events = Math.min(LONGEST_RUN, gaps.length * Math.ceil(1000 / gaps.length));
    // Random pulls cannot lock on to a period in the file.
    const pair = { updates, pulls: intervals('exponential', mean) };
    const setup = { sources: [pair], warmUp: 20 * mean, duration: events * mean };
    const metrics = Object.entries({ ...METRICS, ...ownMetrics(weight) });
    const byRun = await sample(setup, { seed, runs: 30 }, (path) =>
      metrics.map(([, metric]) => ({ value: path.penalty(metric) })),
    );
    const claims = metrics.map(([id, metric], index): Claim => {
      const readings = byRun.map((all) => all[index]);
      return {
        id: `file/${id}`,
        quantity: `${metricName(metric)}: ${name}, read as ${readAs} and pulled at random as often as it changes (${numberText(1 / mean)} a day)`,
        section: `Theorem ${theoremOf(metric)}`,
        paper: FORMULAS[metric.penalty],
        unit: unitOf(metric),
        ...againstTheorem(metric, pair, readings),
      };
    });
    const poisson = intervals('exponential', mean);
    const [rate, poissonRate] = [rateForTarget(updates, staleTarget), rateForTarget(poisson, staleTarget)];
    const [exact, measured] = [penaltyAt(METRICS.stale, updates, rate), await staleAt(updates, rate, 2 * events, seed)];
    claims.push({
      id: 'file/bandwidth',
      quantity: `Stale fraction of ${name} at ${numberText(rate)} evenly spaced pulls a day`,
      section: 'Theorem 1',
      paper: FORMULAS.source,
      unit: unitOf(METRICS.stale),
      exact,
      measured,
      ...judge(agrees(measured, exact)),
      note: `Poisson updates at the same rate would need ${numberText(poissonRate)} pulls a day.`,
    });
    const rates = [1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4].map((factor) => factor * poissonRate);
    const kinds = { [`File ${name}`]: updates, Poisson: poisson };
    return { claims, figures: [await bandwidthFigure('file', kinds, rates, staleTarget, seed)] };
  },
};
