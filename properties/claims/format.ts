import type { Claim, ClaimVerdict, Measurement } from './claim.ts';

export const VERDICTS: readonly ClaimVerdict[] = ['reproduced', 'qualified', 'refuted', 'not reproducible'];

/** Four significant digits, and more where that would round the whole part or make a near-certainty look like 1. */
export function numberText(value: number): string {
  const size = Math.abs(value);
  if (!Number.isFinite(value)) return String(value).replace('Infinity', '∞');
  if (size === 0) return '0';
  if (size < 1e-4 || size >= 1e12) return Number(value.toPrecision(4)).toExponential();
  const nines = size < 1 && size > 0.99 ? Math.floor(-Math.log10(1 - size)) : 0;
  const digits = Math.max(4, Math.floor(Math.log10(size)) + 1, nines < 10 ? nines + 2 : 0);
  return value.toLocaleString('en-US', { maximumSignificantDigits: digits });
}

export function amountText(value: number, unit: string | undefined): string {
  return unit ? `${numberText(value)}${unit === '%' ? '' : ' '}${unit}` : numberText(value);
}

/** "95%: 1.2 to 1.4, n = 40". */
export function certaintyText({ interval, samples }: Measurement): string {
  const size = `n = ${samples.toLocaleString('en-US')}`;
  return interval ? `95%: ${numberText(interval[0])} to ${numberText(interval[1])}, ${size}` : size;
}

/** How many of the claims have each verdict, leaving out those that none has. */
export function tally(claims: readonly Claim[]): [ClaimVerdict, number][] {
  return VERDICTS.map((verdict): [ClaimVerdict, number] => [
    verdict,
    claims.filter((claim) => claim.verdict === verdict).length,
  ]).filter(([, count]) => count > 0);
}

/** A replacer for `JSON.stringify`. JSON has no infinity, and null would hide it. */
export function keepInfinity(_key: string, value: unknown): unknown {
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}
