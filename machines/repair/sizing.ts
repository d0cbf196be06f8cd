// Two ways to choose a back-off mode for a load: that of §5, which fixes its mean, and ours, which bounds its peak.

import { bisect, gammaln } from 'simple-statistics';
import type { BackOffMode } from './modes.ts';

export interface ClientClass {
  readonly clients: number;
  /** How long one of its repairs takes. */
  readonly seconds: number;
  /** The most of its repairs that the shared channels may have to carry in an average second. */
  readonly rate?: number;
}

export interface Demand {
  /** The error rate, in percent, that divides the classes. */
  readonly threshold: number;
  readonly fast: ClientClass;
  readonly slow: ClientClass;
  readonly servers: number;
  /** Repairs in progress at one server. */
  readonly load: number;
}

/** The slow class starts once the last fast repair is over. */
function inTurn({ threshold, fast }: Demand, fastWindow: number, slowWindow: number): BackOffMode {
  return { threshold, fastWindow, slowOffset: fast.clients > 0 ? fastWindow + fast.seconds : 0, slowWindow };
}

/** The paper's rule, with the work shared among the servers. Each server's mean load is then `load`. */
export function sizeForMean(demand: Demand): BackOffMode {
  const windowOf = ({ clients, seconds }: ClientClass): number => (clients * seconds) / (demand.load * demand.servers);
  return inTurn(demand, windowOf(demand.fast), windowOf(demand.slow));
}

export function binomialMass(trials: number, successes: number, p: number): number {
  const ways = gammaln(trials + 1) - gammaln(successes + 1) - gammaln(trials - successes + 1);
  return Math.exp(ways + successes * Math.log(p) + (trials - successes) * Math.log1p(-p));
}

/**
 * A load passes L only when a request finds exactly L repairs at its server. Each other client of the class is there
 * with a chance of at most p, so N · P(Binomial(N − 1, p) = L) bounds the chance that this ever happens.
 */
function classRisk({ servers, load }: Demand, { clients, seconds }: ClientClass, window: number): number {
  if (clients <= load) return 0;
  const p = Math.min(1, seconds / window) / servers;
  // The mass grows with p only up to here.
  return p >= load / (clients - 1) ? 1 : clients * binomialMass(clients - 1, load, p);
}

/** An upper bound on the chance that some server's load ever exceeds `load`, if the classes take turns. */
function peakRisk(demand: Demand, { fastWindow, slowWindow }: BackOffMode): number {
  return classRisk(demand, demand.fast, fastWindow) + classRisk(demand, demand.slow, slowWindow);
}

/**
 * A mode in whole seconds under which no server's load exceeds `load`, with at least the chance `confidence`. It
 * stretches the paper's windows by the least factor that brings the bound on the risk low enough. No window is shorter
 * than the `rate` of its class allows.
 */
export function sizeForPeak(demand: Demand, confidence: number): { mode: BackOffMode; risk: number } {
  const mean = sizeForMean(demand);
  const stretched = (logFactor: number): BackOffMode => {
    // A window no longer than a repair spreads nothing out, by this bound.
    const widen = ({ clients, seconds, rate = Infinity }: ClientClass, window: number): number => {
      const wide = window * Math.exp(logFactor);
      return Math.max(clients / rate, clients <= demand.load || wide <= seconds ? 0 : wide);
    };
    return inTurn(demand, widen(demand.fast, mean.fastWindow), widen(demand.slow, mean.slowWindow));
  };
  const isSafe = (logFactor: number): number => (peakRisk(demand, stretched(logFactor)) <= 1 - confidence ? 1 : -1);
  const precision = 1e-9;
  const least = isSafe(0) > 0 ? 0 : bisect(isSafe, 0, 100, 100, precision) + precision;
  const { fastWindow, slowWindow } = stretched(least);
  const rounded = inTurn(demand, Math.ceil(fastWindow), Math.ceil(slowWindow));
  const mode = { ...rounded, slowOffset: Math.ceil(rounded.slowOffset) };
  return { mode, risk: peakRisk(demand, mode) };
}
