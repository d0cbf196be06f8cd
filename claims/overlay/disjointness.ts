import type { Claim, Experiment } from '../kit/claim.ts';
import { measureShare } from '../kit/measure.ts';
import { judge } from '../kit/verdict.ts';
import { tooFewRoutes } from '../../properties/overlay/audit.ts';
import { readHarshly, SOUND } from '../../properties/overlay/cluster.ts';
import { FINDINGS } from '../../properties/overlay/findings.ts';
import { panels } from './panels.ts';
import { designOf, settingOf } from './settings.ts';
import { bySet } from './timing.ts';
import { sampleAll, type Tree } from './trial.ts';
import { columns, overSettings, type Series } from './verdict.ts';

const VERSIONS = ['published', 'harsh', 'sound'] as const;

/** 100 if no one crash cuts off a relay that has a place, and otherwise 0. */
function percentDisjoint({ topology }: Tree): number {
  return tooFewRoutes(topology, 1, ({ report }) => report !== 'refused') ? 0 : 100;
}

function measurement(version: string, count: number, series: readonly Series[]): Claim {
  return {
    id: `disjoint/${version}/${count}`,
    quantity: `Share of builds of ${count} relays that are node-disjoint, in the ${version} protocol`,
    section: 'Lemma A.5',
    ...overSettings(series, '%'),
  };
}

/** The lemma is measured under the kind reading, and is reproduced only if it does not depend on that. */
export function lemma(kind: readonly Series[], harsh: readonly Series[]): Claim {
  const summary = overSettings(kind, '%');
  const claim = {
    id: 'disjoint',
    quantity: 'Share of builds that are node-disjoint, over all counts of relays',
    paper: 'all',
    section: 'Lemma A.5',
    ...summary,
  };
  const holds = (all: readonly Series[]): boolean => all.every(({ values }) => values.every((share) => share === 100));
  if (!holds(kind)) {
    const note = `${summary.note} The lemma assumes room for every link, and the paper's own capacities are not known.`;
    return { ...claim, verdict: 'not reproducible', note };
  }
  if (holds(harsh)) return { ...claim, verdict: 'reproduced' };
  const other = `With D2 and D8 read harshly, ${overSettings(harsh, '%').note.replace('Over', 'over')} D2: ${FINDINGS.D2.summary}`;
  return { ...claim, ...judge(false, FINDINGS.D2), note: `${summary.note} ${other}` };
}

export const disjointness: Experiment = {
  title: 'Node-disjointness without any crash',
  async run(context) {
    const design = designOf(context.params);
    const { relayCounts: joins, builds } = design;
    const results = await sampleAll(context, design, [
      { joins },
      { joins, version: readHarshly(['D2', 'D8']) },
      { joins, version: SOUND },
    ]);
    const curves = VERSIONS.map((_, trial) =>
      joins.map((count, stage) =>
        results.map(({ layout, samples }) => ({
          setting: { ...settingOf(layout), size: `${count} relays` },
          values: bySet(samples[trial], stage, percentDisjoint),
        })),
      ),
    );
    const stages = [...new Set([0, Math.floor(joins.length / 2), joins.length - 1])];
    const rows = curves.flatMap((curve, trial) =>
      curve.flatMap((series, stage) =>
        series.map(({ setting, values }) => {
          const share = measureShare(values.reduce((sum, percent) => sum + percent) / 100, builds);
          return { ...setting, protocol: VERSIONS[trial], count: joins[stage], ...columns(share) };
        }),
      ),
    );
    return {
      claims: [
        lemma(curves[0].flat(), curves[1].flat()),
        ...VERSIONS.flatMap((name, trial) =>
          stages.map((stage) => measurement(name, joins[stage], curves[trial][stage])),
        ),
      ],
      figures: [
        {
          id: 'disjoint',
          title: 'Share of builds that are node-disjoint',
          rows,
          plot: panels({ x: ['count', 'relays'], yLabel: 'share of builds (0 to 1)', curve: 'protocol' }),
        },
      ],
    };
  },
};
