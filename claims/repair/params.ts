import { InputError, type Params, requireRange } from '../../harness/index.ts';
import { type BackOffMode, type Demand, formatMode, sizeForMean } from '../../machines/repair/index.ts';
import type { ExperimentContext } from '../kit/claim.ts';
import { hasValues } from '../../properties/kit.ts';
import { type Channels, MAX_CLIENTS, readModes, SECOND, TIERS } from '../../properties/repair/setting.ts';
import type { Audience, Sampling } from '../../properties/repair/simulate.ts';

/** The worked example of §5: the size of each class, the seconds that its repairs take, and the load to size for. */
const EXAMPLE = { fast: 900, slow: 100, fastTime: 10, slowTime: 20, load: 20 };

export const PARAMS = {
  ...EXAMPLE,
  /** Ours: the milliseconds that the shared channels take over a request, and over a block. */
  uplink: 50,
  downlink: 100,
  /** A `backoff-mode` line to try on the same audience. */
  repairMode: '',
  /** The `backoff-mode` lines of Bronze, Silver and Gold. */
  tierModes: TIERS,
  /** How many times the example is run. Each variant is run a fifth as often. */
  repairRuns: 200,
};

export interface Example {
  readonly demand: Demand;
  /** What the paper's rule gives. */
  readonly mode: BackOffMode;
  readonly audience: Audience;
  readonly channels: Channels;
  /** Whether these are the paper's own values. */
  readonly isPapers: boolean;
}

/** It checks every parameter, so that the first experiment finds a mistake. */
export function exampleOf(params: Params): Example {
  const { fast, slow, fastTime, slowTime, load, uplink, downlink } = params as typeof PARAMS;
  requireRange('fast', fast, { min: 2, max: MAX_CLIENTS - 2, integer: true });
  requireRange('slow', slow, { min: 2, max: MAX_CLIENTS - fast, integer: true });
  requireRange('fastTime', fastTime, { min: 0.1, max: 3600 });
  requireRange('slowTime', slowTime, { min: 0.1, max: 3600 });
  requireRange('load', load, { min: 1, integer: true });
  requireRange('uplink', uplink, { min: 1, max: 60 * SECOND });
  requireRange('downlink', downlink, { min: 1, max: 60 * SECOND });
  if (load >= Math.min(fast, slow))
    throw new InputError(
      `Parameter "load" must be below "fast" and "slow", or a class needs no back-off. It is ${load}.`,
    );
  modesOf(params, 'tierModes', 3);
  if (params.repairMode) modesOf(params, 'repairMode', 1);
  const demand: Demand = {
    threshold: 1,
    fast: { clients: fast, seconds: fastTime },
    slow: { clients: slow, seconds: slowTime },
    servers: 1,
    load,
  };
  const mode = sizeForMean(demand);
  const audience = { fast, slow, fastSeconds: fastTime, slowSeconds: slowTime, modes: formatMode(mode) };
  return { demand, mode, audience, channels: { uplink, downlink }, isPapers: hasValues(params, EXAMPLE) };
}

/** The modes in a parameter. W is fixed, since the sizes of the classes already say what it does. */
export function modesOf(params: Params, name: 'repairMode' | 'tierModes', count: number): BackOffMode[] {
  const modes = readModes(`Parameter "${name}"`, params[name] as string);
  if (modes.length !== count || modes.some(({ threshold }) => threshold !== 1))
    throw new InputError(`Parameter "${name}" must have ${count} backoff-mode line${count > 1 ? 's' : ''} with W = 1.`);
  return modes;
}

/** `share` is the part of the parameter `repairRuns` that an experiment gets. */
export function sampling({ seed, params, progress }: ExperimentContext, share: number): Sampling {
  const { repairRuns } = params;
  requireRange('repairRuns', repairRuns, { min: 10, max: 1_000_000, integer: true });
  return { seed, progress, runs: Math.max(5, Math.round(repairRuns * share)) };
}
