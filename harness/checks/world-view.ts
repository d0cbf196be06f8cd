import type { Observer } from '../model/observer.ts';
import type { Strike } from '../world/fault-log.ts';
import type { SimNode } from '../world/node.ts';
import type { Simulation } from '../world/simulation.ts';
import type { Task } from '../world/task.ts';

/** The `World` that properties see: a live window on a simulation. */
export class WorldView {
  readonly nodes: Readonly<Record<string, SimNode>>;
  readonly faults: readonly Strike[];
  /** Bound, so that it can be taken out by destructuring. */
  readonly read: (observer: Observer<unknown, never>) => unknown;
  readonly #sim: Simulation;

  constructor(sim: Simulation) {
    this.#sim = sim;
    this.nodes = sim.nodes;
    this.faults = sim.faultLog.strikes;
    this.read = this.#read.bind(this);
  }

  #read(observer: Observer<unknown, never>): unknown {
    return this.#sim.referee.monitor.read(observer);
  }

  get now(): number {
    return this.#sim.now;
  }

  get inFlight(): number {
    return this.#sim.inFlight;
  }

  get step(): Task | undefined {
    return this.#sim.step;
  }
}
