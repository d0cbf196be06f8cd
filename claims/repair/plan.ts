// For a planner: chooses a back-off mode that holds a load with a stated confidence, and tries it on the machines.

import { max } from 'simple-statistics';
import { InputError } from '../../harness/index.ts';
import {
  type BackOffMode,
  binomialMass,
  type ClientClass,
  type Demand,
  formatMode,
  sizeForMean,
  sizeForPeak,
} from '../../machines/repair/index.ts';
import type { Measurement } from '../kit/claim.ts';
import { measureMean, measureShare } from '../kit/measure.ts';
import { MAX_CLIENTS, MAX_SERVERS } from '../../properties/repair/setting.ts';
import { sample, type Sampling } from '../../properties/repair/simulate.ts';

export interface PlanRequest extends Demand, Partial<Sampling> {
  /** The least chance that no server's load ever exceeds `load`. */
  readonly confidence: number;
  /** Try this mode instead of choosing one. */
  readonly mode?: BackOffMode;
}

interface Simulated {
  /** The share of runs in which no server's load exceeded `load`. */
  readonly held: Measurement;
  readonly meanPeak: Measurement;
  readonly highestPeak: number;
  /** Whether `held` is significantly below `confidence`. */
  readonly fallsShort: boolean;
  /** Whether more runs are needed to judge a mode that has no guarantee. */
  readonly isUndecided: boolean;
}

export interface RepairPlan {
  /** `violated` if the simulation `fallsShort`, or if `overRate`. Otherwise `inconclusive` if it `isUndecided`. */
  readonly verdict: 'holds' | 'violated' | 'inconclusive';
  readonly line: string;
  readonly mode: BackOffMode;
  /** In seconds from the end of delivery. */
  readonly doneBy: number;
  /** How many repairs of each class the shared channels carry in an average second. Infinity if all come at once. */
  readonly rates: { readonly fast: number; readonly slow: number };
  /** Whether that is more than the classes' `rate` allows. */
  readonly overRate: boolean;
  /** A proven lower bound on the chance that the load holds. Absent for a mode that was given. */
  readonly guarantee?: number;
  /** The paper's rule for the same demand, which holds only the mean load. */
  readonly publishedLine: string;
  /** Absent with no runs. */
  readonly simulated?: Simulated;
}

/** About ten seconds' worth. */
function defaultRuns(clients: number): number {
  return Math.min(2000, Math.ceil(200_000 / clients));
}

async function simulate(request: PlanRequest, mode: BackOffMode, runs: number): Promise<Simulated> {
  const { fast, slow, servers, load, confidence, seed = 1, progress } = request;
  if (fast.clients + slow.clients > MAX_CLIENTS || servers > MAX_SERVERS) {
    throw new InputError(
      `At most ${MAX_CLIENTS} clients and ${MAX_SERVERS} servers can be simulated. With 0 runs, more can be sized.`,
    );
  }
  const audience = {
    fast: fast.clients,
    slow: slow.clients,
    fastSeconds: fast.seconds,
    slowSeconds: slow.seconds,
    servers,
    // The class sizes are given, so W has no bearing on the load. The simulated classes divide at 1%.
    modes: formatMode({ ...mode, threshold: 1 }),
  };
  const peaks = await sample(audience, { seed, runs, progress }, ({ peak }) => peak);
  const held = measureShare(peaks.filter((peak) => peak <= load).length, runs);
  const isShort = fallsShort(held, confidence);
  // Passing the test says nothing if the runs did worse than asked, or were so few that none could have failed it.
  const isWeak = held.value < confidence || !fallsShort({ value: 0, samples: runs }, confidence);
  const isUndecided = request.mode !== undefined && !isShort && isWeak;
  return { held, meanPeak: measureMean(peaks), highestPeak: max(peaks), fallsShort: isShort, isUndecided };
}

/** An exact one-sided test: whether a mode that meets `confidence` would do this badly less than once in 1,000 times. */
function fallsShort({ value, samples }: Measurement, confidence: number): boolean {
  let chance = 0;
  for (let held = Math.round(value * samples); held >= 0; held--) chance += binomialMass(samples, held, confidence);
  return chance < 0.001;
}

function trafficOf({ fast, slow }: Demand, mode: BackOffMode): Pick<RepairPlan, 'rates' | 'overRate'> {
  const rateOf = ({ clients }: ClientClass, window: number): number => (clients > 0 ? clients / window : 0);
  const rates = { fast: rateOf(fast, mode.fastWindow), slow: rateOf(slow, mode.slowWindow) };
  const [fastShare, slowShare] = [fast.rate ? rates.fast / fast.rate : 0, slow.rate ? rates.slow / slow.rate : 0];
  const share = mode.slowOffset < mode.fastWindow ? fastShare + slowShare : Math.max(fastShare, slowShare);
  return { rates, overRate: share > 1 + 1e-9 };
}

export async function planRepair(request: PlanRequest): Promise<RepairPlan> {
  const { fast, slow, confidence } = request;
  if (fast.clients + slow.clients === 0) throw new InputError('There are no clients. Give at least one class a size.');
  const { mode, risk } = request.mode ? { mode: request.mode, risk: undefined } : sizeForPeak(request, confidence);
  const { runs = defaultRuns(fast.clients + slow.clients) } = request;
  const simulated = runs > 0 ? await simulate(request, mode, runs) : undefined;
  const traffic = trafficOf(request, mode);
  return {
    verdict: traffic.overRate || simulated?.fallsShort ? 'violated' : simulated?.isUndecided ? 'inconclusive' : 'holds',
    line: formatMode(mode),
    mode,
    doneBy: Math.max(
      fast.clients > 0 ? mode.fastWindow + fast.seconds : 0,
      slow.clients > 0 ? mode.slowOffset + mode.slowWindow + slow.seconds : 0,
    ),
    ...traffic,
    guarantee: risk === undefined ? undefined : 1 - risk,
    publishedLine: formatMode(sizeForMean(request)),
    simulated,
  };
}
