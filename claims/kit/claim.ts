import type * as Plot from '@observablehq/plot';
import type { Params } from '../../harness/index.ts';
import type { FindingClass } from '../../properties/finding.ts';

/** The classes under which what a paper says is wrong. Under the others it can be right. */
type Refuting = Extract<FindingClass, 'defect' | 'slip'>;

/** A verdict, and the class of a failure. The class decides whether that is `refuted` or `qualified`. */
export type Judgement =
  | { readonly verdict: 'reproduced' | 'not reproducible'; readonly class?: never }
  | { readonly verdict: 'refuted'; readonly class: Refuting }
  | { readonly verdict: 'qualified'; readonly class: Exclude<FindingClass, Refuting> };

export type ClaimVerdict = Judgement['verdict'];

/** A measurement of ours has no verdict. */
export type MaybeJudged = Judgement | { readonly verdict?: never; readonly class?: never };

export interface Measurement {
  readonly value: number;
  /** Its 95% confidence interval. Absent if every run gives the same value. */
  readonly interval?: readonly [low: number, high: number];
  /** How many runs or observations it rests on. */
  readonly samples: number;
}

/** A claim without its verdict. */
export interface Facts {
  /** Unique in its protocol, such as `lemma-1/set-A`. */
  readonly id: string;
  /** The quantity, and the setting that it is measured in. */
  readonly quantity: string;
  /** What the paper says. Absent for a measurement of ours that answers no claim, which has no verdict either. */
  readonly paper?: string;
  /** Where it says so, such as `§6` or `Theorem 3`. For a measurement of ours, the part that it bears on. */
  readonly section: string;
  readonly unit?: string;
  /** From a closed form, where one exists. */
  readonly exact?: number;
  /** Absent if it cannot be sampled; the note then says why. */
  readonly measured?: Measurement;
  readonly note?: string;
}

/** One thing that a paper says, beside what the machines did. The verdict is computed from the numbers. */
export type Claim = Facts & MaybeJudged;

export type Row = Readonly<Record<string, string | number>>;

/** A plot for the report, and its data, which is also written as CSV. */
export interface Figure {
  /** Unique in its protocol; names the CSV file. */
  readonly id: string;
  readonly title: string;
  readonly rows: readonly Row[];
  plot(library: typeof Plot, rows: readonly Row[]): Plot.PlotOptions;
}

interface Findings {
  readonly claims: readonly Claim[];
  readonly figures?: readonly Figure[];
}

export interface ExperimentContext {
  readonly seed: number;
  /** The protocol's `params`, with what the user gave in place of the defaults. */
  readonly params: Params;
  /** Reports the share of the experiment that is done, from 0 to 1. */
  readonly progress: (share: number) => void;
}

/** Seeded runs of the machines. It depends on nothing but its context, so experiments can run in any thread. */
export interface Experiment {
  readonly title: string;
  run(context: ExperimentContext): Promise<Findings>;
}

/** All that `statequake claims <protocol>` measures. */
export interface ProtocolClaims {
  readonly protocol: string;
  /** The paper's title. */
  readonly paper: string;
  /**
   * What `--param` may set, with the paper's values as defaults. When all protocols run, each takes every name that it
   * knows, so no two should share one.
   */
  readonly params?: Params;
  /** What the codes and names in its claims mean. */
  readonly terms?: Readonly<Record<string, string>>;
  readonly experiments: readonly Experiment[];
}
