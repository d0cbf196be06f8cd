import { FAULT_KINDS } from '../../faults/kinds.ts';
import { Coverage } from '../../model/coverage.ts';
import type { Outline } from '../../model/outline.ts';
import type { Plan } from '../../model/plan.ts';
import type { Engine } from '../../model/process.ts';
import { needsExercise } from '../../model/property-kinds.ts';
import type { Schedule } from '../../model/schedule.ts';
import { recipes } from '../../modules/bench/recipes.ts';
import type { Finished, Runner } from '../../run/runner.ts';
import { origins } from '../../run/scenario/origin.ts';
import type { Unfollowed } from '../../checks/waiting-timers.ts';
import { Fingerprint, type StepPrint } from '../../checks/fingerprint.ts';
import type { Simulation } from '../../run/simulation.ts';
import type { Work } from '../../run/work.ts';
import { connectionsOf } from '../../devices/connections/connections.ts';
import { confirm, printsOf } from './confirm.ts';
import { EvidenceCollector } from './evidence-collector.ts';
import { FeatureCollector } from './feature-collector.ts';
import { Features } from './features.ts';
import { Log } from './log.ts';
import type { LoggedRun } from './logged-run.ts';
import { RecentRuns } from './recent-runs.ts';
import { handlerErrors, unsettledPromises } from './run-notes.ts';
import { requireIndependence } from './shared-state.ts';
import { describeCoverage, emptyTally, type Tally } from './tally.ts';
import { Usage } from './usage.ts';

/** A schedule and where its parameters came from, which fast-check needs in order to shrink them. */
export interface Candidate {
  readonly schedule: Schedule;
  /** Undefined if they came from a saved schedule. */
  readonly paramSeed: number | undefined;
}

/** A run that others can be made from. Its schedule has only the faults that struck. */
export interface Base {
  readonly candidate: Candidate;
  readonly run: LoggedRun;
}

/** Why a search cannot go on as it was. */
export type Stop =
  | { readonly kind: 'violation'; readonly candidate: Candidate; readonly property: string }
  | { readonly kind: 'disagreement'; readonly note: string }
  /** An `InputError`, in a form that can pass between threads. */
  | { readonly kind: 'mistake'; readonly message: string };

export type UnfollowedRun = Unfollowed & { readonly candidate: Candidate };

/** For how many steps each run follows the timers that wait at its horizon. */
const FOLLOW = 50;

/** The first few runs of a check, and then ever fewer. */
function isSampled(runIndex: number): boolean {
  return runIndex < 4 || (runIndex & (runIndex - 1)) === 0;
}

/** A run that is to be repeated on stock actors. */
export interface Sample {
  readonly schedule: Schedule;
  readonly prints: readonly StepPrint[];
}

/**
 * Only a pass needs its samples confirmed, so most wait until the search has found nothing. The first and the late ones
 * do not, so that a long search is not made in vain.
 */
const mayWait = (runIndex: number): boolean => runIndex > 0 && runIndex < 4096;

/** Runs the schedules of one check in one thread, and keeps count of what they exercise. */
export class Trials {
  readonly features = new Features();
  /** Enough for a batch's latest run and the one in progress. */
  readonly logs = [new Log(), new Log()];
  readonly bases = new RecentRuns<Base>();
  tally: Tally = emptyTally();
  stop: Stop | undefined = undefined;
  /** The runs that this was too few for, until they are taken. */
  readonly unfollowed: UnfollowedRun[] = [];
  /** Those that wait to be confirmed, until they are taken. */
  readonly samples: Sample[] = [];
  private readonly evidence = new EvidenceCollector();
  private readonly coverage = new Coverage(this.evidence);
  private readonly charts = new Map<number, Outline>();
  private readonly plans = new WeakSet<Plan>();
  private readonly seen = new Set<string>();
  private readonly usage = new Usage();
  private reported = -1;

  constructor(
    readonly runner: Runner,
    private readonly engine: Engine,
    /** Looks for a violation of this property and no other, and confirms no run. */
    private readonly only?: string,
  ) {}

