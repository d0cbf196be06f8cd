import type { Claim, Experiment } from '../kit/claim.ts';
import { measureMean } from '../kit/measure.ts';
import { FINDINGS } from '../../properties/overlay/findings.ts';
import { judge } from '../kit/verdict.ts';
import { panels } from './panels.ts';
import { designOf, type Setting, settingOf } from './settings.ts';
import { bySet, changes, latenciesOf, meanLatencies, meanOf, type Traffic } from './timing.ts';
import { type Sample, sampleAll, type Tree } from './trial.ts';
import { bySign, columns, overSettings, type Series } from './verdict.ts';

const SECTION = '§VIII.C';

interface Case {
  readonly setting: Setting;
  readonly sample: Sample;
  readonly traffic: Traffic;
}

/** For each leaf, the percent by which its crash changes the mean latency. No other relay's route changes. */
export function leafChanges(tree: Tree, traffic: Traffic): number[] {
  const latencies = latenciesOf(tree, traffic);
  const parents = new Set([...tree.topology.values()].map(({ parent }) => parent));
  const before = meanOf([...latencies.values()]);
  const leaves = latencies.size > 1 ? [...latencies].filter(([id]) => !parents.has(id)) : [];
  return leaves.map(([, own]) => (100 * (before - own)) / (before * (latencies.size - 1)));
}

function leafClaims(cases: readonly Case[], among: number): Claim[] {
  const series = (take: (change: number) => number): Series[] =>
    cases.map(({ setting, sample, traffic }) => ({
      setting,
      values: bySet(sample, 0, (tree) => meanOf(leafChanges(tree, traffic).map(take))),
    }));
  const rises = overSettings(
    series((change) => (change > 0 ? 100 : 0)),
    '%',
  );
  const note = `${rises.note} It rises if the leaf is faster than the mean. D11: ${FINDINGS.D11.summary}`;
  return [
    {
      id: 'crashes/leaf',
      quantity: `Change in the mean latency of ${among} relays when a leaf crashes, on average`,
      paper: 'it falls',
      section: SECTION,
      ...bySign(
        series((change) => change),
        -1,
      ),
    },
    {
      id: 'crashes/rises',
      quantity: 'Share of leaves whose crash raises the mean latency',
      paper: 'the crash of a leaf must lower it',
      section: SECTION,
      ...rises,
      ...judge(rises.measured.value === 0, FINDINGS.D11),
      ...(rises.measured.value > 0 && { note }),
    },
  ];
}

/** The paper's level follows from a batch size that it does not give, so this answers no claim. */
function level(cases: readonly Case[], among: number, batch: number): Claim {
  const series = cases
    .filter(({ traffic }) => traffic.batch === batch)
    .map(({ setting, sample, traffic }) => ({
      setting,
      values: meanLatencies(sample, 0, traffic).map((ms) => ms / 1000),
    }));
  const summary = overSettings(series, 's');
  return {
    id: 'crashes/level',
    quantity: `Mean latency of ${among} relays before any crash, with batches of ${batch} s`,
    section: SECTION,
    ...summary,
    note: `${summary.note} The paper has about 73 s for 50 relays, and gives no batch size.`,
  };
}

export const crashes: Experiment = {
  title: 'Latency as relays crash',
  async run(context) {
    const design = designOf(context.params);
    const { crashAmong, crashCounts, batchSeconds, linkMbps } = design;
    const results = await sampleAll(context, design, [{ joins: [crashAmong], crashes: crashCounts }]);
    const cases = results.flatMap(({ layout, samples: [sample] }) =>
      batchSeconds.map((batch): Case => ({ setting: settingOf(layout, batch), sample, traffic: { batch, linkMbps } })),
    );
    const stages = [0, ...crashCounts].map((crashed, stage) => ({
      crashed,
      series: cases.map(({ setting, sample, traffic }) => ({
        setting,
        values: changes(meanLatencies(sample, stage, traffic), meanLatencies(sample, 0, traffic)),
      })),
    }));
    const { crashed: most, series: last } = stages.at(-1)!;
    return {
      claims: [
        {
          id: `crashes/${most}`,
          quantity: `Change in mean latency after ${most} of ${crashAmong} relays have crashed in turn`,
          paper: 'it falls',
          section: `${SECTION}, Figure 23`,
          ...bySign(last, -1),
        },
        ...leafClaims(cases, crashAmong),
        level(cases, crashAmong, batchSeconds.at(-1)!),
      ],
      figures: [
        {
          id: 'crashes',
          title: `Change in the mean latency of the survivors among ${crashAmong} relays`,
          rows: stages.flatMap(({ crashed, series }) =>
            series.map(({ setting, values }) => ({ ...setting, crashed, unit: '%', ...columns(measureMean(values)) })),
          ),
          plot: panels({ x: ['crashed', 'crashed relays'], yLabel: 'change (%)', curve: 'batch' }),
        },
      ],
    };
  },
};
