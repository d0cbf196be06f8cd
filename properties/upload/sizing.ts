// From the parameters that a user gives to the numbers that the machines need.

import { InputError, requireRange } from '../../harness/index.ts';
import {
  type Algorithm,
  type Code,
  copiesFor,
  lemma9Code,
  MAX_PIECES,
  oneRoundChance,
  type Risk,
  stopRoundFor,
} from '../../machines/upload/index.ts';

/** What is null or absent is derived from the rest. */
export interface Dimensions extends Risk {
  readonly n: number;
  readonly C: number;
  readonly s?: number | null;
  readonly r?: number | null;
  readonly alpha?: number | null;
  readonly d?: number | null;
  readonly m?: number | null;
  readonly Tstop?: number | null;
}

export interface Sizing {
  /** Under replication, d is s and m is 1. */
  readonly code: Code;
  /** How many groups the first round needs. */
  readonly groups: number;
  /** Undefined for A_IB. */
  readonly stopRound: number | undefined;
}

const DEFAULT_R = 4;

function byLemma9(s: number, name: 'r' | 'alpha', value: number): Code {
  if (s <= 3) {
    throw new InputError(
      `Parameter "${name}" has no valid value when s is ${s}: r = alpha·s must be above 3 and at most s. ` +
        'Give an s of at least 4, or give d and m.',
    );
  }
  const scale = name === 'alpha' ? s : 1;
  // The code is worked out in millionths, in which r must still be above 3.
  const isAtPole = Math.round(value * scale * 1e6) === 3e6;
  requireRange(name, isAtPole ? 3 / scale : value, { above: 3 / scale, max: s / scale });
  const code = lemma9Code(s, value * scale);
  if (code.d <= MAX_PIECES) return code;
  throw new InputError(
    `Parameter "${name}" = ${value} needs d = ${code.d} pieces when s is ${s}, and d must be from 2 to ${MAX_PIECES}. ` +
      `Raise "${name}", or give d and m.`,
  );
}

/** The fewest pieces with which one round suffices with probability 1 − ε. */
function piecesFor({ n, C, p, epsilon }: Dimensions, m: number): number {
  const groups = Math.ceil(n / (C * m));
  for (let d = m + 1; d <= MAX_PIECES; d++) if (oneRoundChance(groups, { d, m }, p) >= 1 - epsilon) return d;
  throw new InputError(
    `Parameter "m" = ${m} needs more than ${MAX_PIECES} pieces to meet epsilon. Lower it, or give d.`,
  );
}

function erasureCode(dimensions: Dimensions, s: number): Code {
  const { r = null, alpha = null, d = null, m = null } = dimensions;
  if ([r, alpha, d ?? m].filter((given) => given !== null).length > 1) {
    throw new InputError('Give only one of "r", "alpha" and the pair "d" and "m": each of them decides the code.');
  }
  if (alpha !== null) return byLemma9(s, 'alpha', alpha);
  if (r !== null || ((d ?? m) === null && s >= DEFAULT_R)) return byLemma9(s, 'r', r ?? DEFAULT_R);
  if (d !== null) requireRange('d', d, { min: 2, max: MAX_PIECES, integer: true });
  const needed = m ?? Math.min(2, (d ?? Infinity) - 1);
  requireRange('m', needed, { min: 1, max: (d ?? MAX_PIECES) - 1, integer: true });
  return { d: d ?? piecesFor(dimensions, needed), m: needed };
}

export function sizeUp(algorithm: Algorithm, dimensions: Dimensions): Sizing {
  const { n, C, p, epsilon, s: givenCopies = null, Tstop = null } = dimensions;
  requireRange('n', n, { min: 1, max: 100_000, integer: true });
  requireRange('C', C, { min: 1, integer: true });
  requireRange('p', p, { above: 0, max: 0.25 });
  requireRange('epsilon', epsilon, { above: 0, below: 1 });
  const throughBistros = algorithm === 'ib' ? Math.max(0, n - C) : n;
  const s = givenCopies ?? copiesFor(Math.max(1, throughBistros), C, dimensions);
  if (givenCopies === null && s > MAX_PIECES) {
    throw new InputError(`Parameter "epsilon" = ${epsilon} needs ${s} copies, and s must be from 1 to ${MAX_PIECES}.`);
  }
  requireRange('s', s, { min: 1, max: MAX_PIECES, integer: true });
  const code = algorithm === 'bi' || algorithm === 'ib' ? { d: s, m: 1 } : erasureCode(dimensions, s);
  if (Tstop !== null) requireRange('Tstop', Tstop, { min: 1, max: 100, integer: true });
  return {
    code,
    groups: Math.ceil(throughBistros / (C * code.m)),
    stopRound: algorithm === 'ib' ? undefined : (Tstop ?? stopRoundFor(n, C, code, p)),
  };
}
