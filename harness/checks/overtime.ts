// A run that owes something at its horizon goes on, without faults, until that is met or the run is seen to get nowhere.
// Equal states prove nothing, since a closure or the clock may be what changes. So it has to repeat itself for very long.

import { eventLabel } from '../base/event-label.ts';
import { count, ms } from '../base/text.ts';
import type { Plan } from '../model/plan.ts';
import { type Due, isTimer } from '../world/due.ts';
import type { RunState } from '../world/state.ts';
import type { Step } from '../world/step.ts';
import { kindOfStep } from './step-kinds.ts';
import { Trends } from './trends.ts';

/** It first stops after this many horizons, and then each time that it has grown by this share, in time or in steps. */
const FIRST_HORIZONS = 3;
const GROWTH = 1 / 8;
/** It is suspect after so many rounds of its slowest timer with no new kind of step, or so many such steps. */
const SUSPECT = { rounds: 3, steps: 1000 };
/** It is given up after all of these. Luck may take longer, and `limits.steps` may leave room for fewer rounds. */
const HOPELESS = { rounds: 2000, steps: 25_000, stops: 8 };
const STEPS_WITH_LUCK = 60_000;
const FEWEST_ROUNDS = 100;
/** Without steps, only the time can change an answer. It is given thirty years. */
const END_OF_TIME = 1e12;
/** News that comes later than this many steps is left out of the story. */
const MAX_TOLD_STEPS = 5000;

/** How many steps a run may take to get to a timer. */
export function reachOf(plan: Plan): number {
  return Math.ceil(plan.limits.steps / 2);
}

/** How a run was given up. */
export interface GivenUp {
  /** The case that was still owed. */
  readonly key: number;
  /** How far the run is worth telling. */
  readonly at: number;
  /** How long it was followed, in words. */
  readonly effort: string;
  /** Why the case might still have been met. Without it, the case is violated. */
  readonly hope: string | undefined;
}

/**
 * When a run is given up: as soon as it is suspect and has taken so many steps, which may accuse a correct machine unless
 * that is Infinity; or as an earlier run of its schedule was, but where that is no longer worth telling. With `skipsAt`,
 * the clocks are put far ahead at that time, and the run has a few more rounds to meet what it owes.
 */
export type Patience = number | GivenUp | { readonly skipsAt: number };

/** What has happened since the last new kind of step. */
class Repetition {
  steps = 0;
  /** The longest wait of a timer that has gone off. */
  slowest = 0;
  isTold = false;
  readonly trends: Trends;
  readonly since: number;

  constructor({ now, nodes }: RunState) {
    this.since = now;
    this.trends = new Trends(nodes);
  }
}

/** How far a run has come. */
function markOf({ now, steps, nodes }: RunState): { at: number; steps: number; draws: number } {
  return { at: now, steps, draws: nodes.reduce((sum, { randomDraws }) => sum + randomDraws, 0) };
}

export class Overtime {
  private readonly start: ReturnType<typeof markOf>;
  private lastStop: ReturnType<typeof markOf>;
  private readonly kinds = new Set<number>();
  private repetition: Repetition;
  private toldUntil: number | undefined = undefined;

  constructor(private readonly run: RunState) {
    this.start = this.lastStop = markOf(run);
    this.repetition = new Repetition(run);
  }

  get firstStop(): number {
    return this.start.at + FIRST_HORIZONS * this.run.plan.system.horizon;
  }

  /** Whether it has to stop sooner than it said, since its steps have come faster. */
  get isEarly(): boolean {
    const { run, start, lastStop } = this;
    const most = Math.max(SUSPECT.steps, GROWTH * (lastStop.steps - start.steps));
    return lastStop !== start && run.steps - lastStop.steps > 2 * most;
  }

  note(step: Step): void {
    const { kinds, repetition, run } = this;
    const { due } = step;
    const isNew = kinds.size < kinds.add(kindOfStep(step, run.plan.system.horizon)).size;
    if (isNew) return void (this.repetition = new Repetition(run));
    repetition.steps++;
    repetition.trends.note(step);
    if (due.kind === 'timer') repetition.slowest = Math.max(repetition.slowest, due.wait);
  }

  /** It has come to a stop with something owed, which `isMet` asks for. Returns the next stop, unless it is given up. */
  nextStop(patience: number, isSilent: boolean, isMet: () => boolean): number | Omit<GivenUp, 'key'> {
    const { run, start, lastStop, repetition } = this;
    const { now, steps, queue, plan } = run;
    const { since, trends } = repetition;
    const { draws } = (this.lastStop = markOf(run));
    const old = queue.entries.filter(({ cause }) => cause < lastStop.steps);
    const awaited = firstOf(old.filter((due) => due.kind !== 'timer' || isTimer(due)));
    const rounds = (now - since) / repetition.slowest;
    const hasCycled = !awaited && repetition.steps > 0 && rounds >= SUSPECT.rounds;
    const isSuspect = isSilent || hasCycled || repetition.steps > SUSPECT.steps;
    if (isSuspect && !repetition.isTold && (this.toldUntil === undefined || steps - start.steps < MAX_TOLD_STEPS))
      this.toldUntil = now;
    repetition.isTold ||= isSuspect;
    const givenUp = (hope?: string): Omit<GivenUp, 'key'> => ({
      at: this.toldUntil ?? now,
      effort: isSilent
        ? 'however much time passes after the run falls silent'
        : `although the run was followed to ${ms(now)}, through ${count(repetition.steps, 'step')} that only repeat earlier ones`,
      hope,
    });
    if (isSuspect && steps >= patience) return givenUp();
    if (isSilent) return now < END_OF_TIME ? 2 * now : givenUp();

    const isLast = steps + 2 * (steps - lastStop.steps) > plan.limits.steps;
    if (isSuspect) trends.look();
    const isHopeless =
      repetition.steps >= (draws > lastStop.draws ? STEPS_WITH_LUCK : HOPELESS.steps) &&
      rounds >= HOPELESS.rounds &&
      trends.looks >= HOPELESS.stops;
    if (awaited) {
      const stepsToWait = ((awaited.at - now) * (steps - lastStop.steps)) / (now - lastStop.at);
      if (isLast || (isHopeless && steps + stepsToWait > reachOf(plan))) return givenUp(tooFarOff(awaited));
    } else if (isLast && (repetition.steps < HOPELESS.steps || rounds < FEWEST_ROUNDS)) return givenUp(TOO_SHORT);
    else if (isLast || isHopeless) return givenUp(trends.hope(isMet));
    return Math.max(Math.ceil(now + GROWTH * (now - start.at)), queue.entries[0]?.at ?? now);
  }
}

function firstOf(dues: readonly Due[]): Due | undefined {
  return dues.reduce<Due | undefined>((first, due) => (first && first.at <= due.at ? first : due), undefined);
}

const TOO_SHORT = '`limits.steps` leaves too few steps to tell';

function tooFarOff(due: Due): string {
  const what = due.kind === 'timer' ? `the timer ${eventLabel(due.alarm.event.type)} of ${due.target.id}` : 'something';
  return `${what} is due at ${ms(due.at)}, which is too many steps away`;
}
