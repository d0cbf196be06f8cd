// When a run ends. It outlasts its faults, and if something is owed then, it goes on without faults: in overtime.

import { ms } from '../base/text.ts';
import type { Due } from '../world/due.ts';
import type { FaultLog } from '../world/fault-log.ts';
import type { RunState } from '../world/state.ts';
import type { Debt } from './monitor.ts';

/** Overtime lasts this many horizons. */
export const OVERTIME = 3;
/** It is drawn out for a long timer this often at most, and only if the wait should take no more steps than this. */
const MAX_LONG_TIMERS = 10;
const MAX_STEPS_TO_WAIT = 200_000;

/** Whether a fault is active that will end by itself. A script's faults may never. */
export function awaitsFaults({ active, strikes }: FaultLog): boolean {
  return active > 0 && !strikes.some(({ fault, endedAt }) => endedAt === undefined && fault.script?.end);
}

/** The horizon, moved so that what a fault has put off past it has as long as it would have had without the fault. */
export function horizonAfterFaults({ faultLog, plan, now }: RunState): number {
  const { horizon } = plan.system;
  return faultLog.strikes.reduce(
    (latest, { at, endedAt = 0 }) => (endedAt > horizon ? Math.max(latest, endedAt + horizon - at) : latest),
    now,
  );
}

function tooFarOff(debt: Debt | undefined, { at }: Due, now: number): string {
  const [what, cure] = debt
    ? [`"${debt.property.name}" was not yet met`, 'Give it a `within`']
    : ['the nodes had not terminated', 'Use `progress` with a `within`'];
  return (
    `A run was cut short at ${ms(now)}, when ${what}. A timer that is due at ${ms(at)} might change that, ` +
    `but it is over ${MAX_STEPS_TO_WAIT} steps away. ${cure}, or raise the horizon.`
  );
}

export class Overtime {
  private readonly stepsBefore: number;
  private readonly start: number;
  private longTimers = 0;

  constructor(private readonly run: RunState) {
    this.stepsBefore = run.steps;
    this.start = run.now;
  }

  get firstEnd(): number {
    return this.start + OVERTIME * this.run.plan.system.horizon;
  }

  /**
   * It has come to an end with something owed. Returns a later one, if a `within` or a long timer has yet to run out.
   * If a timer from before is too far off to wait for, there is no telling what it would bring, and the run is cut short.
   */
  laterEnd(debts: readonly Debt[]): number | undefined {
    const { now, steps, queue, plan } = this.run;
    const { horizon } = plan.system;
    const deadlines = debts.map(({ deadline }) => deadline).filter(Number.isFinite);
    if (deadlines.length > 0) return deadlines.reduce((a, b) => Math.max(a, b));
    const isLong = (due: Due): boolean =>
      due.kind === 'timer' ? due.owner.alive && due.wait > horizon : due.at > now + horizon;
    const next = queue.entries.reduce((first, due) => (isLong(due) ? Math.min(first, due.at) : first), Infinity);
    const stepsToWait = ((steps - this.stepsBefore) / (now - this.start)) * (next - now);
    if (next === Infinity || ++this.longTimers > MAX_LONG_TIMERS) return undefined;
    if (stepsToWait <= MAX_STEPS_TO_WAIT) return next + horizon;
    const old = queue.entries.find(
      (due) => isLong(due) && (due.kind !== 'timer' || due.at - due.wait <= this.firstEnd),
    );
    if (old) this.run.end({ kind: 'limit', message: tooFarOff(debts[0], old, now) });
    return undefined;
  }
}
