import { isInconclusive, isInputError, messageOf } from '../base/errors.ts';
import { mix, unit } from '../base/hash.ts';
import { ms } from '../base/text.ts';
import { type Host, START_DATE } from '../model/host.ts';
import { unstartedHint } from '../model/violation.ts';
import type { World } from '../model/world.ts';
import { inScope } from '../platform/in-scope.ts';
import { running } from '../platform/scope.ts';
import type { Judge } from '../world/hooks.ts';
import type { SimNode } from '../world/node.ts';
import type { RunState } from '../world/state.ts';
import type { Step } from '../world/step.ts';
import { Audit } from './audit.ts';
import { Looks } from './looks.ts';
import { Monitor } from './monitor.ts';
import { Observed } from './observed.ts';
import { awaitsFaults, horizonAfterFaults, Overtime, OVERTIME } from './overtime.ts';
import { FAULTS, Reads } from './reads.ts';
import { AskedNames, LiveWorld } from './view.ts';

export interface JudgeOptions {
  /** The `reachable` properties that earlier runs have seen, which need no checking. */
  readonly seen?: ReadonlySet<string>;
  /**
   * Makes it one of a search's many runs, with this number. Such a run is looked at less often between steps, and its
   * predicates are audited less often. Both fall at other moments for another number.
   */
  readonly runIndex?: number;
  readonly turn?: number;
}

/** One step in so many has an audit of what its predicates read. In a search, so has the end of one run in so many. */
const AUDIT_EVERY = 32;
const AUDIT_EVERY_IN_SEARCH = 1024;
/** Outside a search, so do the first few steps that take the same transitions. */
const AUDIT_FIRST = 8;
/** Where contexts are large, audits are left out so as to go through no more values than this. */
const AUDIT_VALUES = 500;
const AUDIT_VALUES_PER_STEP = 0.25;

/** Decides when the properties of a run are judged, and when the run ends. */
export class RunJudge implements Judge {
  readonly host = undefined;
  readonly world: World;
  readonly monitor: Monitor;
  readonly asked = new AskedNames();
  nextStop: number;
  /** Whether a predicate has been judged, or could have been, between steps. */
  dependsOnLooks = false;
  /** The setting whose function is running, if any. */
  asking: string | undefined = undefined;
  private readonly reads = new Reads();
  private readonly observed: Observed;
  /** The nodes that have changed other than by the step that is being judged. */
  private readonly touched: SimNode[] = [];
  /** How many of the initial nodes have yet to start, and the steps so far. Properties are first judged when none has. */
  private unstarted: number;
  private readonly starts: (Step | undefined)[] = [];
  private looks: Looks | undefined = undefined;
  private nextLook = Infinity;
  /** The horizon, or the end of overtime. It is put off for as long as a fault is active. */
  private closesAt: number;
  private overtime: Overtime | undefined = undefined;
  private silentAt: number | undefined = undefined;
  private audited: Map<number, number> | undefined = undefined;
  private auditedValues = 0;
  private draws = 0;
  private faultLogVersion = 0;

  constructor(
    private readonly run: RunState,
    private readonly options: JudgeOptions,
  ) {
    const { plan } = run;
    this.observed = new Observed(plan.system.observers ?? []);
    this.world = new LiveWorld(run, this.asked, this.reads, this.observed);
    this.monitor = new Monitor(run, this.world, this.reads, options.seen);
    this.unstarted = plan.nodes.reduce((count, { spec }) => count + (spec.startAt ? 0 : 1), 0);
    this.nextStop = this.closesAt = plan.system.horizon;
  }

  get dependsOnSampling(): boolean {
    return this.dependsOnLooks;
  }

  get exercised(): string[] {
    return this.monitor.seen();
  }

  hosts(): Host[] {
    return this.run.nodes.flatMap(({ life }) => life ?? []);
  }

  get isReady(): boolean {
    return this.unstarted === 0;
  }

  // A predicate that asks `Date` or `performance` gets the time of a node whose clock is true.

  wallNow(): number {
    return START_DATE + Math.floor(this.world.now);
  }

  monotonicNow(): number {
    return this.world.now;
  }

  timeOrigin(): number {
    return START_DATE;
  }

  random(): number {
    return unit(mix(this.run.seedKey, ++this.draws));
  }

  noteAsked(...question: Parameters<AskedNames['noteChild']>): void {
    this.asked.noteChild(...question);
  }

  touch(node: SimNode): void {
    this.touched.push(node);
  }

