// Runs of the sound machines under the paper's own failure model, with a meter on them.

import { randomLcg } from 'd3-random';
import { defineScenario, type Fault, observer, type System, type World } from '../../harness/index.ts';
import type { Algorithm } from '../../machines/upload/index.ts';
import { idsOf, runHolding } from '../../properties/kit.ts';
import type { ExperimentContext, Measurement } from '../kit/claim.ts';
import { measureMean, measureShare } from '../kit/measure.ts';
import type { BistroId, Cluster } from '../../properties/upload/cluster.ts';
import { versionOf } from '../../properties/upload/reading.ts';
import { buildUpload } from '../../properties/upload/scenario.ts';
import { sizeUp } from '../../properties/upload/sizing.ts';
import { countIn, requireAffordable, SETS, type Setting } from './settings.ts';

/** Storage is in pieces, and load in pieces or files on their way to the server. */
interface Meter {
  readonly sent: Record<string, number>;
  load: number;
  peakLoad: number;
  stored: number;
  peakStored: number;
  readonly shelves: Map<string, number>;
  /** The first deadline, and when a server first held every file. */
  deadline: number | undefined;
  allInAt: number | undefined;
}

export interface Outcome extends Pick<Meter, 'sent' | 'peakLoad' | 'peakStored' | 'deadline' | 'allInAt'> {
  readonly rounds: number;
  /** The files of the direct round. */
  readonly direct: number;
  readonly messages: number;
}

const carriesFile = (type: string): boolean => type === 'UPLOAD' || type === 'DATA';

const meter = observer<Meter, Cluster>(
  () => ({
    sent: {},
    load: 0,
    peakLoad: 0,
    stored: 0,
    peakStored: 0,
    shelves: new Map(),
    deadline: undefined,
    allInAt: undefined,
  }),
  (state, { step, nodes, now }) => {
    if (!step) return;
    for (const { to, event } of step.sent) {
      state.sent[event.type] = (state.sent[event.type] ?? 0) + 1;
      if (to === 'server' && carriesFile(event.type)) state.peakLoad = Math.max(state.peakLoad, ++state.load);
    }
    if (step.node === 'server') {
      const { files, config, round } = nodes.server.context;
      if (carriesFile(step.event.type)) state.load--;
      state.deadline ??= round.deadline;
      if (files.size === config.roster.length) state.allInAt ??= now;
    }
    if (!step.node.startsWith('b')) return;
    const pieces = nodes[step.node as BistroId].context.shelf.length;
    state.stored += pieces - (state.shelves.get(step.node) ?? 0);
    state.shelves.set(step.node, pieces);
    state.peakStored = Math.max(state.peakStored, state.stored);
  },
);

const CALM = { spares: 0, spread: 0, bytes: 8, crashes: 1e6, loseInFlight: false, network: 'reliable' };

/** Where the server may fail it is the thesis's version, which can lose files. Only the limits on storage must then hold. */
function systemFor(algorithm: Algorithm, setting: Setting): System<Cluster> {
  if (!setting.replacements) return buildUpload(algorithm, { ...CALM, ...setting });
  const { departures, timeout } = versionOf(algorithm, {
    reading: 'kind',
    repairs: 'none',
    only: 'all',
    tellClients: true,
  });
  const system = buildUpload(algorithm, { ...CALM, timeout, ...setting }, departures);
  return { ...system, properties: system.properties?.filter(({ name }) => name.startsWith('S2')) };
}

const metered = defineScenario({
  name: 'upload, metered',
  params: { algorithm: 'bi' as Algorithm, setting: SETS.A as Setting },
  build: ({ algorithm, setting }: { algorithm: Algorithm; setting: Setting }): System<Cluster> => {
    const system = systemFor(algorithm, setting);
    return { ...system, observers: [...system.observers!, meter], limits: { steps: 20_000_000, pending: 5_000_000 } };
  },
});

function outcomeOf({ nodes, read }: World<Cluster>): Outcome {
  const { round, missing } = nodes.server.context;
  const { sent, peakLoad, peakStored, deadline, allInAt } = read(meter);
  const messages = Object.values(sent).reduce((sum, count) => sum + count, 0);
  const direct = round.direct ? missing.length : 0;
  return { rounds: round.number, direct, messages, sent, peakLoad, peakStored, deadline, allInAt };
}

/** One run, in which every property has to hold. */
export async function trial(
  algorithm: Algorithm,
  setting: Setting,
  seed: number,
  faults: Fault[] = [],
): Promise<Outcome> {
  requireAffordable(algorithm, setting);
  const { world } = await runHolding(metered, { seed, params: { algorithm, setting }, faults });
  return outcomeOf(world);
}

/** As many runs as take a second or two. */
function affordableRuns(algorithm: Algorithm, setting: Setting): number {
  const pieces = setting.n * sizeUp(algorithm, setting).code.d * (algorithm === 'df' ? 3 : 1);
  return Math.min(2500, Math.ceil(72_000 / pieces));
}

/**
 * Runs in which each bistro is dead from the start with probability p. Given enough `spares` none serves twice, so
 * failures are independent across bistros and across rounds, as the analysis assumes.
 */
export async function trials(
  algorithm: Algorithm,
  setting: Setting,
  { seed, params, progress }: ExperimentContext,
  otherFaults: (random: () => number) => Fault[] = () => [],
): Promise<Outcome[]> {
  const runs = countIn(params, 'runs') ?? affordableRuns(algorithm, setting);
  const random = randomLcg(seed);
  const { groups, code } = sizeUp(algorithm, setting);
  const bistros = idsOf('b', (groups + (setting.spares ?? 0)) * code.d);
  const crashes = bistros.map((node): Fault => ({ kind: 'crash', node, at: 1 }));
  const outcomes: Outcome[] = [];
  while (outcomes.length < runs) {
    const faults = [...crashes.filter(() => random() < setting.p), ...otherFaults(random)];
    outcomes.push(await trial(algorithm, setting, Math.floor(random() * 2 ** 30), faults));
    if (outcomes.length % 50 === 0) progress(outcomes.length / runs);
  }
  return outcomes;
}

export function shareOf(outcomes: readonly Outcome[], counts: (outcome: Outcome) => boolean): Measurement | undefined {
  return outcomes.length > 0 ? measureShare(outcomes.filter(counts).length, outcomes.length) : undefined;
}

/** A mean that rests on an event with this `chance`, unless too few runs can be expected to show the event. */
export function meanOf(
  outcomes: readonly Outcome[],
  chance: number,
  value: (outcome: Outcome) => number,
): Measurement | undefined {
  return outcomes.length * chance >= 12 ? measureMean(outcomes.map(value)) : undefined;
}
