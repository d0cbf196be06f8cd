// The settings that the experiments run in. The thesis gives no numbers, so the defaults are ours.

import { InputError, type Params, requireRange } from '../../harness/index.ts';
import { type Algorithm, paperCopies } from '../../machines/upload/index.ts';
import type { UploadParams } from '../../properties/upload/scenario.ts';
import { type Dimensions, sizeUp } from '../../properties/upload/sizing.ts';

export type Setting = Dimensions & Partial<UploadParams>;
export type Case = readonly [name: string, setting: Setting];

export const SETS = {
  A: { n: 12, C: 2, p: 0.2, epsilon: 0.05 },
  B: { n: 100, C: 10, p: 0.1, epsilon: 0.01 },
  C: { n: 120, C: 4, p: 0.2, epsilon: 0.01 },
  D: { n: 1000, C: 10, p: 0.2, epsilon: 0.01 },
  E: { n: 20, C: 1, p: 0.25, epsilon: 0.05 },
} as const;

export const NAMES: Record<Algorithm, string> = { bi: 'A_BI', ib: 'A_IB', f: 'A_F', df: 'A_DF' };

/** Null leaves each experiment its own value. */
export const PARAMS = { n: null, C: null, p: null, epsilon: null, s: null, alpha: null, Tstop: null, runs: null };

const DIMENSIONS = ['n', 'C', 'p', 'epsilon', 's', 'alpha'] as const;
const MOST_CLIENTS = 10_000;
/** The search for a group in A_DF costs the square of this. */
const MOST_CLIENTS_OF_DF = 600;

function givenIn(params: Params): Partial<Dimensions> {
  return Object.fromEntries(
    DIMENSIONS.flatMap((name) => ((params[name] ?? null) === null ? [] : [[name, params[name]]])),
  );
}

/** A parameter that counts something, if the user gave it. */
export function countIn(params: Params, name: 'Tstop' | 'runs'): number | undefined {
  const value = params[name] ?? undefined;
  if (value === undefined) return undefined;
  requireRange(name, value, { min: 1, max: name === 'runs' ? 1_000_000 : 20, integer: true });
  return value;
}

/** An experiment's own settings. If the user gave any dimension, there is one: the first, with those put in. */
export function casesOf(params: Params, own: Readonly<Record<string, Setting>>): Case[] {
  const given = givenIn(params);
  if (Object.keys(given).length === 0) return Object.entries(own);
  const setting = { ...Object.values(own)[0], ...given };
  requireRange('n', setting.n, { min: 1, max: MOST_CLIENTS, integer: true });
  if (given.s !== undefined) requireRange('s', given.s, { min: 2, max: 64, integer: true });
  if (given.alpha !== undefined) requireRange('alpha', given.alpha, { above: 0, max: 1 });
  if (setting.p ** sizeUp('bi', setting).code.d < 1e-100) {
    throw new InputError(
      'With these parameters p^s is below 1e-100, too small to compute with. Raise "p" or "epsilon", or lower "s".',
    );
  }
  return [['given', setting]];
}

/** Settings that only widen the range of an experiment's own, and that the user's take the place of. */
export function furtherCases(params: Params, own: Readonly<Record<string, Setting>>): Case[] {
  return Object.keys(givenIn(params)).length === 0 ? Object.entries(own) : [];
}

/** The copies that the thesis asks for: Lemma 1's, and at least two. */
export function copiesAsPrinted({ n, C, p, epsilon }: Dimensions): number {
  return Math.max(2, paperCopies(n, C, { p, epsilon }));
}

/** The setting with the thesis's s, unless it has its own. */
export function asPrinted(setting: Setting): Setting & { readonly s: number } {
  return { ...setting, s: setting.s ?? copiesAsPrinted(setting) };
}

/** The setting for another number of clients, with αs kept as far as the s for that number allows. */
export function withClients(setting: Setting, n: number): Setting & { readonly s: number } {
  const { s } = asPrinted({ ...setting, n });
  const r = setting.alpha ? setting.alpha * asPrinted(setting).s : null;
  return { ...setting, n, s, alpha: null, r: r && s > 3 ? Math.min(r, s) : null };
}

/** The setting as far as A_DF can be run in it within seconds. */
export function forDistributed(setting: Setting): Setting & { readonly s: number } {
  sizeUp('df', asPrinted(setting));
  return withClients(setting, Math.min(setting.n, MOST_CLIENTS_OF_DF));
}

export function requireAffordable(algorithm: Algorithm, setting: Setting): void {
  const pieces = setting.n * sizeUp(algorithm, setting).code.d;
  if (pieces <= 500_000) return;
  throw new InputError(
    `With these parameters the clients of ${NAMES[algorithm]} upload ${pieces} pieces, and the limit is 500000. ` +
      'Lower "n", or raise "epsilon" or "alpha".',
  );
}

export function describe(algorithm: Algorithm, setting: Setting): string {
  const { n, C, p, epsilon, s } = setting;
  const { d, m } = sizeUp(algorithm, setting).code;
  const sizes = algorithm === 'bi' || algorithm === 'ib' ? `s = ${d}` : `s = ${s}, d = ${d}, m = ${m}`;
  return `n = ${n}, C = ${C}, p = ${p}, ε = ${epsilon}, ${sizes}`;
}