  /** `runIndex` is the run's place in the whole check. */
  *run(candidate: Candidate, runIndex: number, log: Log): Work<Finished<FeatureCollector>> {
    const { runner, engine, coverage, seen, tally, features } = this;
    const schedule = Object.assign({}, candidate.schedule, { follow: candidate.schedule.follow ?? FOLLOW });
    const plan = runner.plans.for(schedule.params);
    const isolation = runner.plans.isolationOf(plan);
    if (!this.plans.has(plan)) {
      yield* runner.prepare(plan);
      this.meet(plan);
    }
    const wasShared = isolation?.isShared;
    const sampled = this.only === undefined && isSampled(runIndex);
    const watch = (): FeatureCollector =>
      new FeatureCollector(plan, log, features, sampled || wasShared ? new Fingerprint() : undefined);
    let sim = yield* runner.simulate(schedule, {
      engine,
      coverage,
      seen,
      watch,
      runIndex: sampled ? undefined : runIndex,
      patience: Infinity,
    });
    // Whatever follows a violation judges the run in full, which may find another one first, or none.
    if (sim.violation && sim.judge.dependsOnSampling && !sampled)
      sim = yield* runner.simulate(schedule, { engine, coverage, seen, watch, patience: Infinity });
    log.connections = connectionsOf(sim);
    log.chosenSteps = sim.chosen?.taken.map(({ step }) => step!) ?? [];
    tally.runs++;
    tally.steps += sim.steps;
    for (const { fault } of sim.faultLog.strikes) tally.faults[fault.kind] = (tally.faults[fault.kind] ?? 0) + 1;
    this.noteExercised(sim);

    for (const name in plan.system.milestones)
      tally.milestones[name] = (tally.milestones[name] ?? 0) + Number(sim.watcher.milestones!.best.has(name));

    if (wasShared && this.only === undefined) yield* requireIndependence(runner, sim, sim.watcher.fingerprint!.prints);
    else if (isolation?.isShared !== wasShared) this.noteIsolation(plan);
    if (isolation) this.usage.noteUsed(sim, isolation);
    this.usage.note(sim, log, coverage, tally);
    this.evidence.noteChances(sim, log);
    if (sampled || sim.violation) tally.notes.push(...new Set(unsettledPromises(sim, log)), ...handlerErrors(sim));

    const { violation } = sim;
    const { firstStep, unfollowed } = sim.judge.end.timers!;
    if (unfollowed) this.unfollowed.push({ ...unfollowed, candidate });
    if (violation) {
      const failing = firstStep === undefined || candidate.schedule.follow ? candidate : { ...candidate, schedule };
      if ((this.only ?? violation.property) === violation.property)
        this.stop = { kind: 'violation', candidate: failing, property: violation.property };
    } else if (sim.ending?.kind === 'limit') {
      tally.cuts.push(sim.ending.message);
    } else if (sampled && (runIndex === 0 || !plan.nodes.some(({ chart }) => runner.engines.isSlowOnStock(chart)))) {
      const sample = { schedule, prints: printsOf(sim, sim.watcher.fingerprint!) };
      if (mayWait(runIndex)) this.samples.push(sample);
      else yield* this.confirm(sample, tally);
    }
    return sim;
  }

  *confirm({ schedule, prints }: Sample, tally: Tally): Work<void> {
    const note = yield* confirm(this.runner, schedule, this.engine, prints);
    if (note) this.stop = { kind: 'disagreement', note };
    else tally.confirmed++;
  }

  /** Makes a run again, for longer. Its steps count, and what it exercises, but it is no new run. */
  async runLonger(schedule: Schedule): Promise<Finished> {
    const { runner, engine, coverage, seen } = this;
    const sim = await runner.execute(schedule, { engine, coverage, seen, patience: Infinity });
    this.tally.steps += sim.steps;
    this.noteExercised(sim);
    return sim;
  }

  private noteExercised({ judge }: Simulation): void {
    const { seen, tally } = this;
    for (const name of judge.exercised) if (!seen.has(name)) tally.exercised[name] = !!seen.add(name);
  }

  private meet(plan: Plan): void {
    this.plans.add(plan);
    this.usage.meet(plan);
    this.evidence.meet(plan, Object.keys(this.runner.scenario.params).length > 0);
    this.noteIsolation(plan);
    for (const { chart } of plan.nodes) {
      this.coverage.meet(chart);
      if (chart.isMachine) this.charts.set(chart.hash, chart);
    }
    for (const kind of plan.kinds) this.tally.faults[kind] ??= 0;
    for (const { kind, name, each } of plan.properties) {
      if (!needsExercise(kind)) {
        if (each) this.tally.exercised[name] ||= each.length > 0;
      } else if (!this.seen.has(name)) this.tally.exercised[name] = false;
    }
  }

  private noteIsolation(plan: Plan): void {
    const { runner, tally } = this;
    const isolation = runner.plans.isolationOf(plan);
    const doubt = origins.get(runner.scenario.build)?.doubt ?? isolation?.doubt;
    if (doubt) tally.unearned = [doubt];
    for (const node of this.engine === 'tables' ? plan.nodes : []) {
      const { chart, spec } = node;
      const reason = chart.isMachine && recipes.has(spec.machine) && isolation?.reasonFor(node);
      if (reason) tally.onStockActors[chart.name] = `it is loaded anew at each start: ${reason}`;
    }
  }

  /** Forgets the runs since the last `takeTally`, because they are to be made again. */
  forgetRuns(): void {
    const { tally } = this;
    Object.assign(tally, { runs: 0, steps: 0, confirmed: 0, cuts: [], milestones: {} });
    for (const kind of FAULT_KINDS) tally.faults[kind] &&= 0;
    this.unfollowed.length = this.samples.length = 0;
  }

  /** Hands over what has been counted since the last call. */
  takeTally(): Tally {
    const { tally, coverage, charts } = this;
    if (coverage.size > this.reported) tally.coverage = describeCoverage(coverage);
    this.reported = coverage.size;
    for (const chart of this.engine === 'tables' ? charts.values() : []) {
      const reason = this.runner.engines.reasonForStock(chart);
      if (reason) tally.onStockActors[chart.name] = reason;
    }
    this.usage.report(tally);
    tally.evidence = this.evidence.take(coverage);
    this.tally = emptyTally();
    return tally;
  }
}
