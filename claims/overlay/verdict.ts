// The paper's simulations rest on constants that it does not give, so each quantity is measured in many settings. No
// setting is known to be the paper's, and so none can refute it.

import { mean } from 'simple-statistics';
import type { Claim, Judgement, Measurement } from '../kit/claim.ts';
import { amountText } from '../kit/format.ts';
import { measureMean } from '../kit/measure.ts';
import type { Setting } from './settings.ts';

/** One quantity in one setting: a value for each set of sites. */
export interface Series {
  readonly setting: Setting;
  readonly values: readonly number[];
}

/** For each set of sites, the mean over the settings. Settings share their sets, so only sets are independent. */
export function pooled(all: readonly Series[]): number[] {
  return all[0].values.map((_, set) => mean(all.map(({ values }) => values[set])));
}

export function rangeText(values: readonly number[], unit: string): string {
  const [least, most] = [Math.min(...values), Math.max(...values)].map((end) => Number(end.toPrecision(3)));
  return least === most
    ? amountText(least, unit)
    : `from ${amountText(least, unit === '%' ? unit : '')} to ${amountText(most, unit)}`;
}

/** The mean over all settings, with their range as the note. */
export function overSettings(
  all: readonly Series[],
  unit: string,
): Required<Pick<Claim, 'unit' | 'measured' | 'note'>> {
  const means = all.map(({ values }) => mean([...values]));
  const note = `Over ${all.length} ${all.length === 1 ? 'setting' : 'settings'}: ${rangeText(means, unit)}.`;
  return { unit, measured: measureMean(pooled(all)), note };
}

/** Whether the whole 95% interval has this sign. */
function hasSign(values: readonly number[], sign: 1 | -1): boolean {
  const { low, high } = columns(measureMean(values));
  return low * sign > 0 && high * sign > 0;
}

/** The choices of constants, one at a time or else in pairs, under which every setting agrees. */
function conditions(all: readonly Setting[], agreeing: readonly Setting[]): string[] {
  const choices = [...new Set(agreeing.flatMap((setting) => Object.values(setting)))];
  const suffices = (chosen: string[]): boolean => {
    const matching = all.filter((setting) => chosen.every((choice) => Object.values(setting).includes(choice)));
    return matching.length > 0 && matching.every((setting) => agreeing.includes(setting));
  };
  const singles = choices.map((choice) => [choice]).filter(suffices);
  const pairs = choices.flatMap((first, index) => choices.slice(index + 1).map((second) => [first, second]));
  return (singles.length > 0 ? singles : pairs.filter(suffices)).map((chosen) => `with ${chosen.join(' and ')}`);
}

/** Reproduced if every setting agrees with the paper, and qualified if a condition can be named. `range` begins the note. */
export function byAgreement<Case extends { readonly setting: Setting }>(
  all: readonly Case[],
  agrees: (one: Case) => boolean,
  range: string,
): Judgement & Pick<Claim, 'note'> {
  const settings = (cases: readonly Case[]): Setting[] => cases.map(({ setting }) => setting);
  const agreeing = all.filter(agrees);
  if (agreeing.length === all.length) return { verdict: 'reproduced', note: range };
  const always = conditions(settings(all), settings(agreeing));
  const count = `${range} The paper is borne out in ${agreeing.length} of ${all.length}`;
  return always.length > 0
    ? { verdict: 'qualified', class: 'ambiguity', note: `${count}, among them all those ${always.join(', or ')}.` }
    : { verdict: 'not reproducible', note: `${count}. Its own setting is not known.` };
}

/** A claim that a change, in percent, has a sign. */
export function bySign(all: readonly Series[], sign: 1 | -1): Judgement & Pick<Claim, 'unit' | 'measured' | 'note'> {
  const summary = overSettings(all, '%');
  const opposed = all.filter(({ values }) => hasSign(values, sign === 1 ? -1 : 1)).length;
  const range = opposed > 0 ? `${summary.note} The sign is clearly the other in ${opposed}.` : summary.note;
  return { ...summary, ...byAgreement(all, ({ values }) => hasSign(values, sign), range) };
}

/** A measurement as the columns of a figure's row. */
export function columns({ value, interval = [value, value] }: Measurement): {
  mean: number;
  low: number;
  high: number;
} {
  return { mean: value, low: interval[0], high: interval[1] };
}
