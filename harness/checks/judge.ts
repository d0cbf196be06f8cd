// Decides which properties of a run are judged at which moments.

import { isInconclusive, isInputError, messageOf } from '../base/errors.ts';
import { NO_OBSERVER_THROWS, unstartedHint } from '../model/violation.ts';
import type { World } from '../model/world.ts';
import type { Judge } from '../world/hooks.ts';
import type { SimNode } from '../world/node.ts';
import type { RunState } from '../world/state.ts';
import type { Step } from '../world/step.ts';
import { AuditSchedule } from './audit-schedule.ts';
import type { Audit } from './audit.ts';
import { FAULTS } from './dependents.ts';
import { Evaluator } from './evaluator.ts';
import { Monitor } from './monitor.ts';
import type { Patience } from './overtime.ts';
import { RunEnd } from './run-end.ts';
import { SampleTimes } from './sample-times.ts';
import { RunSource } from './source.ts';
import { requireErrorsRead } from './unread-error.ts';
import type { AskedNames } from './child-view.ts';

export interface JudgeOptions {
  /** The `reachable` properties that earlier runs have seen, which need no checking. */
  readonly seen?: ReadonlySet<string>;
  /**
   * Makes it one of a search's many runs, with this number. Such a run is sampled less often between steps, and its
   * predicates are audited less often. Both fall at other moments for another number.
   */
  readonly runIndex?: number;
  /** Default: as soon as it is suspect. */
  readonly patience?: Patience;
}

export class RunJudge implements Judge {
  readonly evaluator: Evaluator<RunSource>;
  readonly world: World;
  readonly asked: AskedNames;
  /** Time may move on to this without `letTimePass`. */
  nextStop: number;
  readonly end: RunEnd;
  private readonly source: RunSource;
  private readonly monitor: Monitor;
  private readonly audits: AuditSchedule;
  private readonly runIndex: number | undefined;
  /** The nodes that have changed other than by the step that is being judged. */
  private readonly touched: SimNode[] = [];
  /** How many of the initial nodes have yet to start. Whole steps are first judged when none has. */
  private unstarted: number;
  /** Those of them that have crashed as they loaded. */
  private blank: Set<SimNode> | undefined = undefined;
  private samples: SampleTimes | undefined = undefined;
  private nextSample = Infinity;
  private faultLogVersion = 0;

  constructor(
    private readonly run: RunState,
    { seen, runIndex, patience = 0 }: JudgeOptions,
  ) {
    this.source = new RunSource(run);
    this.evaluator = new Evaluator(this.source);
    this.world = this.evaluator.world;
    this.asked = this.evaluator.asked;
    this.monitor = new Monitor(run, this.evaluator, seen);
    this.end = new RunEnd(run, this.monitor, patience);
    this.audits = new AuditSchedule(runIndex);
    this.runIndex = runIndex;
    this.unstarted = run.plan.nodes.reduce((count, { spec }) => count + (spec.startAt ? 0 : 1), 0);
    this.nextStop = this.end.at;
  }

  get isReady(): boolean {
    return this.unstarted === 0;
  }

  get readsChildren(): boolean {
    return this.asked.readsChildren;
  }

  /** The name of the scenario's function that is running, if any. */
  get asking(): string | undefined {
    return this.evaluator.asking;
  }

  /** Whether a predicate has been judged, or could have been, between steps. */
  get dependsOnSampling(): boolean {
    return this.samples !== undefined;
  }

  /** The properties that have been triggered or, if they need only be reached, true. */
  get exercised(): string[] {
    return this.monitor.exercised();
  }

  touch(node: SimNode): void {
    this.touched.push(node);
  }

  judge(step: Step | undefined): void {
    const { run, monitor, evaluator } = this;
    this.end.note(step);
    evaluator.enter(undefined);
    try {
      if (this.unstarted > 0 && !this.catchUp()) return;
      if (step) evaluator.reads.audit = this.audits.afterStep(step);
      this.observe();
      if (step) monitor.judgeNode(step.target);
      const isPlain = step !== undefined && this.touched.length === 0 && this.faultLogVersion === run.faultLog.version;
      if (!isPlain || monitor.dependents.isAffectedBy(step.target.index)) this.judgeOthers(step?.target);
      monitor.judgeWorld();
      this.planStop();
    } catch (error) {
      this.threw(error);
    } finally {
      this.leave();
    }
  }

  judgePassing(step: Step): boolean {
    const { monitor } = this;
    this.evaluate(undefined, () =>
      monitor.passing.during(step, () => {
        this.observe();
        monitor.judgeNode(step.target);
        if (this.isReady) this.judgeOthers(step.target);
        monitor.judgeWorld();
      }),
    );
    return !this.run.ending;
  }

