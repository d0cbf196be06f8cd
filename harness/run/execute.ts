import { setImmediate } from 'node:timers';
import type { Breach } from '../checks/breach.ts';
import type { Schedule } from '../model/schedule.ts';
import { ensureGlobals } from '../platform/globals.ts';
import { Simulation, type SimulationOptions } from '../world/simulation.ts';
import type { Watcher } from '../world/watcher.ts';
import type { AnyScenario } from './scenario/define.ts';
import { planFor } from './scenario/plan.ts';

/** Taken once, because fake timers also replace the exports of `node:timers`. */
const realSetImmediate = setImmediate;

/** Lets every pending promise callback run, and the rest of the process with them. */
export async function breathe(): Promise<void> {
  await new Promise((resolve) => realSetImmediate(resolve));
  ensureGlobals();
}

/** Advances a simulation to its end or to `pauseAt`, settling promises whenever a step leaves some. */
export async function drive(sim: Simulation, pauseAt?: number): Promise<void> {
  for (sim.advance(pauseAt); sim.unsettled; sim.advance(pauseAt)) await breathe();
  if (sim.ending?.kind === 'mistake') throw sim.ending.error;
}

export interface ExecuteOptions<W> extends Omit<SimulationOptions, 'watcher'> {
  /** Makes the watcher, afresh if the run has to start again on another engine. */
  readonly watch?: () => W;
}

export type Finished<W = undefined> = Simulation & { readonly watcher: W };

/** Runs a schedule with complete parameters to its end. Call it inside `withVirtualGlobals`. */
export async function execute<W extends Watcher | undefined = undefined>(
  scenario: AnyScenario,
  schedule: Schedule,
  { engine: preferred, watch, coverage, seen, inspect }: ExecuteOptions<W>,
): Promise<Finished<W>> {
  const plan = planFor(scenario, schedule.params);
  for (let engine = preferred; ;) {
    const sim = new Simulation(plan, schedule, { engine, watcher: watch?.(), coverage, seen, inspect });
    await drive(sim);
    if (sim.ending?.kind !== 'rerun') return sim as Finished<W>;
    engine = sim.ending.engine;
  }
}

export function breachOf({ ending }: Simulation): Breach | undefined {
  return ending?.kind === 'breach' ? ending.breach : undefined;
}
