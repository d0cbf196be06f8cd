// Gives times to the steps of an untimed path: the earliest that keep its order, with as many waits as possible as declared.

import { high, low } from '../../base/range.ts';
import type { DueName } from '../../model/schedule.ts';
import type { Wait } from '../../schedulers/waits.ts';

/** One step is at least so much later than another. The gap may be negative. */
type Rule = readonly [earlier: number, later: number, gap: number];

/** A longer path is given just the least that each wait takes. */
const MAX_STEPS = 300;
/** What is to be on time rather than what: a late message is likelier than a late timer. */
const PRIORITY: readonly DueName['kind'][] = [
  'timer',
  'start',
  'workload',
  'crash',
  'restart',
  'promise',
  'detector',
  'message',
];

/** The earliest times from `start` on that keep some rules, if there are any. Step 0 stays at 0. */
function earliest(rules: readonly Rule[], start: readonly number[]): number[] | undefined {
  const times = [...start];
  for (let round = 0; round <= times.length && times[0] === 0; round++) {
    let isSettled = true;
    for (const [earlier, later, gap] of rules) {
      if (times[later] >= times[earlier] + gap - 1e-9) continue;
      times[later] = times[earlier] + gap;
      isSettled = false;
    }
    if (isSettled) return times;
  }
  return undefined;
}

export function timesFor(order: readonly DueName[], waits: readonly Wait[]): number[] {
  const rules = order.map((_, index): Rule => [index, index + 1, 0]);
  for (const { since, until, declared, isTaken } of waits) if (isTaken) rules.push([since, until, low(declared)]);
  rules.sort((a, b) => a[1] - b[1]);
  let times = earliest(
    rules,
    Array.from({ length: order.length + 1 }, () => 0),
  )!;
  const rank = ({ name, isTaken }: Wait): number => 2 * PRIORITY.indexOf(name.kind) + Number(!isTaken);
  for (const { since, until, declared } of order.length > MAX_STEPS
    ? []
    : waits.toSorted((a, b) => rank(a) - rank(b))) {
    rules.push([until, since, -high(declared)]);
    const later = earliest(rules, times);
    if (later) times = later;
    else rules.pop();
  }
  return times;
}
