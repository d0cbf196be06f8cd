// A run with an obligation that is open at the horizon goes on, without faults, so that it may still be met.

import { high } from '../base/range.ts';
import { ms } from '../base/text.ts';
import type { Due } from '../world/due.ts';
import { latencyRange } from '../world/link.ts';
import type { RunState } from '../world/state.ts';
import type { Obligation } from './monitor.ts';

/** It lasts this many horizons. */
export const GRACE_HORIZONS = 3;
/** It is drawn out for a long timer this often at most, and only if the wait should take no more steps than this. */
const MAX_LONG_TIMERS = 10;
const MAX_STEPS_TO_WAIT = 200_000;

/** How long a timer, a promise's result or a message may take in all, or how long anything else has yet to take. */
function waitOf(due: Due, { plan, seedKey, schedule, now }: RunState): number {
  const { system } = plan;
  if (due.kind === 'timer') return due.owner.alive ? due.wait : 0;
  if (due.kind === 'promise') return due.detail.latency(system, seedKey, schedule.jitter);
  const most =
    due.kind === 'message' && due.from !== due.to ? high(latencyRange(system.network ?? {}, due.from, due.to)) : 0;
  return Math.max(most, due.at - now);
}

function tooFarOff(obligation: Obligation | undefined, { at }: Due, now: number): string {
  const [what, cure] = obligation
    ? [`"${obligation.property.name}" was not yet met`, 'Give it a `within`']
    : ['the nodes had not terminated', 'Use `progress` with a `within`'];
  return (
    `A run was cut short at ${ms(now)}, when ${what}. What is due at ${ms(at)} might change that, ` +
    `but it is over ${MAX_STEPS_TO_WAIT} steps away. ${cure}, or raise the horizon.`
  );
}

/** Whatever takes longer than a horizon is waited for, and what it sets off gets a horizon of its own. */
export class GracePeriod {
  private readonly stepsBefore: number;
  private readonly start: number;
  private end: number;
  private longTimers = 0;

  constructor(private readonly run: RunState) {
    this.stepsBefore = run.steps;
    this.start = run.now;
    this.end = run.now + GRACE_HORIZONS * run.plan.system.horizon;
  }

  /** It first stops a horizon early, when all that is long and comes due in that last horizon is in the queue. */
  get firstStop(): number {
    return this.end - this.run.plan.system.horizon;
  }

  /**
   * It has come to a stop with something owed. Returns the next one, unless this is the end. If a timer from before is
   * too far off to wait for, there is no telling what it would bring, and the run is cut short.
   */
  nextStop(obligations: readonly Obligation[]): number | undefined {
    const { run } = this;
    const { now, steps, queue } = run;
    const { horizon } = run.plan.system;
    const deadlines = obligations.map(({ deadline }) => deadline).filter(Number.isFinite);
    if (deadlines.length > 0) return deadlines.reduce((a, b) => Math.max(a, b));
    const long = queue.entries.filter((due) => waitOf(due, run) > horizon);
    if (now < this.end) {
      const last = long.reduce((latest, { at }) => (at <= this.end ? Math.max(latest, at) : latest), now);
      return last > now && last + horizon > this.end ? (this.waitUntil(last) ?? this.end) : this.end;
    }
    const next = long.reduce((first, { at }) => Math.min(first, at), Infinity);
    const stepsToWait = ((steps - this.stepsBefore) / (now - this.start)) * (next - now);
    if (stepsToWait <= MAX_STEPS_TO_WAIT) return this.waitUntil(next);
    const firstEnd = this.start + GRACE_HORIZONS * horizon;
    const old = long.find((due) => due.kind !== 'timer' || due.at - due.wait <= firstEnd);
    if (old) run.end({ kind: 'limit', message: tooFarOff(obligations[0], old, now) });
    return undefined;
  }

  private waitUntil(time: number): number | undefined {
    if (++this.longTimers > MAX_LONG_TIMERS) return undefined;
    this.end = time + this.run.plan.system.horizon;
    return time;
  }
}
