import type { Params } from '../../harness/index.ts';
import { FINDING_CLASSES, type FindingClass } from '../../properties/finding.ts';
import type { Claim, ClaimVerdict, Measurement } from './claim.ts';
import { VERDICT_MEANINGS } from './verdict.ts';

/** What a report says of a row: its verdict, or that it has none. */
export type Outcome = ClaimVerdict | 'no verdict';

export const OUTCOMES: Readonly<Record<Outcome, string>> = {
  ...VERDICT_MEANINGS,
  'no verdict': 'A measurement of ours, which answers no claim of the paper.',
};

export const outcomeOf = ({ verdict }: Claim): Outcome => verdict ?? 'no verdict';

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

/** The parameters that the user set, as `--param` takes them. */
export function paramsText(params: Params): string {
  return Object.entries(params)
    .map(([name, value]) => `${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join('  ');
}

/** How many of the claims have each outcome, leaving out those that none has. */
export function tally(claims: readonly Claim[]): [Outcome, number][] {
  return (Object.keys(OUTCOMES) as Outcome[])
    .map((outcome): [Outcome, number] => [outcome, claims.filter((claim) => outcomeOf(claim) === outcome).length])
    .filter(([, count]) => count > 0);
}

/** "3 refuted", or "3 with no verdict". */
export function countText(outcome: Outcome, count: number): string {
  return `${count} ${outcome === 'no verdict' ? 'with ' : ''}${outcome}`;
}

/** The classes that some of these claims have, with their meanings. */
export function classesOf(claims: readonly Claim[]): [FindingClass, string][] {
  return (Object.entries(FINDING_CLASSES) as [FindingClass, string][]).filter(([name]) =>
    claims.some((claim) => claim.class === name),
  );
}

/** A replacer for `JSON.stringify`. JSON has no infinity, and null would hide it. */
export function keepInfinity(_key: string, value: unknown): unknown {
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}