  /** Judges what happens on the way to `time`. Returns whether the run gets there. */
  letTimePass(time: number): boolean {
    const { run, monitor, end, audits } = this;
    const lastStep = run.now;
    this.evaluate(time > end.at ? audits.atAnyCost() : audits.betweenSteps(run.steps), () => {
      // The last millisecond, and not the instant itself: what is renewed just as it runs out has never run out.
      let justBefore = time - 1 >= lastStep ? time - 1 : Infinity;
      while (!run.ending) {
        const stop = Math.min(this.nextSample, monitor.deadline, end.at);
        if (justBefore < stop && monitor.dependents.timedCount > 0) {
          monitor.judgeBefore(justBefore, time);
          justBefore = Infinity;
        } else if (time <= stop) break;
        else if (this.nextSample === stop) {
          this.nextSample = this.samples!.from(stop + 1);
          monitor.judgeTimed(stop);
        } else if (monitor.deadline === stop) monitor.expire(lastStep);
        else end.reach();
        if (run.now > justBefore) justBefore = Infinity;
        this.planStop();
      }
    });
    return !run.ending;
  }

  /** Nothing more is due, so the run must end. */
  fellSilent(): void {
    this.evaluate(this.audits.atAnyCost(), () => {
      this.end.fellSilent();
      this.planStop();
    });
    if (this.letTimePass(Infinity)) this.run.end({ kind: 'silence' });
  }

  /** The keys of the cases that are owed now. `isStill` leaves out what has come to be owed since it was last asked. */
  owed(isStill: boolean): number[] {
    let keys: number[] = [];
    this.evaluate(undefined, () => (keys = this.end.owed(!isStill)));
    return keys;
  }

  /** A case has been owed all through a cycle. `cycle` is as in `Violation`. */
  goesRound(key: number, cycle: readonly number[]): void {
    this.evaluate(undefined, () => this.end.accuse(key, 'in a cycle that can repeat for ever', { cycle }));
  }

  ask<T>(who: string, question: () => T): T {
    this.evaluator.enter(this.audits.atAnyCost());
    this.evaluator.reads.begin(who, -1);
    try {
      return question();
    } finally {
      this.leave();
    }
  }

  private observe(): void {
    const { step } = this.run;
    if (step && step.emitted.length > 0) requireErrorsRead(this.run, this.evaluator, step);
    const states = this.source.observerStates;
    for (let i = 0; i < states.length; i++) this.evaluator.update(i, states[i]);
  }

  /** Holds the first steps back until every initial node has a context. Returns whether that is now. */
  private catchUp(): boolean {
    const { run } = this;
    const { starts } = this.source;
    const { step } = run;
    const node = step?.target;
    const isFirst =
      step?.kind === 'start' ? !node!.planned.spec.startAt : step?.kind === 'restart' && this.blank?.delete(node!);
    if (isFirst && node!.isBlank) (this.blank ??= new Set()).add(node!);
    if (!isFirst || node!.isBlank || --this.unstarted > 0) {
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

  /** Finds the next moment at which there is something to judge, even if no step is taken. */
  private planStop(): void {
    const { run, monitor, end } = this;
    end.review();
    if (monitor.dependents.timedCount === 0) this.nextSample = Infinity;
    else if (this.nextSample === Infinity)
      this.nextSample = (this.samples ??= new SampleTimes(run.plan, run.seedKey, this.runIndex)).from(run.now);
    this.nextStop = this.nextSample < Infinity ? run.now : Math.min(monitor.deadline, end.at);
  }

  private evaluate(audit: Audit | undefined, judging: () => void): void {
    this.evaluator.enter(audit);
    try {
      judging();
    } catch (error) {
      this.threw(error);
    } finally {
      this.leave();
    }
  }

  /** A violation that follows a change to the world may be due to that change, so the mistake comes first. */
  private leave(): void {
    this.audits.values += this.evaluator.reads.audit?.values ?? 0;
    const error = this.evaluator.leave();
    if (error) this.run.ending = { kind: 'mistake', error };
  }

  /** A throw in a property or an observer is a violation of it. */
  private threw(error: unknown): void {
    const { run, world } = this;
    if (isInputError(error)) return run.end({ kind: 'mistake', error });
    if (isInconclusive(error)) return run.end({ kind: 'limit', message: error.message });
    const { reader } = this.evaluator.reads;
    const { kind = 'error', name: property = NO_OBSERVER_THROWS } = typeof reader === 'object' ? reader : {};
    const detail = `It threw: ${messageOf(error)}${unstartedHint(world)}`;
    run.end({ kind: 'violation', violation: { kind, property, detail, at: run.now, error } });
  }
}
