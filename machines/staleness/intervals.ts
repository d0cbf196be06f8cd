// The processes N_U and N_D of the slide "Staleness Formulation", with the Pareto tail of "Real-Life Update Process".

import { LONGEST_TIMER } from '../kit.ts';

export const DISTRIBUTIONS = ['constant', 'exponential', 'pareto'] as const;
export type Distribution = (typeof DISTRIBUTIONS)[number];

/** The times between events. Pareto has the tail `(1 + x/β)^-shape`; a trace's gaps repeat in their order for ever. */
export type Intervals =
  | { readonly kind: 'constant' | 'exponential'; readonly mean: number }
  | { readonly kind: 'pareto'; readonly mean: number; readonly shape: number }
  | { readonly kind: 'trace'; readonly mean: number; readonly gaps: readonly number[] };

export type Rhythm = Intervals & {
  /** The first wait. By default the rhythm is joined at a uniformly random moment. */
  readonly phase?: number;
  /** No wait is longer. Default: the longest that a timer can be, which is almost 25 days. */
  readonly longest?: number;
};

export interface Beat {
  readonly wait: number;
  /** Which gap of a trace it is. */
  readonly position: number;
}

export function intervals(kind: Distribution, mean: number, shape = 4): Intervals {
  return kind === 'pareto' ? { kind, mean, shape } : { kind, mean };
}

export function trace(gaps: readonly number[]): Intervals & { kind: 'trace' } {
  return { kind: 'trace', mean: gaps.reduce((sum, gap) => sum + gap) / gaps.length, gaps };
}

export function paretoScale({ mean, shape }: { mean: number; shape: number }): number {
  return mean * (shape - 1);
}

const unitExponential = (): number => -Math.log1p(-Math.random());

function beat({ longest = LONGEST_TIMER }: Rhythm, wait: number, position = 0): Beat {
  return { wait: Math.min(wait, longest), position };
}

/** The wait from a random moment to the next event. Long intervals are likelier to hold that moment than short ones. */
export function firstBeat(rhythm: Rhythm): Beat {
  if (rhythm.phase !== undefined) return beat(rhythm, rhythm.phase, -1);
  switch (rhythm.kind) {
    case 'constant':
      return beat(rhythm, rhythm.mean * Math.random());
    case 'exponential':
      return beat(rhythm, rhythm.mean * unitExponential());
    case 'pareto':
      return beat(rhythm, paretoScale(rhythm) * Math.expm1(unitExponential() / (rhythm.shape - 1)));
    case 'trace': {
      const { gaps, mean } = rhythm;
      let position = 0;
      let wait = gaps[0] - Math.random() * mean * gaps.length;
      while (wait < 0 && position < gaps.length - 1) wait += gaps[++position];
      return beat(rhythm, Math.max(0, wait), position);
    }
  }
}

export function nextBeat(rhythm: Rhythm, last: Beat): Beat {
  switch (rhythm.kind) {
    case 'constant':
      return beat(rhythm, rhythm.mean);
    case 'exponential':
      return beat(rhythm, rhythm.mean * unitExponential());
    case 'pareto':
      return beat(rhythm, paretoScale(rhythm) * Math.expm1(unitExponential() / rhythm.shape));
    case 'trace': {
      const position = (last.position + 1) % rhythm.gaps.length;
      return beat(rhythm, rhythm.gaps[position], position);
    }
  }
}
