import type { RandomSource } from '../../../base/random-source.ts';
import { pinning } from '../../schedules/variants.ts';
import { firstAbove } from '../../trials/log.ts';
import type { Strategy } from './strategy.ts';

/** The chance of setting a series of a node's numbers, and not only one; and how long a series is. */
const SERIES = 0.3;
const SERIES_LENGTH = [2, 24] as const;
/** No series is less likely than this. With rarer luck, a protocol that relies on chance would never make progress. */
const RAREST = 2 ** -24;

/**
 * Values anywhere in [0, 1), or all near one of its ends, which decides a race between time-outs and takes a rare branch.
 * None is a round value, so that ids which are made of random numbers still differ.
 */
function someValues(random: RandomSource, length: number): number[] {
  const width = Math.max(10 ** -random.pick([0, 0, 1, 1, 2, 3]), RAREST ** (1 / length));
  const isLow = random.chance(0.5);
  return Array.from({ length }, () => {
    const fromEnd = width * (random.fraction() + random.fraction() / 2 ** 32);
    return isLow || fromEnd === 0 ? fromEnd : 1 - fromEnd;
  });
}

/** Gives a random number or a `choose` another value, or a series of them. All before it stay as they were. */
export const redraw: Strategy = {
  appliesTo: ({ log }) => log.draws > 0,
  change(schedule, { run, random, anchor }) {
    const { draws, drawStep, drawNth } = run.log;
    const next = firstAbove(drawStep, draws, anchor);
    // Any may be chosen, since anchors lie only in the window for faults.
    const draw = random.index(draws, (i) => 1 / (1 + Math.abs(i - next)) ** 2 + 1 / draws)!;
    const [node, first] = [run.nodeOf(drawStep[draw]), drawNth[draw]];
    const length = random.chance(SERIES) ? random.bySize(SERIES_LENGTH) : 1;
    const pins = someValues(random, length).map((value, i) => ({ node, nth: first + i, value }));
    return pinning(schedule, pins);
  },
};
