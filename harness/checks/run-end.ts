// When a run ends. It outlasts its faults, goes on while it owes something, and may then follow the timers that wait.

import { ms } from '../base/text.ts';
import type { Violation } from '../model/violation.ts';
import type { FaultLog } from '../world/fault-log.ts';
import type { RunState } from '../world/state.ts';
import type { Step } from '../world/step.ts';
import type { Monitor } from './monitor.ts';
import { type GivenUp, Overtime, type Patience } from './overtime.ts';
import { AHEAD } from './trends.ts';
import { WaitingTimers } from './waiting-timers.ts';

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
  /** The horizon, or the next stop past it. It is put off for as long as a fault is active. */
  at: number;
  givenUp: GivenUp | undefined = undefined;
  readonly timers: WaitingTimers | undefined;
  private overtime: Overtime | undefined = undefined;
  private isFollowing = false;
  private hasSkipped = false;
  private silentAt: number | undefined = undefined;

  constructor(
    private readonly run: RunState,
    private readonly monitor: Monitor,
    public patience: Patience,
  ) {
    const { follow } = run.schedule;
    this.at = run.plan.system.horizon;
    this.timers = follow === undefined ? undefined : new WaitingTimers(run, follow);
  }

  /** A step has been taken or, without one, a fault may have started or ended. */
  note(step: Step | undefined): void {
    this.timers?.note(step);
    if (step) this.overtime?.note(step);
  }

  /** Some properties have been judged, so that there may be nothing left to wait for. */
  review(): void {
    const { run } = this;
    if (this.at === Infinity && !awaitsFaults(run.faultLog)) this.at = horizonAfterFaults(run);
    if (this.overtime && !run.ending && this.monitor.isSettled()) this.followOrClose();
    else if (this.isFollowing ? this.timers!.isEarly : this.overtime?.isEarly) this.at = Math.min(this.at, run.now);
  }

  /** Its time has come. */
  reach(): void {
    const { run, monitor, overtime } = this;
    monitor.judgeTimed(this.at);
    if (run.ending) return;
    if (overtime) return this.goOn(overtime);
    const later = this.isFollowing ? this.timers!.nextStop() : awaitsFaults(run.faultLog) ? Infinity : undefined;
    if (later !== undefined) this.at = later;
    else if (monitor.isSettled()) this.followOrClose();
    else if (monitor.lost !== undefined) this.accuse(monitor.lost, 'for good');
    else {
      this.isFollowing = monitor.mayOpen = false;
      this.overtime = new Overtime(run);
      this.at = this.overtime.firstStop;
    }
  }

  /** Nothing more is due. Time goes on although no node does, and a predicate that reads it may yet change its answer. */
  fellSilent(): void {
    const { run, monitor } = this;
    const { dependents } = monitor;
    const hopeless = this.owed(true).find((key) => !dependents.readsTime(key));
    this.silentAt = run.now;
    if (hopeless !== undefined) this.accuse(hopeless, `when the run falls silent at ${ms(run.now)}`);
    else if (dependents.timedCount === 0) run.end({ kind: 'silence' });
  }

  /** The cases that are owed, with those last that have only lapsed. `isAnew` takes in suspects that have not been followed so far. */
  owed(isAnew?: boolean): number[] {
    const { monitor } = this;
    const keys = [...monitor.obligations(true).map(({ key }) => key), ...monitor.unterminated(isAnew)];
    return keys.sort((a, b) => Number(monitor.hasLapsed(a)) - Number(monitor.hasLapsed(b)));
  }

  /** Nothing is owed. */
  private followOrClose(): void {
    const { run, silentAt } = this;
    const later = silentAt === undefined && !this.hasSkipped ? this.timers?.nextStop() : undefined;
    if (later === undefined) {
      run.now = silentAt ?? run.now;
      return run.end({ kind: silentAt === undefined ? 'horizon' : 'silence' });
    }
    this.at = later;
    this.overtime = undefined;
    this.isFollowing = true;
    this.monitor.passHorizon();
  }

  private goOn(overtime: Overtime): void {
    const { run, monitor, patience } = this;
    const deadlines = monitor.obligations(true).flatMap(({ deadline }) => (deadline < Infinity ? deadline : []));
    if (deadlines.length > 0) return void (this.at = deadlines.reduce((a, b) => Math.max(a, b)));
    const [key] = this.owed();
    if (key === undefined) return;
    if (monitor.lost !== undefined) return this.accuse(monitor.lost, 'for good');
    if (typeof patience === 'object') {
      if (!('skipsAt' in patience)) {
        if (run.now >= patience.at) return this.giveUp(patience);
      } else if (run.now >= patience.skipsAt) this.skipAhead();
    }
    const steps = typeof patience === 'number' ? patience : Infinity;
    const next = overtime.nextStop(steps, this.silentAt !== undefined, () => monitor.isCaseMet(key));
    if (typeof next === 'number') this.at = next;
    else this.giveUp({ ...next, key });
  }

  private skipAhead(): void {
    for (const { clock } of this.run.nodes) clock.reach(clock.running + AHEAD);
    this.hasSkipped = true;
    this.patience = 2 * this.run.steps;
  }

  private giveUp(givenUp: GivenUp): void {
    const { run, monitor } = this;
    const { key, effort, hope } = (this.givenUp = givenUp);
    if (hope === undefined)
      return this.accuse(key, `${effort}${run.faultLog.active > 0 ? ', with a fault still active' : ''}`);
    const { name, kind } = monitor.propertyOf(key);
    const suspect = monitor.suspectOf(key);
    const [what, cure] = suspect
      ? [`a machine of ${suspect.node} seemed to be stuck`, 'Raise `limits.steps`']
      : kind === 'termination'
        ? ['the nodes had not terminated', 'Use `progress` with a `within`']
        : [`"${name}" was not yet met`, 'Give it a `within`'];
    const facts = suspect ? ` So far: ${suspect.text}` : '';
    const message = `A run was cut short when ${what}, ${effort}. That may change, since ${hope}. ${cure}, or make the scenario's waits and counts shorter.${facts}`;
    run.end({ kind: 'limit', message });
  }

  accuse(key: number, when: string, facts?: Pick<Violation, 'cycle'>): void {
    const { monitor } = this;
    const since = monitor.obligations(true).find((open) => open.key === key)?.since;
    const what = since === undefined ? 'It is false' : `It has been owed since ${ms(since)} and is not met`;
    monitor.violate(key, `${what} ${when}`, { ...facts, ...(since !== undefined && { since }) });
  }
}
