// Chooses places and lengths for faults in a run that has been seen: interesting ones, near one step, the anchor.

import type { Plan } from '../scenario/plan.ts';
import { clamp, high, low, type Range } from '../scenario/range.ts';
import type { Dice } from './dice.ts';
import type { Interest } from './interest.ts';
import { Lottery } from './lottery.ts';
import type { Sites } from './sites.ts';

/** At about this many interesting steps after the anchor, a place is a quarter as likely. */
const REACH = 8;
const ON_ANCHOR = 3;

/** A run that has been seen, and the means of choosing in it. */
export interface Scene {
  readonly plan: Plan;
  readonly sites: Sites;
  readonly interest: Interest;
  readonly aim: Aim;
  readonly dice: Dice;
}

/** One aim is over before the next begins, so all of them use these two. */
const [STEPS, MESSAGES] = [new Lottery(), new Lottery()];

export class Aim {
  private steps: Lottery | undefined = undefined;
  private messages: Lottery | undefined = undefined;
  private readonly reach: number;

  constructor(
    private readonly sites: Sites,
    private readonly interest: Interest,
    private readonly dice: Dice,
    readonly anchor: number,
    /** How far back from the anchor it aims, compared with how far forward. */
    private readonly back: number,
  ) {
    this.reach = dice.pick([REACH / 4, REACH, REACH * 3]);
  }

  /** The faults of one bug lie close together, and what comes before the anchor may undo it. */
  private nearness(step: number): number {
    if (step < this.sites.tooEarly || (this.back === 0 && step < this.anchor)) return 0;
    if (step === this.anchor) return ON_ANCHOR;
    const distance = this.interest.position[step] - this.interest.position[this.anchor];
    const spread = 1 + distance / (distance < 0 ? -this.back * this.reach : this.reach);
    return 1 / (spread * spread);
  }

  /** `favour` lies between 0 and 1. */
  step(favour: (step: number) => number): number | undefined {
    this.steps ??= STEPS.fill(this.sites.early, this.interest.steps, (step) => this.nearness(step));
    return this.steps.draw(this.dice, favour);
  }

  message(usable: (message: number) => boolean): number | undefined {
    const { messageStep, messageNth } = this.sites.log;
    this.messages ??= MESSAGES.fill(this.sites.earlyMessages, this.interest.messages, (m) =>
      this.nearness(messageStep[m]),
    );
    return this.messages.draw(this.dice, (m) => (messageNth[m] > 0 && usable(m) ? 1 : 0));
  }

  /**
   * A length for a fault that starts at a time and concerns a node: an end of its range, or one that ends just past a
   * timer or right beside a step. If the run `hasIt` already, its steps show what happens meanwhile, and are preferred.
   */
  length(range: Range, start: number, node: number, hasIt = false): number {
    const { dice } = this;
    const choice = dice.fraction();
    if (choice < (hasIt ? 0.05 : 0.1)) return low(range);
    if (choice < (hasIt ? 0.1 : 0.25)) return high(range);
    const end =
      choice < (hasIt ? 0.8 : 0.55)
        ? this.besideStep(range, start, node)
        : choice < 0.85
          ? this.pastTimer(range, start, node)
          : undefined;
    if (end !== undefined) return clamp(range, Math.floor(end - start));
    return dice.chance(0.5) ? dice.evenly(range) : dice.bySize(range);
  }

  private besideStep(range: Range, start: number, node: number): number | undefined {
    const { dice, interest } = this;
    const { log } = this.sites;
    const first = log.firstStepAfter(start + low(range) - 1);
    const count = log.firstStepAfter(start + high(range)) - first;
    const step = dice.index(count, (i) => interest.steps[first + i] * (log.stepNode[first + i] === node ? 4 : 1));
    return step === undefined
      ? undefined
      : log.stepAt[first + step] + dice.pick([1, 1, 0, 1 + dice.below(10), -dice.below(10)]);
  }

  private pastTimer(range: Range, start: number, node: number): number | undefined {
    const { dice, interest } = this;
    const { timers, timerAt, timerStep, stepAt, stepNode } = this.sites.log;
    const timer = dice.index(timers, (t) => {
      const setter = timerStep[t];
      if (stepAt[setter] > start || timerAt[t] < start || timerAt[t] > start + high(range)) return 0;
      return interest.steps[setter] * (stepNode[setter] === node ? 3 : 1);
    });
    return timer === undefined
      ? undefined
      : timerAt[timer] + 1 + dice.bySize([0, Math.ceil((timerAt[timer] - start) / 2)]);
  }
}
