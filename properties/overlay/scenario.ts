import fc from 'fast-check';
import {
  defineScenario,
  type FaultModel,
  type ParamValues,
  requireOneOf,
  requireRange,
  type Scenario,
  type System,
} from '../../harness/index.ts';
import { type Heuristic, type Passage, PASSAGES } from '../../machines/overlay/index.ts';
import { type Cluster, PATIENCE, readHarshly, SOUND, type Version, type W, withHeuristic } from './cluster.ts';
import { type Defect, DEFECTS, type Hunt } from './defects.ts';
import { readingsUsed, remarkOnFinding } from './diagnosis.ts';
import { type Mutant, MUTANTS } from './mutants.ts';
import { SOUND_PROPERTIES } from './properties.ts';
import { requests } from './room.ts';
import { overlaySystem, type Timeline } from './system.ts';

const shared = {
  /** Seeds where the sites are and which feeds they want. */
  map: fc.nat({ max: 9999 }),
  /** Weights other than 1 for the metrics, such as `{"rtt":2,"spurious":0}`. */
  weights: {},
  /** A file of round trips in place of the map, and its unit, `ms` or `s`. A saved schedule needs the file too. */
  rtt: '',
  rttUnit: '',
};

/** Long enough for a node to ask again while its first walk is still under way. */
const DELAY = { max: 3, by: [1, 2 * PATIENCE] } as const;
const MISTAKE = [10, 2000] as const;

const soundParams = {
  relays: fc.integer({ min: 3, max: 12 }),
  capacities: fc.array(fc.constantFrom(5, 10, 15, 6, 11, 2), { minLength: 12, maxLength: 12 }),
  headroom: fc.integer({ min: 0, max: 12 }),
  stagger: fc.constantFrom(2000, 300, 50, 0),
  /** How nodes choose: by the thesis's heuristic, wholly at random, or as its random baseline does. */
  policy: fc.constantFrom('metrics', 'arbitrary', 'baseline'),
  backups: fc.constantFrom(1, 1, 2, 3),
  /** How each relay, in turn, comes back from a crash: with nothing, or with its rank and its queue. */
  returns: fc.array(fc.constantFrom('new', 'maintained'), { minLength: 1, maxLength: 3, size: 'max' }),
  /** An `eventual` detector may suspect a live relay for a while. */
  detector: fc.constantFrom('perfect', 'eventual'),
  /** The α of §IX.B: for how many rounds a suspicion must last before a node acts on it. */
  alpha: fc.constantFrom(0, 0, 3),
  crashes: 4,
  ...shared,
  // Two batches of each feed are published while faults strike, so a queue of 1 overflows.
  queue: fc.constantFrom(2, 1),
};

function soundSystem(
  { detector, crashes, ...settings }: ParamValues<typeof soundParams>,
  version: Version,
): System<Cluster> {
  requireOneOf('detector', detector, ['perfect', 'eventual']);
  requireRange('crashes', crashes, { min: 0, integer: true });
  return overlaySystem(settings, version, SOUND_PROPERTIES, ({ relays, lastStart }) => ({
    until: lastStart + 4 * PATIENCE,
    crash: { max: crashes, nodes: relays, downFor: [10, 5000], orForever: true },
    delay: DELAY,
    ...(detector === 'eventual' && { suspect: { max: 3, nodes: relays, for: MISTAKE } }),
  }));
}

export const overlay = defineScenario({
  name: 'overlay',
  description: 'Overlay multicast with concurrent joins, overlapping crashes, returns and false suspicions',
  params: { ...soundParams, mutant: 'none' },
  build: ({ mutant, ...values }) => {
    requireOneOf('mutant', mutant, Object.keys(MUTANTS) as Mutant[]);
    return soundSystem(values, MUTANTS[mutant]);
  },
});

/** The scenario `overlay`, with every node placing others by this heuristic. */
export function overlayWith(heuristic: Heuristic): Scenario<Cluster> {
  const version = withHeuristic(SOUND, heuristic);
  const { policy: _, weights, ...params } = soundParams;
  return defineScenario({
    name: 'overlay:heuristic',
    params,
    build: (values) => soundSystem({ ...values, policy: 'metrics', weights }, version),
  });
}

/** Long enough for a join or a repair in which no walk is lost. */
const CALM = PATIENCE / 2;

function publishedFaults(
  { hazard, crashes = 0 }: Hunt,
  { relays, lastStart }: Timeline,
): FaultModel<Cluster> & { until: number } {
  const until = lastStart + 8 * PATIENCE;
  if (hazard === 'suspicion') return { until, suspect: { max: 1, nodes: relays, for: MISTAKE } };
  const when = ({ now, faults }: W): boolean =>
    (hazard === 'any' || now > lastStart + CALM) && faults.every(({ at }) => now > at + PATIENCE + CALM);
  return hazard === 'none' ? { until } : { until, crash: { max: crashes, nodes: relays, when } };
}

export const publishedOverlay = defineScenario({
  name: 'overlay:published',
  description:
    'Overlay multicast as published, with one join or crash at a time: links form cycles, and a request is lost',
  params: {
    relays: fc.integer({ min: 3, max: 12 }),
    capacities: fc.array(fc.constantFrom(5, 10, 15), { minLength: 12, maxLength: 12 }),
    headroom: fc.constantFrom(0, 0, 5),
    policy: fc.constantFrom('metrics', 'arbitrary', 'arbitrary'),
    alpha: 3,
    ...shared,
    queue: 2,
    /** The finding to look for, with only the property and the faults that concern it. */
    defect: 'any',
    /** `auto` reads harshly only the passage that `defect` needs. `kind` and `harsh` apply to all passages. */
    reading: 'auto',
    /** Findings whose passages are read harshly in any case. */
    harsh: [] as Passage[],
  },
  formerParams: { reading: 'harsh', harsh: ['D2', 'D5', 'D6', 'D7a', 'D8'] },
  build: ({ defect, reading, harsh, alpha, ...values }) => {
    requireOneOf('defect', defect, Object.keys(DEFECTS) as Defect[]);
    requireOneOf('reading', reading, ['auto', 'kind', 'harsh']);
    const hunt: Hunt = DEFECTS[defect];
    for (const id of harsh) requireOneOf('harsh', id, PASSAGES);
    const passages = [...harsh, ...{ auto: hunt.harsh ?? [], kind: [], harsh: PASSAGES }[reading]];
    const settings = {
      ...values,
      // A join whose walk is lost asks again before the next one starts.
      stagger: PATIENCE + CALM,
      backups: 1,
      isPublished: true,
      returns: ['new'],
      alpha: hunt.hazard === 'suspicion' ? alpha : 0,
    };
    const system = overlaySystem(settings, readHarshly(passages), hunt.properties, (timeline) =>
      publishedFaults(hunt, timeline),
    );
    return {
      ...system,
      observers: [...(system.observers ?? []), readingsUsed, requests],
      remark: (violation, w) => remarkOnFinding(violation, w, passages),
    };
  },
});
