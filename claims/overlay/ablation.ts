import { EQUAL_WEIGHTS } from '../../machines/overlay/index.ts';
import type { Experiment } from '../kit/claim.ts';
import { measureMean } from '../kit/measure.ts';
import { designOf, settingOf } from './settings.ts';
import { changes, meanLatencies } from './timing.ts';
import { sampleAll } from './trial.ts';
import { columns, overSettings, pooled } from './verdict.ts';

const METRICS = Object.keys(EQUAL_WEIGHTS);

/** §IX.B leaves this to future work, so it has no verdicts. */
export const ablation: Experiment = {
  title: 'What each of the five metrics contributes',
  async run(context) {
    const design = designOf(context.params);
    const { crashAmong: count, batchSeconds, linkMbps } = design;
    const weightings = [EQUAL_WEIGHTS, ...METRICS.map((metric) => ({ ...EQUAL_WEIGHTS, [metric]: 0 }))];
    const trials = weightings.map((weights) => ({ joins: [count], config: { weights } }));
    const results = await sampleAll(context, design, trials);
    const effects = METRICS.map((metric, index) => ({
      metric,
      byBatch: batchSeconds.map((batch) =>
        results.map(({ layout, samples }) => {
          const [withAll, without] = [0, index + 1].map((trial) =>
            meanLatencies(samples[trial], 0, { batch, linkMbps }),
          );
          return { setting: settingOf(layout, batch), values: changes(without, withAll) };
        }),
      ),
    }));
    return {
      claims: effects.map(({ metric, byBatch }) => ({
        id: `without/${metric}`,
        quantity: `Change in the mean latency of ${count} relays when the ${metric} metric is left out`,
        section: '§IX.B',
        ...overSettings(byBatch.flat(), '%'),
      })),
      figures: [
        {
          id: 'metrics',
          title: 'Change in mean latency when one metric is left out, averaged over capacities and maps',
          rows: effects.flatMap(({ metric, byBatch }) =>
            byBatch.map((series) => ({
              metric,
              batch: series[0].setting.batch,
              unit: '%',
              ...columns(measureMean(pooled(series))),
            })),
          ),
          plot: (Plot, rows) => ({
            marginLeft: 90,
            marginRight: 120,
            x: { label: 'change (%)', grid: true },
            y: { label: null },
            fy: { label: null },
            marks: [
              Plot.ruleX([0]),
              Plot.ruleY(rows, { y: 'metric', fy: 'batch', x1: 'low', x2: 'high' }),
              Plot.dot(rows, { y: 'metric', fy: 'batch', x: 'mean', fill: 'currentColor' }),
            ],
          }),
        },
      ],
    };
  },
};
