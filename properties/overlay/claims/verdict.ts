import type { Claim, Measurement } from '../../claims/claim.ts';

/** The verdict on a claim that a difference has a sign. */
export function bySign(
  { value, interval = [value, value] }: Measurement,
  sign: 1 | -1,
): Pick<Claim, 'verdict' | 'note'> {
  if (interval.every((end) => end * sign > 0)) return { verdict: 'reproduced' };
  if (interval.every((end) => end * sign < 0)) return { verdict: 'refuted' };
  return { verdict: 'not reproducible', note: 'The interval includes 0. More builds narrow it: --param builds=N.' };
}

/** A measurement as the columns of a figure's row. */
export function columns({ value, interval = [value, value] }: Measurement): {
  mean: number;
  low: number;
  high: number;
} {
  return { mean: value, low: interval[0], high: interval[1] };
}
