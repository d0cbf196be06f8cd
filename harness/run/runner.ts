import { resolve } from 'node:path';
import { Engines } from '../actors/engines.ts';
import type { GivenUp, Patience } from '../checks/overtime.ts';
import type { Plan, PlannedNode } from '../model/plan.ts';
import type { Engine, Process } from '../model/process.ts';
import type { Schedule } from '../model/schedule.ts';
import { moduleOfLogic } from '../modules/bench/from-module.ts';
import { projectOf } from '../modules/loader/open.ts';
import type { Watcher } from '../world/hooks.ts';
import type { AnyScenario } from './scenario/define.ts';
import { Plans } from './scenario/plan.ts';
import { rejectMisspeltWorkload } from './scenario/workload.ts';
import { Simulation, type SimulationOptions } from './simulation.ts';
import { Watchdog } from './watchdog.ts';
import { awaiting, type Work } from './work.ts';

interface ExecuteOptions<W> extends Omit<SimulationOptions, 'watcher' | 'isolation' | 'patience'> {
  /**
   * How many steps a run must have taken to be given up, once it seems to get nowhere. By default it is followed to the
   * end, but then made again as far as it is worth telling. So what is watched and returned is never very long.
   */
  readonly patience?: number;
  /** Makes the watcher, afresh if the run has to start again on another engine. */
  readonly watch?: () => W;
}

export type Finished<W = undefined> = Simulation & { readonly watcher: W };

const FIRST_RUN: Schedule = { seed: 0, params: {}, faults: [] };

/** Makes the runs of one check, and holds all that they share. Use it inside `withVirtualGlobals`. */
export class Runner {
  readonly plans: Plans;
  readonly engines = new Engines();
  readonly watchdog: Watchdog;
  /** While it is set, it takes the place of the `patience` of every run. */
  patience: number | undefined = undefined;
  /** By schedule: how a run that was followed to the end was given up. */
  private readonly givenUp = new Map<string, GivenUp>();
  private readonly prepared = new WeakSet<Plan>();

  constructor(
    readonly scenario: AnyScenario,
    signal?: AbortSignal,
  ) {
    this.plans = new Plans(scenario);
    this.watchdog = new Watchdog(signal);
  }

  /** Learns what the runs of a plan need to know beforehand. The machine of a node from `fromModule` takes a run to learn. */
  *prepare(plan: Plan): Work<void> {
    if (this.prepared.has(plan)) return;
    const isolation = this.plans.isolationOf(plan);
    if (isolation?.hasOwnModules)
      isolation.project ??= yield* awaiting(projectOf(isolation.provenance.files[0] ?? resolve('scenario.js')));
    const unknown = plan.nodes.filter(({ spec }) => moduleOfLogic.has(spec.machine));
    if (unknown.length > 0) {
      const nodes = plan.nodes.map((node) => ({ ...node, properties: [] }));
      const unjudged = { ...plan, nodes, properties: [], system: { ...plan.system, observers: [] } };
      const sim = new Simulation(this.engines, unjudged, FIRST_RUN, {
        engine: 'xstate',
        isolation,
        stuckAt: this.watchdog.endlessStepOf(FIRST_RUN),
      });
      const processOf = ({ index }: PlannedNode): Process | undefined => sim.nodes[index].life?.process;
      yield* this.watchdog.driveAndClose(sim, () => unknown.every((node) => processOf(node)?.self));
      for (const node of unknown) node.chart = processOf(node)?.outline ?? node.chart;
      rejectMisspeltWorkload(plan, this.scenario.intendedNames);
    }
    this.prepared.add(plan);
  }

  /** Runs a schedule with complete parameters to its end. */
  *simulate<W extends Watcher | undefined = undefined>(
    schedule: Schedule,
    options: ExecuteOptions<W>,
  ): Work<Finished<W>> {
    const patience = this.patience ?? options.patience;
    if (patience !== undefined) return yield* this.attempt(schedule, options, patience);
    // An inspector must be shown only the run that counts.
    const first = options.inspect ? undefined : yield* this.attempt(schedule, options, 0);
    if (first && !first.judge.end.givenUp) return first;
    const key = JSON.stringify(schedule);
    if (!this.givenUp.has(key)) yield* this.attempt(schedule, { engine: options.engine }, Infinity);
    return yield* this.attempt(schedule, options, this.givenUp.get(key) ?? Infinity);
  }

  private *attempt<W extends Watcher | undefined = undefined>(
    schedule: Schedule,
    { engine: preferred, watch, coverage, seen, runIndex, inspect, twins }: ExecuteOptions<W>,
    patience: Patience,
  ): Work<Finished<W>> {
    const plan = this.plans.for(schedule.params);
    const isolation = this.plans.isolationOf(plan);
    if (!this.prepared.has(plan)) yield* this.prepare(plan);
    const stuckAt = this.watchdog.endlessStepOf(schedule);
    for (let engine = preferred; ;) {
      const options = {
        engine,
        watcher: watch?.(),
        coverage,
        seen,
        runIndex,
        inspect,
        stuckAt,
        isolation,
        twins,
        patience,
      };
      const sim = new Simulation(this.engines, plan, schedule, options);
      yield* this.watchdog.driveAndClose(sim);
      if (isolation?.hasChangedPackage()) continue;
      const isFollowed = patience === Infinity;
      let { givenUp } = sim.judge.end;
      const mayHope = isFollowed && (yield* this.waitsForClock(sim, engine));
      if (mayHope) patience = givenUp = { ...givenUp!, hope: 'it seems to wait for a time that is far off' };
      const isFinal = isFollowed && (runIndex === undefined || !sim.judge.dependsOnSampling);
      if (givenUp && isFinal) this.givenUp.set(JSON.stringify(schedule), givenUp);
      if (sim.ending?.kind === 'rerun') engine = sim.ending.engine ?? engine;
      else if (!mayHope) return sim as Finished<W>;
    }
  }

  /** Whether a run that has got nowhere does with its clocks far ahead. Its code may keep a deadline in a local variable. */
  private *waitsForClock({ judge, violation, nodes, schedule }: Simulation, engine: Engine): Work<boolean> {
    const { givenUp } = judge.end;
    if (!givenUp || !violation || nodes.every(({ clock }) => clock.readings === 0)) return false;
    const { ending } = yield* this.attempt(schedule, { engine }, { skipsAt: givenUp.at });
    return ending?.kind === 'horizon' || ending?.kind === 'silence';
  }

  execute<W extends Watcher | undefined = undefined>(
    schedule: Schedule,
    options: ExecuteOptions<W>,
  ): Promise<Finished<W>> {
    return this.watchdog.perform(() => this.simulate(schedule, options));
  }
}
