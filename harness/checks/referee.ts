import { isInputError } from '../base/errors.ts';
import type { SimNode } from '../world/node.ts';
import type { Simulation } from '../world/simulation.ts';
import type { Task } from '../world/task.ts';
import type { Breach } from './breach.ts';
import { Monitor } from './monitor.ts';

/** Decides when the monitor is consulted, and ends the run on what it finds. */
export class Referee {
  readonly monitor: Monitor;
  /** The nodes that a fault has changed outside their own steps, for properties with `each`. */
  readonly touched: SimNode[] = [];
  /** How many of the initial nodes have yet to start. Properties are first checked when none has. */
  unstarted = 0;
  private readonly starts: (Task | undefined)[] = [];

  constructor(private readonly sim: Simulation) {
    this.monitor = new Monitor(sim.plan, sim.world, sim.faultLog, sim.options.seen);
  }

  /** Updates the observers and checks the properties, after a step of `node` or a change in the faults. */
  judge(node: SimNode | undefined): void {
    const { monitor, touched, sim } = this;
    try {
      if (this.unstarted > 0 && !this.catchUp()) return;
      monitor.observe();
      let breach = node && monitor.checkNode(node);
      if (touched.length > 0) breach ??= this.checkTouched();
      breach ??= monitor.checkWorld();
      if (breach) sim.end({ kind: 'breach', breach });
      else if (!monitor.mayOpen && monitor.isSettled()) sim.end({ kind: 'horizon' });
    } catch (error) {
      this.threw(error);
    }
  }

  /** Holds the first steps back until every initial node has a context. Returns whether that is now. */
  private catchUp(): boolean {
    const { sim, starts } = this;
    const { step } = sim;
    if (step?.kind !== 'start' || --this.unstarted > 0) {
      starts.push(step);
      return false;
    }
    for (sim.step of starts.splice(0)) {
      this.monitor.observe();
      if (sim.step) this.touched.push(sim.step.target);
    }
    sim.step = step;
    return true;
  }

  /** Time is about to move on to `time`. */
  expire(time: number): void {
    this.consult(() => this.monitor.expire(time));
  }

  /** The horizon has come. The run goes on only if something is still owed. */
  startOvertime(): void {
    this.monitor.mayOpen = false;
    this.consult(() => {
      if (this.monitor.isSettled()) this.sim.end({ kind: 'horizon' });
      return undefined;
    });
  }

  /** The run can go no further. `how` says why, for the story of whatever is still owed. */
  close(kind: 'silence' | 'horizon', how: string): void {
    this.consult(() => this.monitor.close(how));
    this.sim.end({ kind });
  }

  /** For these nodes what just happened is a fault, not the step of another node that set it off. */
  private checkTouched(): Breach | undefined {
    const { sim } = this;
    const { step } = sim;
    sim.step = undefined;
    let breach: Breach | undefined;
    for (const node of this.touched.splice(0)) breach ??= this.monitor.checkNode(node);
    sim.step = step;
    return breach;
  }

  private consult(ask: () => Breach | undefined): void {
    try {
      const breach = ask();
      if (breach) this.sim.end({ kind: 'breach', breach });
    } catch (error) {
      this.threw(error);
    }
  }

  private threw(error: unknown): void {
    this.sim.end(
      isInputError(error) ? { kind: 'mistake', error } : { kind: 'breach', breach: this.monitor.blame(error) },
    );
  }
}
