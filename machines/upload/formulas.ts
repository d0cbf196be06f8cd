// The formulas of Lemma 1 and Corollary 2 (§2.1) and of Lemma 9 (§3.1). The symbols: n clients, C files to a bistro, p
// the chance that a bistro fails in a round, ε the accepted chance of another round, s copies, d pieces of which m
// suffice, and r = αs the storage factor.

import type { Code } from './reed-solomon.ts';

export interface Risk {
  readonly p: number;
  readonly epsilon: number;
}

/** Keeps a result that is whole in exact arithmetic from being rounded up. */
const ceil = (value: number): number => Math.ceil(value - 1e-9);

/** The natural logarithm of the chance that fewer than m of d bistros survive, which can be too small for a double. */
export function logGroupLoss({ d, m }: Code, p: number): number {
  const terms = [d * Math.log(p)];
  for (let alive = 1; alive < m; alive++) {
    terms.push(terms[alive - 1] + Math.log((((d - alive + 1) / alive) * (1 - p)) / p));
  }
  const largest = Math.max(...terms);
  return largest + Math.log(terms.reduce((sum, term) => sum + Math.exp(term - largest), 0));
}

/** q_fec, or q_dup = p^d if m is 1. */
export function groupLoss(code: Code, p: number): number {
  return Math.exp(logGroupLoss(code, p));
}

/** The chance that none of `groups` groups is lost. */
export function oneRoundChance(groups: number, code: Code, p: number): number {
  return Math.exp(groups * Math.log1p(-groupLoss(code, p)));
}

/** Lemma 1 as printed. It counts n/C groups, a fraction unless C divides n. */
export function paperCopies(n: number, C: number, { p, epsilon }: Risk): number {
  return ceil(Math.log(-Math.expm1((C / n) * Math.log1p(-epsilon))) / Math.log(p));
}

/** The least s ≥ 2 for which one round suffices with probability 1 − ε. */
export function copiesFor(n: number, C: number, risk: Risk): number {
  return Math.max(2, paperCopies(Math.ceil(n / C), 1, risk));
}

/** Lemma 9's code, for r > 3. It counts r in millionths, since doubles round some whole quotients up. */
export function lemma9Code(s: number, r: number): Code {
  const millionths = Math.round(r * 1e6);
  const excess = millionths - 3e6;
  return { d: Math.ceil((millionths * s) / excess), m: Math.ceil((1e6 * s) / excess) };
}

/** The first T_stop, after at least one round of bistros, whose direct round expects at most C files. */
export function stopRoundFor(n: number, C: number, code: Code, p: number): number {
  return 1 + Math.max(1, ceil(Math.log(C / n) / logGroupLoss(code, p)));
}
