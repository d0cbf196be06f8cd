import { Engines } from '../actors/engines.ts';
import type { Schedule } from '../model/schedule.ts';
import type { Watcher } from '../world/hooks.ts';
import type { AnyScenario } from './scenario/define.ts';
import { Plans } from './scenario/plan.ts';
import { Simulation, type SimulationOptions } from './simulation.ts';
import { drive, perform, type Work } from './work.ts';

export interface ExecuteOptions<W> extends Omit<SimulationOptions, 'watcher'> {
  /** Makes the watcher, afresh if the run has to start again on another engine. */
  readonly watch?: () => W;
}

export type Finished<W = undefined> = Simulation & { readonly watcher: W };

/** Makes the runs of one check, and holds all that they share. Use it inside `withVirtualGlobals`. */
export class Runner {
  readonly plans: Plans;
  readonly engines = new Engines();

  constructor(readonly scenario: AnyScenario) {
    this.plans = new Plans(scenario);
  }

  /** Runs a schedule with complete parameters to its end. */
  *simulate<W extends Watcher | undefined = undefined>(
    schedule: Schedule,
    { engine: preferred, watch, coverage, seen, inspect }: ExecuteOptions<W>,
  ): Work<Finished<W>> {
    const plan = this.plans.for(schedule.params);
    for (let engine = preferred; ;) {
      const sim = new Simulation(this.engines, plan, schedule, { engine, watcher: watch?.(), coverage, seen, inspect });
      try {
        yield* drive(sim);
      } finally {
        sim.close();
      }
      if (sim.ending?.kind !== 'rerun') return sim as Finished<W>;
      engine = sim.ending.engine;
    }
  }

  /** Does work that makes runs. */
  perform<T>(makeWork: () => Work<T>): Promise<T> {
    return perform(makeWork());
  }

  execute<W extends Watcher | undefined = undefined>(
    schedule: Schedule,
    options: ExecuteOptions<W>,
  ): Promise<Finished<W>> {
    return this.perform(() => this.simulate(schedule, options));
  }
}
