import { existsSync } from 'node:fs';
import { InputError, unknownName } from '../../harness/index.ts';
import {
  type Distribution,
  DISTRIBUTIONS,
  type Intervals,
  intervals,
  trace,
  weightOf,
} from '../../machines/staleness/index.ts';
import { NUMBER, SECONDS, type TimeUnit } from './moments.ts';
import { readUpdateTimes, type TimesFormat } from './update-times.ts';

const FORMS =
  'A source is a rate of updates (12), constant:12, exponential:12, pareto:12:1.4 (rate and shape), or a file of update times.';

/** Beyond these, squares and cubes of rates would lose their digits. */
export const [LEAST, MOST] = [1e-9, 1e12];

type FileUpdates = ReturnType<typeof trace> & { readonly readAs: string };
export type Updates = FileUpdates | Intervals;

export function requireWeight(formula: string): void {
  try {
    weightOf(formula);
  } catch (error) {
    throw new InputError(`Cannot use the weight ${JSON.stringify(formula)}. ${(error as Error).message}`);
  }
}

/** The updates in a file, with time counted in `per`. */
export function fileUpdates(file: string, per: TimeUnit, format: TimesFormat): FileUpdates {
  const { gaps, readAs } = readUpdateTimes(file, format);
  return { ...trace(gaps.map((gap) => gap / SECONDS[per])), readAs };
}

/** The updates that a text such as `pareto:12:1.4` or `edits.csv` describes, with time counted in `per`. */
export function updatesFrom(text: string, per: TimeUnit, format: TimesFormat): Updates {
  const refuse = (why: string): never => {
    throw new InputError(`Cannot use the source "${text}". ${why}`);
  };
  const [kind, rate, shape, ...rest] = NUMBER.test(text) ? ['exponential', text] : text.split(':');
  if (!DISTRIBUTIONS.includes(kind as Distribution)) {
    if (existsSync(text)) return fileUpdates(text, per, format);
    const isDistribution = /^[a-z]{2,}:[\d.]/i.test(text);
    refuse(`${isDistribution ? unknownName('distribution', kind, DISTRIBUTIONS) : 'There is no such file.'} ${FORMS}`);
  }
  if (rest.length > 0 || (kind === 'pareto') !== (shape !== undefined) || !NUMBER.test(rate ?? '')) refuse(FORMS);
  if (!(Number(rate) >= LEAST && Number(rate) <= MOST)) refuse('Its rate must be from 1e-9 to 1e12.');
  if (kind === 'pareto' && !(NUMBER.test(shape) && Number(shape) >= 1.05 && Number(shape) <= 1000))
    refuse('Its shape must be from 1.05 to 1000. At 1 the intervals have no mean.');
  return intervals(kind as Distribution, 1 / Number(rate), Number(shape));
}
