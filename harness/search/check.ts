import type fc from 'fast-check';
import { InputError } from '../base/errors.ts';
import { hashSeed, mix } from '../base/hash.ts';
import { realMs } from '../base/real-time.ts';
import { requireShape } from '../base/schema.ts';
import type { Engine } from '../model/process.ts';
import type { Params, Schedule } from '../model/schedule.ts';
import { NO_LOOP } from '../model/violation.ts';
import { forgetClosures } from '../modules/state/closures.ts';
import { withVirtualGlobals } from '../platform/globals.ts';
import { rejectEvidentNames, rejectNames, rejectNamesSoFar } from '../run/names.ts';
import { scheduleAsRun } from '../run/result.ts';
import { Runner } from '../run/runner.ts';
import { unlessInterrupted } from '../run/watchdog.ts';
import type { AnyScenario } from '../run/scenario/define.ts';
import { checkParams, paramsArbitrary } from '../run/scenario/params.ts';
import { requireScenario } from '../run/scenario/plan.ts';
import { runnable } from '../run/scenario/reload.ts';
import { Fingerprint } from '../checks/fingerprint.ts';
import { exhaust, scopeLines } from './exhaustive/exhaustive.ts';
import { evidenceOf, joinEvidence } from './trials/evidence.ts';
import { FarTimers } from './trials/far-timers.ts';
import { drawParams, runBatches } from './guided/batch.ts';
import { Repeats } from './guided/repeats.ts';
import { type Budget, type Executor, search, type SearchOptions } from './guided/search.ts';
import { type Weights, WEIGHTS } from './guided/weights.ts';
import { sourceForWorkers, threadsWanted } from './parallel/threads.ts';
import { WorkerPool } from './parallel/worker-pool.ts';
import { askedOf } from './report/blockers/asked.ts';
import { type Counterexample, present } from './report/counterexample.ts';
import { type CheckOptions, checkOptions, DEFAULT_RUNS, DEFAULT_SEED } from './report/options.ts';
import { type CheckResult, conclude, type Findings } from './report/result.ts';
import { missing } from './report/summary.ts';
import { withFewerOperations } from './shrink/operations.ts';
import { reduce } from './shrink/reduce.ts';
import { failingOf } from './shrink/shrink.ts';
import { startOf } from './start.ts';
import { confirm, nondeterminism, printsOf } from './trials/confirm.ts';
import { requireFreshViolation, requireIndependence } from './trials/shared-state.ts';
import { emptyTally, type Shard, type Tally } from './trials/tally.ts';
import { type Sample, type Stop, Trials } from './trials/trials.ts';

/** Shrinking an endless step may waste this much real time on others like it. */
const MAX_WASTED_MS = 3000;

/** One attempt at a check, on one engine. */
class Check implements Budget {
  readonly runs: number;
  private readonly started = realMs();
  private readonly seed: number;
  private readonly shard: Shard;
  private readonly params: fc.Arbitrary<Params>;
  private readonly trials: Trials;
  private readonly weights: Weights;
  private readonly from: Schedule | undefined;
  private readonly tally: Tally = emptyTally();
  private readonly farTimers = new FarTimers();
  private readonly samples: Sample[] = [];
  private exhaustive: Findings['exhaustive'];

  constructor(
    private readonly scenario: AnyScenario,
    private readonly options: CheckOptions,
    private readonly engine: Engine,
    private readonly trialsOn = (on: Engine): Trials => new Trials(new Runner(scenario, options.signal), on),
  ) {
    const open = options.timeMs !== undefined || options.exhaustive !== undefined;
    const [index, shards] = (this.shard = options.shard ?? [1, 1]);
    this.runs = Math.max(1, Math.floor(((options.runs ?? (open ? Infinity : DEFAULT_RUNS)) + shards - index) / shards));
    this.seed = options.seed ?? DEFAULT_SEED;
    this.params = paramsArbitrary(scenario, options.params);
    this.weights = { ...WEIGHTS, ...options.weights };
    this.trials = trialsOn(engine);
    this.from = startOf(this.trials.runner, options);
  }

  private get elapsedMs(): number {
    return realMs() - this.started;
  }

  isOver(): boolean {
    return this.options.signal?.aborted === true || this.elapsedMs > (this.options.timeMs ?? Infinity);
  }

  report(runs: number, shrinking?: number): void {
    this.options.onProgress?.({ runs, steps: this.tally.steps, elapsedMs: this.elapsedMs, shrinking });
  }