  judge(step: Step | undefined): void {
    const { run, monitor, reads } = this;
    running.scope = this;
    try {
      if (this.unstarted > 0 && !this.catchUp()) return;
      if (step && this.isAudited(step)) reads.audit = new Audit();
      this.observe();
      if (step) monitor.judgeNode(step.target);
      const isPlain = step !== undefined && this.touched.length === 0 && this.faultLogVersion === run.faultLog.version;
      if (!isPlain || monitor.dependents.isAffectedBy(step.target.index)) this.judgeOthers(step?.target);
      monitor.judgeWorld();
      if (this.closesAt === Infinity && !awaitsFaults(run.faultLog)) this.closesAt = horizonAfterFaults(run);
      this.endIfSettled();
      this.planStop();
    } catch (error) {
      this.threw(error);
    } finally {
      this.leave();
    }
  }

  ask<T>(who: string, question: () => T): T {
    const { reads } = this;
    if (this.isThorough) reads.audit = Object.assign(new Audit(), { reader: who });
    this.asking = who;
    try {
      return inScope(this, question);
    } finally {
      this.asking = undefined;
      if (reads.audit) this.endAudit(reads.audit);
    }
  }

  private leave(): void {
    if (this.reads.audit) this.endAudit(this.reads.audit);
    running.scope = undefined;
  }

  /** Whether what is judged outside steps is audited in this run. */
  private get isThorough(): boolean {
    return (this.options.runIndex ?? this.options.turn ?? 0) % AUDIT_EVERY === 0;
  }

  private mayAudit(steps: number): boolean {
    return this.auditedValues <= AUDIT_VALUES + AUDIT_VALUES_PER_STEP * steps;
  }

  /** A violation that follows a change to the world may be due to that change, so the mistake comes first. */
  private endAudit(audit: Audit): void {
    const error = audit.mistake();
    this.reads.audit = undefined;
    this.auditedValues += audit.values;
    if (error) this.run.ending = { kind: 'mistake', error };
  }

  private isAudited({ index, signature, isRare }: Step): boolean {
    const turn = this.options.runIndex ?? this.options.turn;
    if (!this.mayAudit(index)) return false;
    if (turn !== undefined) return isRare || (index + turn) % AUDIT_EVERY_IN_SEARCH === 0;
    const times = (this.audited ??= new Map()).get(signature) ?? 0;
    if (times < AUDIT_FIRST) this.audited.set(signature, times + 1);
    return times < AUDIT_FIRST || index % AUDIT_EVERY === 0;
  }

  private observe(): void {
    this.monitor.currentIndex = -1;
    this.observed.update(this.world);
  }

  /** Holds the first steps back until every initial node has a context. Returns whether that is now. */
  private catchUp(): boolean {
    const { run, starts } = this;
    const { step } = run;
    if (step?.kind !== 'start' || --this.unstarted > 0) {
      starts.push(step);
      return false;
    }
    for (run.step of starts.splice(0)) {
      this.observe();
      if (run.step) this.touched.push(run.step.target);
    }
    run.step = step;
    return true;
  }

  /** Judges the cases of `each` whose nodes did not take this step, and so are shown none, if they may have changed. */
  private judgeOthers(stepped: SimNode | undefined): void {
    const { run, monitor, touched } = this;
    const { dependents } = monitor;
    const { step } = run;
    run.step = undefined;
    if (stepped) monitor.judgeCases(dependents.takeReaders(stepped.index));
    if (touched.length > 0) {
      for (const node of touched.splice(0)) {
        monitor.judgeNode(node);
        monitor.judgeCases(dependents.takeReaders(node.index));
      }
    }
    if (this.faultLogVersion !== run.faultLog.version) monitor.judgeCases(dependents.takeReaders(FAULTS));
    this.faultLogVersion = run.faultLog.version;
    const shared = dependents.sharedCases();
    if (shared.length > 0) monitor.judgeCases(shared, stepped);
    run.step = step;
  }

  private endIfSettled(): void {
    if (this.overtime && !this.run.ending && this.monitor.isSettled()) this.close();
  }

  private planStop(): void {
    const { run, monitor } = this;
    if (monitor.dependents.timedCount === 0) this.nextLook = Infinity;
    else if (this.nextLook === Infinity) {
      this.dependsOnLooks = true;
      this.nextLook = (this.looks ??= new Looks(
        run.plan,
        run.seedKey,
        this.options.runIndex ?? this.options.turn,
      )).from(run.now);
    }
    this.nextStop = Math.min(this.nextLook, monitor.deadline, this.closesAt);
  }

  letTimePass(time: number): boolean {
    const { run, monitor } = this;
    const lastStep = run.now;
    running.scope = this;
    if (this.isThorough && (time > this.closesAt || this.mayAudit(run.steps))) this.reads.audit = new Audit();
    try {
      while (!run.ending && time > this.nextStop) {
        if (this.nextLook === this.nextStop) this.look();
        else if (monitor.deadline === this.nextStop) this.expire(lastStep);
        else this.reachClose();
        this.planStop();
      }
    } catch (error) {
      this.threw(error);
    } finally {
      this.leave();
    }
    return !run.ending;
  }

