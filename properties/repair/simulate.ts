// Measured runs: an audience of two classes on a network without latency, which is how the paper counts load.

import { max } from 'simple-statistics';
import { defineScenario, type Fault } from '../../harness/index.ts';
import { idsOf, runHolding } from '../kit.ts';
import type { Account } from './accounts.ts';
import { average, serverLoad, traffic } from './load.ts';
import { type Mutant, MUTANTS } from './mutants.ts';
import {
  type Channels,
  type Cluster,
  FILE,
  PAPER_TIMES,
  readModes,
  SECOND,
  type Setting,
  twoClasses,
} from './setting.ts';
import { assemble } from './system.ts';

/** Times are in seconds, except those of the channels. */
export interface Audience extends Partial<Channels> {
  readonly fast: number;
  readonly slow: number;
  /** `backoff-mode` lines. The clients take them in turn. */
  readonly modes: string;
  readonly servers?: number;
  /** How many of the servers are down from the start. */
  readonly deadServers?: number;
  readonly fastSeconds?: number;
  readonly slowSeconds?: number;
  readonly exponential?: boolean;
  /** Turns admission control on. */
  readonly capacity?: number;
  readonly mutant?: Mutant;
}

/** One client's repair. Times are in seconds from the end of delivery, and `end` is NaN if it never completed. */
export interface Repair extends Pick<Account, 'server' | 'requests'> {
  readonly start: number;
  readonly end: number;
}

export interface Outcome {
  readonly steps: number;
  /** The highest load at any one server. */
  readonly peak: number;
  /** In the order of the clients: the fast class first. */
  repairs(): Repair[];
  /** The time average of the load at all servers together, or of a function of it, between two times. */
  meanLoad(from: number, to: number, of?: (total: number) => number): number;
}

/** How long the repairs of each class take. Default: as in the paper. */
function secondsOf({ fastSeconds, slowSeconds }: Audience): [fast: number, slow: number] {
  return [fastSeconds ?? PAPER_TIMES.short / SECOND, slowSeconds ?? PAPER_TIMES.long / SECOND];
}

/** How long a client waits for an answer. No exponential draw from 53 random bits is 37 times its mean. */
export function timeoutOf(audience: Audience): number {
  return Math.max(...secondsOf(audience)) * (audience.exponential ? 37 : 1.25);
}

function settingOf(audience: Audience): Setting {
  const { fast, slow, servers = 1, exponential, capacity, uplink = 0, downlink = 0 } = audience;
  const [fastSeconds, slowSeconds] = secondsOf(audience);
  const modes = readModes('The back-off modes', audience.modes);
  return {
    clients: twoClasses(fast, slow, modes.length),
    servers: idsOf('s', servers),
    modes,
    times: { fewBlocks: 1, short: fastSeconds * SECOND, long: slowSeconds * SECOND, exponential },
    capacity,
    timeout: timeoutOf(audience) * SECOND,
    rounds: 1,
    burst: FILE.length,
    responseBlocks: FILE.length,
    latency: [0, 0],
    uplink,
    downlink,
  };
}

/** Prepares an audience. The function that it returns runs the machines on one seed, under all the properties. */
export function simulator(audience: Audience): (seed: number) => Promise<Outcome> {
  const { deadServers = 0, mutant = 'none' } = audience;
  const setting = settingOf(audience);
  const nodes = setting.servers.slice(0, deadServers);
  const { system, accounts, endsAt } = assemble(setting, MUTANTS[mutant], { crash: { max: deadServers, nodes } });
  const scenario = defineScenario<Cluster>({
    name: 'repair:measured',
    ...system,
    // A mutant is run to measure the harm that it does, so no property may stop it.
    properties: system.properties?.filter(({ kind }) => mutant === 'none' || kind === 'reachable'),
    observers: [accounts, traffic, serverLoad],
  });
  const faults = nodes.map((node): Fault => ({ kind: 'crash', node, at: 1 }));
  const sinceEnd = (time: number): number => (time - endsAt) / SECOND;

  return async (seed) => {
    const { world, steps } = await runHolding(scenario, { seed, faults });
    const load = world.read(serverLoad);
    return {
      steps,
      peak: load.peak,
      repairs: () =>
        Array.from(world.read(accounts).values(), ({ server, requests, startedAt, completedAt }) => ({
          server,
          requests,
          start: sinceEnd(startedAt),
          end: sinceEnd(completedAt),
        })),
      meanLoad: (from, to, of = (total) => total) => average(load, endsAt + from * SECOND, endsAt + to * SECOND, of),
    };
  };
}

/** When the last repair of a run ended. */
export function lastEnd(outcome: Outcome): number {
  return max(outcome.repairs().map(({ end }) => end));
}

export interface Sampling {
  readonly seed: number;
  readonly runs: number;
  /** Called after each run with the share that is done. */
  readonly progress?: (share: number) => void;
}

/** Takes something from each of several independent runs. */
export async function sample<T>(
  audience: Audience,
  { seed, runs, progress }: Sampling,
  take: (outcome: Outcome, index: number) => T,
): Promise<T[]> {
  const simulate = simulator(audience);
  const taken: T[] = [];
  for (let index = 0; index < runs; index++) {
    taken.push(take(await simulate((seed % 2 ** 28) * 2 ** 24 + index), index));
    progress?.((index + 1) / runs);
  }
  return taken;
}
