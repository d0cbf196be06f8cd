import { EQUAL_WEIGHTS, type Metrics } from '../../../machines/overlay/index.ts';
import type { Claim, Experiment } from '../../claims/claim.ts';
import { measureMean } from '../../claims/measure.ts';
import { AS_PUBLISHED } from '../cluster.ts';
import { BATCH_SIZES, BATCHES, benchFor, ONE_OF_EACH } from './trial.ts';
import { bySign, columns } from './verdict.ts';

const RELAYS = 50;
const METRICS = Object.keys(EQUAL_WEIGHTS) as (keyof Metrics)[];

export const ablation: Experiment = {
  title: 'What each of the five metrics contributes',
  async run(context) {
    const bench = benchFor(context);
    const latenciesWith = async (weights: Metrics): Promise<(readonly number[])[]> => {
      const builds = [];
      for (let build = 0; build < bench.builds; build++) {
        const trial = { version: AS_PUBLISHED, relays: RELAYS, build, rounds: ONE_OF_EACH, config: { weights } };
        builds.push((await bench.measure(trial)).latencies);
      }
      return builds;
    };
    const withAll = await latenciesWith(EQUAL_WEIGHTS);
    const claims: Claim[] = [];
    const rows = [];
    for (const [index, metric] of METRICS.entries()) {
      const without = await latenciesWith({ ...EQUAL_WEIGHTS, [metric]: 0 });
      for (const [round, batch] of BATCH_SIZES.entries()) {
        const measured = measureMean(without.map((all, build) => 100 * (all[round] / withAll[build][round] - 1)));
        rows.push({ metric, batch: `${BATCHES[batch]} s`, ...columns(measured) });
        claims.push({
          id: `without/${metric}/${batch}`,
          quantity: `Change in mean latency of ${RELAYS} relays without the ${metric} metric, with batches of ${BATCHES[batch]} s`,
          paper: 'left open; meant to be above 0',
          unit: '%',
          measured,
          ...bySign(measured, 1),
        });
      }
      context.progress((index + 1) / METRICS.length);
    }
    return {
      claims,
      figures: [
        {
          id: 'metrics',
          title: 'Change in mean latency when one metric is left out',
          rows,
          plot: (Plot, data) => ({
            marginLeft: 90,
            marginRight: 60,
            x: { label: 'change (%)', grid: true },
            y: { label: null },
            marks: [
              Plot.ruleX([0]),
              Plot.ruleY(data, { y: 'metric', fy: 'batch', x1: 'low', x2: 'high' }),
              Plot.dot(data, { y: 'metric', fy: 'batch', x: 'mean', fill: 'currentColor' }),
            ],
          }),
        },
      ],
    };
  },
};