  /** Judges the cases that read the time, once all the steps of an instant are over. */
  private look(): void {
    this.run.now = this.nextLook;
    this.nextLook = this.looks!.from(this.nextLook + 1);
    this.monitor.judgeCases(this.monitor.dependents.timedCases());
    this.endIfSettled();
  }

  /** `monitor.deadline` has come, which may be that of an obligation that has been met since. */
  private expire(lastStep: number): void {
    const { run, monitor } = this;
    const debt = monitor.mostUrgent();
    const isDue = debt?.deadline === monitor.deadline;
    monitor.deadline = debt?.deadline ?? Infinity;
    if (!debt || !isDue) return;
    if (monitor.dependents.readsTime(debt.key)) {
      run.now = debt.deadline;
      monitor.judgeCases([debt.key]);
      if (monitor.mostUrgent()?.key !== debt.key) return this.endIfSettled();
    } else run.now = lastStep;
    const from = run.faultLog.lastEnd >= debt.since ? 'the last fault ended' : 'its trigger';
    monitor.violate(debt.key, `It is still not met ${ms(debt.property.within!)} after ${from}`, {
      at: debt.deadline,
      since: debt.since,
    });
  }

  private reachClose(): void {
    const { run, monitor, overtime } = this;
    run.now = this.closesAt;
    if (monitor.dependents.timedCount > 0) monitor.judgeCases(monitor.dependents.timedCases());
    if (overtime) {
      const later = monitor.isSettled() ? undefined : overtime.laterEnd(monitor.debts(true));
      if (later !== undefined) this.closesAt = later;
      else if (!run.ending) this.close();
    } else if (awaitsFaults(run.faultLog)) {
      this.closesAt = Infinity;
    } else {
      monitor.mayOpen = false;
      this.overtime = new Overtime(run);
      this.closesAt = this.overtime.firstStop;
      this.endIfSettled();
    }
  }

  fellSilent(): void {
    const { run, monitor } = this;
    const { dependents } = monitor;
    running.scope = this;
    if (this.isThorough) this.reads.audit = new Audit();
    try {
      this.silentAt = run.now;
      // Time goes on although no node does, and a predicate that reads it may yet change its answer.
      const owed = [...monitor.debts(true).map(({ key }) => key), monitor.unterminated()].filter(
        (key) => key !== undefined,
      );
      const hopeless = owed.find((key) => !dependents.readsTime(key));
      if (hopeless !== undefined || dependents.timedCount === 0) this.close(hopeless);
      this.planStop();
    } catch (error) {
      this.threw(error);
    } finally {
      this.leave();
    }
    if (this.letTimePass(Infinity)) run.end({ kind: 'silence' });
  }

  /** Ends the run. What is still owed then is violated: the case `first`, if that is given. */
  private close(first?: number): void {
    const { run, monitor, silentAt } = this;
    const debt = monitor.debts(first !== undefined).find(({ key }) => key === (first ?? key));
    const key = first ?? debt?.key ?? monitor.unterminated();
    if (debt)
      monitor.violate(debt.key, `It has been owed since ${ms(debt.since)} and is not met when ${this.howItEnds()}`, {
        since: debt.since,
      });
    else if (key !== undefined) monitor.violate(key, `It is false when ${this.howItEnds()}`);
    else if (!run.ending) run.now = silentAt ?? run.now;
    run.end({ kind: silentAt === undefined ? 'horizon' : 'silence' });
  }

  private howItEnds(): string {
    const { now, plan, faultLog } = this.run;
    if (now === this.silentAt) return `the run falls silent at ${ms(now)}`;
    const stop = now === (1 + OVERTIME) * plan.system.horizon ? `${1 + OVERTIME} times the horizon` : ms(now);
    return `the run is stopped at ${stop}${faultLog.active > 0 ? ', with a fault still active' : ''}`;
  }

  /** A throw in a property or an observer is a violation of it. */
  private threw(error: unknown): void {
    const { run, world } = this;
    this.reads.own = -1;
    if (isInputError(error)) return run.end({ kind: 'mistake', error });
    if (isInconclusive(error)) return run.end({ kind: 'limit', message: error.message });
    const { kind = 'error', name: property = 'no observer throws' } = this.monitor.current ?? {};
    const detail = `It threw: ${messageOf(error)}${unstartedHint(world)}`;
    run.end({ kind: 'violation', violation: { kind, property, detail, at: run.now, error } });
  }
}
