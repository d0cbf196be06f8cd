import type { RandomSource } from '../../base/random-source.ts';
import { clamp, high, low, type Range } from '../../base/range.ts';
import type { Plan } from '../../model/plan.ts';
import type { LoggedRun } from '../trials/logged-run.ts';
import type { Interest } from './interest.ts';

/** At about this many interesting steps after the anchor, or half as many before it, a place is a quarter as likely. */
const REACH = 8;
const ON_ANCHOR = 3;

/** A step of the window for faults that the run depended on, most likely one of a rare kind. */
function someAnchor({ windowStart, windowEnd }: LoggedRun, { steps, rarity }: Interest, random: RandomSource): number {
  return random.index(windowEnd, (step) => (step < windowStart ? 0 : steps[step] * rarity[step])) ?? 0;
}

/** The part of a run around one step, the anchor. It chooses interesting places there for faults, and their lengths. */
export class Region {
  readonly plan: Plan;
  private readonly reach: number;

  constructor(
    readonly run: LoggedRun,
    readonly interest: Interest,
    readonly random: RandomSource,
    readonly anchor = someAnchor(run, interest, random),
  ) {
    this.plan = run.plan;
    this.reach = random.pick([REACH / 4, REACH, REACH * 3]);
  }

  /** The faults of one bug lie close together, and what comes before the anchor may undo it. */
  nearness(step: number): number {
    if (step === this.anchor) return ON_ANCHOR;
    const distance = this.interest.position[step] - this.interest.position[this.anchor];
    const spread = 1 + (distance < 0 ? -2 * distance : distance) / this.reach;
    return 1 / (spread * spread);
  }

  /** A step at which a fault may start. `weightOf` scales the chance of each. */
  step(weightOf: (step: number) => number): number | undefined {
    const { run, interest, random } = this;
    return random.index(run.windowEnd, (i) =>
      i < run.windowStart ? 0 : interest.steps[i] * this.nearness(i) * weightOf(i),
    );
  }

  /** A message that a fault may strike. */
  message(isUsable: (message: number) => boolean): number | undefined {
    const { run, interest, random } = this;
    const { messageNth, messageStep } = run.log;
    return random.index(run.windowEndMessage, (m) =>
      messageStep[m] >= run.windowStart && messageNth[m] > 0 && isUsable(m)
        ? interest.messages[m] * this.nearness(messageStep[m])
        : 0,
    );
  }

  /**
   * A length for a fault that starts at a time and concerns a node: an end of its range, or one that ends just past a
   * timer or right beside a step. If the run `hasIt` already, its steps show what happens meanwhile, and are preferred.
   */
  length(range: Range, start: number, node: number, hasIt = false): number {
    const { random } = this;
    const choice = random.fraction();
    if (choice < (hasIt ? 0.05 : 0.1)) return low(range);
    if (choice < (hasIt ? 0.1 : 0.25)) return high(range);
    const end =
      choice < (hasIt ? 0.8 : 0.55)
        ? this.besideStep(range, start, node)
        : choice < 0.85
          ? this.pastTimer(range, start, node)
          : undefined;
    if (end !== undefined) return clamp(range, Math.floor(end - start));
    return random.chance(0.5) ? random.evenly(range) : random.bySize(range);
  }

  /** A time for a workload event: at an end of its range, beside a step, past a timer or anywhere. */
  timeFor({ at, to }: { readonly at: Range; readonly to: string }): number {
    const { plan, random } = this;
    return random.chance(0.2) ? random.evenly(at) : this.length(at, 0, plan.byId.get(to)!.index, true);
  }

  private besideStep(range: Range, start: number, node: number): number | undefined {
    const { random, interest } = this;
    const { log } = this.run;
    const first = log.firstStepAfter(start + low(range) - 1);
    const count = log.firstStepAfter(start + high(range)) - first;
    const step = random.index(count, (i) => interest.steps[first + i] * (log.stepNode[first + i] === node ? 4 : 1));
    return step === undefined
      ? undefined
      : log.stepAt[first + step] + random.pick([1, 1, 0, 1 + random.below(10), -random.below(10)]);
  }

  private pastTimer(range: Range, start: number, node: number): number | undefined {
    const { random, interest } = this;
    const { timers, timerAt, timerStep, stepAt, stepNode } = this.run.log;
    const timer = random.index(timers, (t) => {
      const setter = timerStep[t];
      if (stepAt[setter] > start || timerAt[t] < start || timerAt[t] > start + high(range)) return 0;
      return interest.steps[setter] * (stepNode[setter] === node ? 3 : 1);
    });
    return timer === undefined
      ? undefined
      : timerAt[timer] + 1 + random.bySize([0, Math.ceil((timerAt[timer] - start) / 2)]);
  }
}
