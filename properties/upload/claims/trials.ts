// Runs of the sound machines under the paper's own failure model, with a meter on them.

import { randomLcg } from 'd3-random';
import { defineScenario, type Fault, observer, type System, type World } from '../../../harness/index.ts';
import type { Algorithm } from '../../../machines/upload/index.ts';
import { idsOf, runHolding } from '../../kit.ts';
import type { ClaimVerdict, ExperimentContext, Measurement } from '../../claims/claim.ts';
import { agrees } from '../../claims/measure.ts';
import type { BistroId, Cluster } from '../cluster.ts';
import { buildUpload, type UploadParams } from '../scenario.ts';
import { type Dimensions, sizeUp } from '../sizing.ts';

export type Setting = Dimensions & Partial<UploadParams>;

/** The four settings in which the claims are measured. */
export const SETS = {
  A: { n: 12, C: 2, p: 0.2, epsilon: 0.05 },
  B: { n: 100, C: 10, p: 0.1, epsilon: 0.01 },
  C: { n: 120, C: 4, p: 0.2, epsilon: 0.01 },
  D: { n: 1000, C: 10, p: 0.2, epsilon: 0.01 },
} as const;

export const NAMES: Record<Algorithm, string> = { bi: 'A_BI', ib: 'A_IB', f: 'A_F', df: 'A_DF' };

export function describe({ n, C, p, epsilon }: Dimensions): string {
  return `n = ${n}, C = ${C}, p = ${p}, ε = ${epsilon}`;
}

/** Storage is in pieces, and load in pieces or files on their way to the server. */
interface Meter {
  messages: number;
  allocs: number;
  load: number;
  peakLoad: number;
  stored: number;
  peakStored: number;
  readonly shelves: Map<string, number>;
}

export type Outcome = Record<'rounds' | 'direct' | 'messages' | 'allocs' | 'peakLoad' | 'peakStored', number>;

const carriesFile = (type: string): boolean => type === 'UPLOAD' || type === 'DATA';

const meter = observer<Meter, Cluster>(
  () => ({ messages: 0, allocs: 0, load: 0, peakLoad: 0, stored: 0, peakStored: 0, shelves: new Map() }),
  (state, { step, nodes }) => {
    if (!step) return;
    state.messages += step.sent.length;
    for (const { to, event } of step.sent) {
      if (event.type === 'ALLOC') state.allocs++;
      else if (to === 'server' && carriesFile(event.type)) state.peakLoad = Math.max(state.peakLoad, ++state.load);
    }
    if (step.node === 'server' && carriesFile(step.event.type)) state.load--;
    if (!step.node.startsWith('b')) return;
    const pieces = nodes[step.node as BistroId].context.shelf.length;
    state.stored += pieces - (state.shelves.get(step.node) ?? 0);
    state.shelves.set(step.node, pieces);
    state.peakStored = Math.max(state.peakStored, state.stored);
  },
);

const metered = defineScenario({
  name: 'upload, metered',
  params: { algorithm: 'bi' as Algorithm, setting: SETS.A as Setting },
  build: ({ algorithm, setting }: { algorithm: Algorithm; setting: Setting }): System<Cluster> => {
    const calm = { spares: 0, spread: 0, bytes: 8, crashes: 1e6, loseInFlight: false, network: 'reliable' };
    const system = buildUpload(algorithm, { ...calm, ...setting }, []);
    return { ...system, observers: [...system.observers!, meter] };
  },
});

function outcomeOf({ nodes, read }: World<Cluster>): Outcome {
  const { round, missing } = nodes.server.context;
  const { messages, allocs, peakLoad, peakStored } = read(meter);
  return { rounds: round.number, direct: round.direct ? missing.length : 0, messages, allocs, peakLoad, peakStored };
}

/** One run, in which every property has to hold. */
export async function trial(
  algorithm: Algorithm,
  setting: Setting,
  seed: number,
  faults: Fault[] = [],
): Promise<Outcome> {
  const { world } = await runHolding(metered, { seed, params: { algorithm, setting }, faults });
  return outcomeOf(world);
}

/**
 * Runs in which each bistro is dead from the start with probability p. Given enough `spares` none serves twice, so
 * failures are independent across bistros and across rounds, as the analysis assumes.
 */
export async function trials(
  algorithm: Algorithm,
  setting: Setting,
  runs: number,
  { seed, progress }: ExperimentContext,
): Promise<Outcome[]> {
  const random = randomLcg(seed);
  const { groups, code } = sizeUp(algorithm, setting);
  const bistros = idsOf('b', (groups + (setting.spares ?? 0)) * code.d);
  const crashes = bistros.map((node): Fault => ({ kind: 'crash', node, at: 1 }));
  const outcomes: Outcome[] = [];
  while (outcomes.length < runs) {
    const faults = crashes.filter(() => random() < setting.p);
    outcomes.push(await trial(algorithm, setting, Math.floor(random() * 2 ** 30), faults));
    if (outcomes.length % 50 === 0) progress(outcomes.length / runs);
  }
  return outcomes;
}

/** The machines have to agree with the exact value, which then decides whether the paper is right. */
export function judge(
  exact: number,
  measured: Measurement | undefined,
  paperIsRight: boolean,
  otherwise: ClaimVerdict = 'refuted',
): { exact: number; measured?: Measurement; verdict: ClaimVerdict } {
  const verdict = measured && !agrees(measured, exact) ? 'not reproducible' : paperIsRight ? 'reproduced' : otherwise;
  return { exact, ...(measured && { measured }), verdict };
}

export const short = (value: number): number => Number(value.toPrecision(4));
