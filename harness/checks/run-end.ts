// When a run ends. It outlasts its faults, and if an obligation is open then, it goes on for a grace period.

import { ms } from '../base/text.ts';
import type { FaultLog } from '../world/fault-log.ts';
import type { RunState } from '../world/state.ts';
import { GRACE_HORIZONS, GracePeriod } from './grace-period.ts';
import type { Monitor } from './monitor.ts';

/** Whether a fault is active that will end by itself. A script's faults may never. */
function awaitsFaults({ active, strikes }: FaultLog): boolean {
  return active > 0 && !strikes.some(({ fault, endedAt }) => endedAt === undefined && fault.script?.end);
}

/** The horizon, moved so that what a fault has put off past it has as long as it would have had without the fault. */
function horizonAfterFaults({ faultLog, plan, now }: RunState): number {
  const { horizon } = plan.system;
  return faultLog.strikes.reduce(
    (latest, { at, endedAt = 0 }) => (endedAt > horizon ? Math.max(latest, endedAt + horizon - at) : latest),
    now,
  );
}

export class RunEnd {
  /** The horizon, or the next stop of the grace period. It is put off for as long as a fault is active. */
  at: number;
  private grace: GracePeriod | undefined = undefined;
  private silentAt: number | undefined = undefined;

  constructor(
    private readonly run: RunState,
    private readonly monitor: Monitor,
  ) {
    this.at = run.plan.system.horizon;
  }

  /** Some properties have been judged, so that there may be nothing left to wait for. */
  review(): void {
    const { run } = this;
    if (this.at === Infinity && !awaitsFaults(run.faultLog)) this.at = horizonAfterFaults(run);
    if (this.grace && !run.ending && this.monitor.isSettled()) this.close();
  }

  /** Its time has come. */
  reach(): void {
    const { run, monitor, grace } = this;
    monitor.judgeTimed(this.at);
    if (grace) {
      const later = monitor.isSettled() ? undefined : grace.nextStop(monitor.obligations(true));
      if (later !== undefined) this.at = later;
      else if (!run.ending) this.close();
    } else if (awaitsFaults(run.faultLog)) {
      this.at = Infinity;
    } else {
      monitor.mayOpen = false;
      this.grace = new GracePeriod(run);
      this.at = this.grace.firstStop;
    }
  }

  /** Nothing more is due. Time goes on although no node does, and a predicate that reads it may yet change its answer. */
  fellSilent(): void {
    const { monitor } = this;
    const { dependents } = monitor;
    this.silentAt = this.run.now;
    const owed = [...monitor.obligations(true).map(({ key }) => key), monitor.unterminated()];
    const hopeless = owed.find((key) => key !== undefined && !dependents.readsTime(key));
    if (hopeless !== undefined || dependents.timedCount === 0) this.close(hopeless);
  }

  /** Ends the run. What is still owed then is violated: the case `first`, if that is given. */
  private close(first?: number): void {
    const { run, monitor, silentAt } = this;
    const open = monitor.obligations(first !== undefined).find(({ key }) => key === (first ?? key));
    const key = first ?? open?.key ?? monitor.unterminated();
    if (open) {
      const { since } = open;
      monitor.violate(open.key, `It has been owed since ${ms(since)} and is not met when ${this.how()}`, { since });
    } else if (key !== undefined) monitor.violate(key, `It is false when ${this.how()}`);
    else if (!run.ending) run.now = silentAt ?? run.now;
    run.end({ kind: silentAt === undefined ? 'horizon' : 'silence' });
  }

  private how(): string {
    const { now, plan, faultLog } = this.run;
    if (now === this.silentAt) return `the run falls silent at ${ms(now)}`;
    const horizons = 1 + GRACE_HORIZONS;
    const stop = now === horizons * plan.system.horizon ? `${horizons} times the horizon` : ms(now);
    return `the run is stopped at ${stop}${faultLog.active > 0 ? ', with a fault still active' : ''}`;
  }
}
