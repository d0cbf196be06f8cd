// The faults that last. A crash takes a node's timers, children and promises with it and runs none of its clean-up.
// A pause holds the node's timers and messages, and lets its clock run on.

import type { CrashFault, TimedFault } from '../model/schedule.ts';
import { type Durable, takeDurable } from '../world/durable.ts';
import type { Strike } from '../world/fault-log.ts';
import type { SimNode } from '../world/node.ts';
import type { Simulation } from '../world/simulation.ts';
import { Action, START, Task } from '../world/task.ts';

export class Outages {
  /** What each node that is down will come back with. */
  readonly remains = new Map<SimNode, Durable>();

  constructor(private readonly sim: Simulation) {}

  /** Whether a fault could take effect now. */
  isPossible(fault: TimedFault): boolean {
    if (fault.kind === 'partition') return true;
    const node = this.sim.nodeById(fault.node)!;
    return node.up && !(fault.kind === 'pause' && node.paused);
  }

  /** Starts a fault and, if it has a length, arranges its end. `step` is the one that it strikes in, if any. */
  start(fault: TimedFault, step?: Task): Strike {
    const strike = this.sim.faultLog.begin(fault);
    const length = fault.kind === 'crash' ? fault.downFor : fault.for;
    if (fault.kind === 'crash') this.crash(fault, strike, step);
    else if (fault.kind === 'pause') this.sim.nodeById(fault.node)!.pause = { strike, held: [] };
    else if (fault.kind === 'partition') this.sim.bus.partitions.push(strike);
    else this.sim.detector!.mislead(strike, true);

    if (length === undefined) this.sim.faultLog.end(strike);
    else if (length < Infinity) this.sim.queue.push(new Action(this.sim.now + length, () => this.end(strike)));
    if (fault.kind !== 'partition' && fault.node !== step?.node)
      this.sim.referee.touched.push(this.sim.nodeById(fault.node)!);
    return strike;
  }

  end(strike: Strike): void {
    const { sim } = this;
    const fault = strike.fault as TimedFault;
    if (fault.kind === 'crash') return this.restart(sim.nodeById(fault.node)!, strike);
    if (strike.endedAt !== undefined) return;
    sim.faultLog.end(strike);
    if (fault.kind === 'partition') sim.bus.partitions.splice(sim.bus.partitions.indexOf(strike), 1);
    else if (fault.kind === 'suspect') sim.detector!.mislead(strike, false);
    else this.resume(sim.nodeById(fault.node)!);
  }

  /** Brings a crashed node back, ahead of whatever else is due now. The crash ends with that step. */
  private restart(node: SimNode, crash: Strike): void {
    this.sim.queue.pushAhead([Object.assign(new Task('restart', 0, node, START), { strike: crash })], this.sim.now);
  }

  /** Requeues what a pause held. If the node has crashed meanwhile, it is lost like anything else that arrives. */
  private resume(node: SimNode): void {
    const { held } = node.pause!;
    node.pause = undefined;
    this.sim.referee.touched.push(node);
    this.sim.queue.pushAhead(held, this.sim.now);
  }

  private crash(fault: CrashFault, strike: Strike, step: Task | undefined): void {
    const { sim } = this;
    const node = sim.nodeById(fault.node)!;
    const life = node.life!;
    const cutShort = step?.target === node;
    const comesBack = fault.downFor !== undefined;
    const durable =
      (cutShort ? sim.stepper.beforeStep : undefined) ??
      (comesBack ? takeDurable(node, sim.queue.entries, false) : undefined);
    if (durable) {
      this.remains.set(node, durable);
      Object.assign(node, durable.view);
    }
    node.up = life.alive = false;
    node.crash = life.crash = strike;
    if (cutShort) {
      strike.sendsInStep = step.sent.length;
      step.unsent = step.sent.slice(fault.sends ?? Infinity);
      step.sent = step.sent.slice(0, fault.sends);
      for (const unsent of step.unsent) sim.bus.stop(unsent, 'unsent', strike);
    }
    if (node.pause) this.end(node.pause.strike);
    sim.detector?.review(node, strike);
  }
}
