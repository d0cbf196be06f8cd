// The faults that last. A crash takes a node's timers, children and promises with it and runs none of its clean-up.
// A pause holds the node's timers and messages, and lets its clock run on.

import type { CrashFault, TimedFault } from '../schedule/schedule.ts';
import { type Durable, takeDurable } from './durable.ts';
import type { Strike } from './ledger.ts';
import type { SimNode } from './node.ts';
import type { Simulation } from './simulation.ts';
import { Action, type Task } from './task.ts';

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
    const strike = this.sim.ledger.begin(fault);
    const length = fault.kind === 'crash' ? fault.downFor : fault.for;
    if (fault.kind === 'crash') this.crash(fault, strike, step);
    else if (fault.kind === 'pause') this.sim.nodeById(fault.node)!.pause = { strike, held: [] };
    else if (fault.kind === 'partition') this.sim.bus.partitions.push(strike);
    else this.sim.detector!.mislead(strike, true);

    if (length === undefined) this.sim.ledger.end(strike);
    else if (length < Infinity) this.sim.queue.push(new Action(this.sim.now + length, () => this.end(strike)));
    if (fault.kind !== 'partition' && fault.node !== step?.node) this.sim.touched.push(this.sim.nodeById(fault.node)!);
    return strike;
  }

  end(strike: Strike): void {
    const { sim } = this;
    const fault = strike.fault as TimedFault;
    if (fault.kind === 'crash') return sim.restart(sim.nodeById(fault.node)!, strike);
    if (strike.endedAt !== undefined) return;
    sim.ledger.end(strike);
    if (fault.kind === 'partition') sim.bus.partitions.splice(sim.bus.partitions.indexOf(strike), 1);
    else if (fault.kind === 'suspect') sim.detector!.mislead(strike, false);
    else this.resume(sim.nodeById(fault.node)!);
  }

  /** Requeues what a pause held. If the node has crashed meanwhile, it is lost like anything else that arrives. */
  private resume(node: SimNode): void {
    const { held } = node.pause!;
    node.pause = undefined;
    this.sim.touched.push(node);
    this.sim.queue.pushAhead(held, this.sim.now);
  }

  private crash(fault: CrashFault, strike: Strike, step: Task | undefined): void {
    const { sim } = this;
    const node = sim.nodeById(fault.node)!;
    const life = node.life!;
    const cutShort = step?.target === node;
    const comesBack = fault.downFor !== undefined;
    const durable =
      (cutShort ? sim.beforeStep : undefined) ?? (comesBack ? takeDurable(node, sim.queue.entries, false) : undefined);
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
