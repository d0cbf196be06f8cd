import type { Params } from '../harness/index.ts';
import type { Claim, Figure } from './kit/claim.ts';

export interface DrawnFigure extends Omit<Figure, 'plot'> {
  /** The plot and its legend, as markup that needs no script. */
  readonly html: string;
}

export interface ExperimentResult {
  readonly title: string;
  readonly claims: readonly Claim[];
  readonly figures: readonly DrawnFigure[];
}

export interface ProtocolResult {
  readonly protocol: string;
  readonly paper: string;
  /** The parameters that the user set. */
  readonly params: Params;
  /** What the codes and names in its claims mean. */
  readonly terms: Readonly<Record<string, string>>;
  readonly experiments: readonly ExperimentResult[];
}

/** All that one `statequake claims` found. It depends on the seed and the parameters alone. */
export interface Results {
  readonly seed: number;
  readonly protocols: readonly ProtocolResult[];
}

export function claimsOf({ experiments }: ProtocolResult): Claim[] {
  return experiments.flatMap(({ claims }) => claims);
}

export function figuresOf({ experiments }: ProtocolResult): DrawnFigure[] {
  return experiments.flatMap(({ figures }) => figures);
}
