import { resolve } from 'node:path';
import { Engines } from '../actors/engines.ts';
import type { Plan, PlannedNode } from '../model/plan.ts';
import type { Process } from '../model/process.ts';
import type { Schedule } from '../model/schedule.ts';
import { moduleOfLogic } from '../modules/bench/from-module.ts';
import { projectOf } from '../modules/loader/open.ts';
import type { Watcher } from '../world/hooks.ts';
import type { AnyScenario } from './scenario/define.ts';
import { Plans } from './scenario/plan.ts';
import { rejectMisspeltWorkload } from './scenario/workload-types.ts';
import { Simulation, type SimulationOptions } from './simulation.ts';
import { Watchdog } from './watchdog.ts';
import { awaiting, type Work } from './work.ts';

interface ExecuteOptions<W> extends Omit<SimulationOptions, 'watcher' | 'isolation'> {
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
      rejectMisspeltWorkload(plan.system, plan.byId);
    }
    this.prepared.add(plan);
  }

  /** Runs a schedule with complete parameters to its end. */
  *simulate<W extends Watcher | undefined = undefined>(
    schedule: Schedule,
    { engine: preferred, watch, coverage, seen, runIndex, inspect, twins }: ExecuteOptions<W>,
  ): Work<Finished<W>> {
    const plan = this.plans.for(schedule.params);
    const isolation = this.plans.isolationOf(plan);
    if (!this.prepared.has(plan)) yield* this.prepare(plan);
    const stuckAt = this.watchdog.endlessStepOf(schedule);
    for (let engine = preferred; ;) {
      const options = { engine, watcher: watch?.(), coverage, seen, runIndex, inspect, stuckAt, isolation, twins };
      const sim = new Simulation(this.engines, plan, schedule, options);
      yield* this.watchdog.driveAndClose(sim);
      if (sim.ending?.kind !== 'rerun') return sim as Finished<W>;
      engine = sim.ending.engine ?? engine;
    }
  }

  execute<W extends Watcher | undefined = undefined>(
    schedule: Schedule,
    options: ExecuteOptions<W>,
  ): Promise<Finished<W>> {
    return this.watchdog.perform(() => this.simulate(schedule, options));
  }
}
