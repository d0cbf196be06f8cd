// A timer that is waiting at the horizon may do harm that no run would show. So a schedule can have its run go on for
// the timers that are untried: those that have not gone off since the last news, which is a fault, an event from
// outside or a new kind of step. A heartbeat soon is tried, and so the horizon still ends it.

import { eventLabel } from '../base/event-label.ts';
import { hashText, mix } from '../base/hash.ts';
import { ms } from '../base/text.ts';
import { isTimer, type Timer } from '../world/due.ts';
import type { RunState } from '../world/state.ts';
import type { Step } from '../world/step.ts';
import { kindOfStep, kindOfTimer, sizeOf } from './step-kinds.ts';

/**
 * A kind of step is news so many times if it first comes past the horizon, as each of a series of retries may differ. So
 * is a `setTimeout`, which nothing tells from another. That ends after so many steps past the horizon.
 */
const REPEATS = { times: 16, steps: 2000 };
/** A wait is like one that is up to so many doublings shorter, as in a back-off. */
const LIKE_SIZES = [0, 1, 2, 3];

/** A timer that a run had too few steps to follow to its end. */
export interface Unfollowed {
  /** Hashes of the timer, whichever node has it, and of each kind of step and fault that the run had. */
  readonly timer: number;
  readonly situation: readonly number[];
  /** In words, if no timer like it has gone off in the run. */
  readonly unfired: string | undefined;
}

export class WaitingTimers {
  /** How many steps the run had taken when it went on for a timer, if it has. */
  firstStep: number | undefined = undefined;
  unfollowed: Unfollowed | undefined = undefined;
  /** By kind of step: how many more times it is news. */
  private readonly news = new Map<number, number>();
  private lastNews = 0;
  private faultLogVersion = 0;
  /** By kind of timer: the last step by which one went off, or was waited for until it was cleared. */
  private readonly triedAt = new Map<number, number>();
  /** The untried timers of the last stop, the latest first. */
  private awaited: Timer[] = [];
  /** The last untried timer that has gone off past the horizon. What it sets off gets a horizon of its own. */
  private fired: Timer | undefined = undefined;

  /** `most` is the number of steps for which the run may go on. */
  constructor(
    private readonly run: RunState,
    private readonly most: number,
  ) {}

  private get stepsTaken(): number {
    return this.run.steps - (this.firstStep ?? this.run.steps);
  }

  /** It stops short of `limits.steps`, which would leave the run undecided. */
  private get isSpent(): boolean {
    return this.stepsTaken >= this.most || this.run.steps > 0.9 * this.run.plan.limits.steps;
  }

  /** Whether there is no point in going on to the stop that it last gave. */
  get isEarly(): boolean {
    return this.isSpent || this.awaited[0]?.slot < 0;
  }

  note(step: Step | undefined): void {
    const { run, news } = this;
    if (this.faultLogVersion !== run.faultLog.version) this.lastNews = run.steps - 1;
    this.faultLogVersion = run.faultLog.version;
    if (!step) return;
    const { due, index } = step;
    const isPast = this.firstStep !== undefined;
    if (due.kind === 'timer') {
      if (isPast && this.isUntried(due)) this.fired = due;
      this.triedAt.set(kindOf(due), index);
    }
    const kind = kindOfStep(step);
    const times = news.get(kind) ?? (isPast || step.event.type === 'setTimeout' ? REPEATS.times : 1);
    if (times > 0) news.set(kind, this.stepsTaken < REPEATS.steps ? times - 1 : 0);
    if (times > 0 || due.kind === 'workload') this.lastNews = index;
  }

  private isUntried(timer: Timer): boolean {
    return timer.cause <= this.lastNews || (this.triedAt.get(kindOf(timer)) ?? -1) <= this.lastNews;
  }

  /** The time to which the run has to go on, if any. */
  nextStop(): number | undefined {
    const { run, fired } = this;
    for (const timer of this.awaited) if (timer.cleared) this.triedAt.set(kindOf(timer), run.steps);
    this.awaited = run.queue.entries
      .filter((due): due is Timer => isTimer(due) && this.isUntried(due))
      .sort((a, b) => b.at - a.at);
    const after = fired && fired.at + run.plan.system.horizon;
    const stop = this.awaited[0]?.at ?? (after! > run.now ? after : undefined);
    if (stop === undefined) return undefined;
    this.firstStep ??= run.steps;
    if (!this.isSpent) return stop;
    this.unfollowed = this.describe(this.awaited[0] ?? fired);
    return undefined;
  }

  private describe(last: Timer): Unfollowed {
    const { run, triedAt } = this;
    const isUnlike = (timer: Timer): boolean =>
      !LIKE_SIZES.some((less) => triedAt.has(kindOfTimer(timer, sizeOf(timer.wait) - less)));
    const unfired = this.awaited.find(isUnlike);
    const { alarm, wait, target } = unfired ?? last;
    return {
      timer: mix(hashText(alarm.event.type), sizeOf(wait)),
      situation: [...this.news.keys(), ...run.faultLog.strikes.map(({ fault }) => hashText(fault.kind))],
      unfired: unfired && `Node "${target.id}" has a timer of ${ms(wait)} (${eventLabel(alarm.event.type)})`,
    };
  }
}

function kindOf(timer: Timer): number {
  return kindOfTimer(timer, sizeOf(timer.wait));
}