  async result(notes: string[]): Promise<CheckResult> {
    const { scenario, options, tally, seed } = this;
    tally.notes.push(...notes);
    const found = await (options.exhaustive === undefined ? this.search() : this.exhaust(options.exhaustive));
    const stop = found ?? (await this.confirmSamples()) ?? (await this.followFarTimers());
    if (stop?.kind === 'mistake') throw new InputError(stop.message);
    const isWhole = !stop && !options.shard && !options.signal?.aborted && tally.cuts.length === 0;
    rejectEvidentNames(tally.names, scenario, stop?.kind === 'violation');
    if (isWhole) rejectNames(tally.names, ({ isUnknown }) => isUnknown);
    const violation = stop?.kind === 'violation' ? await this.counterexample(stop) : stop?.note;
    if (typeof violation === 'string') return new Check(scenario, options, 'xstate', this.trialsOn).result([violation]);
    if (!stop) await this.noteAsked();
    const { exhaustive, elapsedMs } = this;
    const interrupted = options.signal?.aborted === true;
    const facts = {
      scenario: scenario.name,
      seed,
      elapsedMs: Math.round(elapsedMs),
      interrupted,
      shard: options.shard,
    };
    return conclude({ ...facts, ...tally, exhaustive, violation });
  }

  private async noteAsked(): Promise<void> {
    const { seed, params, trials, tally } = this;
    if (missing(tally.exercised).length === 0 || tally.cuts.length > 0 || this.options.signal?.aborted) return;
    const schedule = { seed, params: drawParams(params, seed).value, faults: [] };
    const asked = await askedOf(trials.runner, schedule, tally).catch(unlessInterrupted([]));
    tally.evidence = joinEvidence(tally.evidence, evidenceOf(asked));
  }

  private async search(): Promise<Stop | undefined> {
    const { scenario, options, engine, trials, tally } = this;
    const isOver = (): boolean => this.isOver();
    const pool = new WorkerPool(
      (source) => runBatches(trials, this.params, source, isOver, () => this.report(tally.runs)),
      isOver,
      options.signal,
    );
    const repeats = new Repeats();
    const execute: Executor = async (batches, knowledge) => {
      // A slip is worth telling before a long search, not after it.
      if (tally.runs < 1000) rejectNamesSoFar(tally.names, scenario);
      const helpers = threadsWanted(options, this.elapsedMs, tally.runs / this.runs) - 1;
      if (helpers > pool.threads.length)
        pool.start(helpers, { source: sourceForWorkers(scenario, options), params: options.params ?? {}, engine });
      const results = await pool.work(
        batches.map((batch) => repeats.marked(batch)),
        knowledge,
      );
      for (const { unfollowed, samples } of results) {
        this.farTimers.add(unfollowed);
        this.samples.push(...samples);
      }
      this.report(results.reduce((runs, result) => runs + result.tally.runs, tally.runs));
      return results;
    };
    const { from } = this;
    const settings: SearchOptions = {
      seed: mix(hashSeed(this.seed), this.shard[0]),
      weights: this.weights,
      ...(from && { starts: [{ schedule: from, paramSeed: undefined }], keepsToStarts: true }),
    };
    return search(settings, this, execute, tally).finally(() => pool.close());
  }

  private async exhaust(most: number): Promise<Stop | undefined> {
    const { seed, trials } = this;
    const params = drawParams(this.params, seed).value;
    const base = { schedule: { seed, params, faults: [] }, paramSeed: seed };
    const complete = await exhaust(trials, base, most, this.shard, this, this.tally, this.farTimers).catch(
      unlessInterrupted(false),
    );
    this.samples.push(...trials.samples);
    this.exhaustive = { faults: most, complete, scope: scopeLines(most, params, trials.runner.plans.for(params)) };
    return trials.stop;
  }

  private async confirmSamples(): Promise<Stop | undefined> {
    const { trials, tally, options } = this;
    for (const sample of this.samples) {
      if (trials.stop || options.signal?.aborted) break;
      await trials.runner.watchdog.perform(() => trials.confirm(sample, tally)).catch(unlessInterrupted(undefined));
    }
    return trials.stop;
  }

  private async followFarTimers(): Promise<Stop | undefined> {
    const { trials, tally, options } = this;
    if (options.signal?.aborted || tally.cuts.length > 0) return undefined;
    return this.farTimers.follow(trials, tally, () => this.isOver()).catch(unlessInterrupted(undefined));
  }

  /** Shrinks and confirms a violation. Returns a note instead if the engines disagree about it. */
  private async counterexample(found: Extract<Stop, { kind: 'violation' }>): Promise<Counterexample | string> {
    const { runner } = this.trials;
    const { candidate, property } = found;
    const mayHang = property === NO_LOOP;
    const schedule = await (mayHang
      ? runner.watchdog.withShortLimit(() => this.shrunk(found))
      : this.shrunkImpatiently(found));
    const told =
      (await this.tell(schedule, property).catch(unlessInterrupted(undefined))) ??
      // What was shrunk under the short limit may have a step that is only slow, and an interrupt leaves no time to find out.
      (mayHang || this.options.signal?.aborted
        ? await runner.watchdog.withShortLimit(() => this.tell(candidate.schedule, property))
        : undefined);
    if (!told) throw nondeterminism(this.scenario);
    return told;
  }

  /**
   * To follow each run that seems to get nowhere would take shrinking too long. So it gives them up early, and only its
   * result is followed to the end. If that turns out well after all, it starts again with more patience.
   */
  private async shrunkImpatiently(found: Extract<Stop, { kind: 'violation' }>): Promise<Schedule> {
    const { engine } = this;
    const { runner } = this.trials;
    const outcomeOf = async (schedule: Schedule, patience: number): Promise<{ fails: boolean; steps: number }> => {
      const sim = await runner.execute(schedule, { engine, patience }).catch(unlessInterrupted(undefined));
      return { fails: sim?.violation?.property === found.property, steps: sim?.steps ?? 0 };
    };
    const shrunkWith = (patience: number): Promise<Schedule> => {
      runner.patience = patience;
      return this.shrunk(found).finally(() => (runner.patience = undefined));
    };
    for (
      let patience = 0, tries = 0;
      tries < 2 && (await outcomeOf(found.candidate.schedule, patience)).fails;
      tries++
    ) {
      const schedule = await shrunkWith(patience);
      const { fails, steps } = await outcomeOf(schedule, Infinity);
      if (fails) return schedule;
      patience = 2 * steps;
    }
    return shrunkWith(Infinity);
  }

  private async shrunk({ candidate, property }: Extract<Stop, { kind: 'violation' }>): Promise<Schedule> {
    const { options, engine, params, tally } = this;
    const { runner } = this.trials;
    if (options.shrink === false) return scheduleAsRun(await runner.execute(candidate.schedule, { engine }));
    const cutShort = (): string | undefined =>
      options.signal?.aborted
        ? 'by an interrupt'
        : property === NO_LOOP && runner.watchdog.wastedMs > MAX_WASTED_MS
          ? 'because each endless step takes time'
          : undefined;
    let why: string | undefined;
    const isOver = (): boolean => cutShort() !== undefined;
    const reduced = await reduce(runner, failingOf(candidate, params), property, {
      weights: this.weights,
      // How hard a given schedule was to find is not known.
      runsToFind: this.from ? Infinity : tally.runs,
      engine,
      params,
      isOver,
      ranOut: () => (why = 'at its limit of runs and steps'),
      report: (best) => this.report(tally.runs, best.faults.length),
    });
    const schedule = await withFewerOperations(runner, reduced, property, {
      engine,
      isOver,
      search: async (scenario, fixed, runs) => {
        const { violation } = await check(scenario, {
          params: fixed,
          runs,
          seed: this.seed,
          engine,
          signal: options.signal,
        });
        return violation?.property === property ? violation.schedule : undefined;
      },
    });
    why = cutShort() ?? why;
    if (why) tally.notes.push(`Shrinking was cut short ${why}, so a smaller schedule may show the same violation.`);
    return schedule;
  }

  /** Confirms, tells and saves a violation. Returns nothing if the schedule does not violate that property. */
  private async tell(schedule: Schedule, property: string): Promise<Counterexample | string | undefined> {
    const { options, engine, tally } = this;
    const { runner } = this.trials;
    const disagreement = await runner.watchdog.perform(function* () {
      const sim = yield* runner.simulate(schedule, { engine, watch: () => new Fingerprint() });
      yield* requireIndependence(runner, sim, sim.watcher.prints);
      return yield* confirm(runner, schedule, engine, printsOf(sim, sim.watcher));
    });
    if (!disagreement) await requireFreshViolation(runner, schedule);
    return disagreement ?? present(runner, schedule, property, options, tally.notes);
  }
}

/** A check in this thread, whose runs are made in a given way. Statequake must have loaded its scenario. */
export function checkBy(
  scenario: AnyScenario,
  options: CheckOptions,
  trialsOn: (engine: Engine) => Trials,
): Promise<CheckResult> {
  forgetClosures();
  return withVirtualGlobals(() => new Check(scenario, { ...options, workers: 1 }, 'tables', trialsOn).result([]));
}

/**
 * Searches for a schedule that violates a property, and shrinks the first that does.
 *
 * @example const { verdict, report } = await check(scenario, { runs: 20_000 });
 */
export async function check(scenario: AnyScenario, options: CheckOptions = {}): Promise<CheckResult> {
  requireScenario(scenario);
  requireShape(checkOptions, options, 'The options of check');
  checkParams(scenario, options.params ?? {});
  forgetClosures();
  const loaded = await runnable(scenario, options.params, true);
  return withVirtualGlobals(() => new Check(loaded, options, options.engine ?? 'tables').result([]));
}
