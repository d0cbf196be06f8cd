import { InputError, messageOf } from '../base/errors.ts';
import { unstartedHint } from '../checks/breach.ts';
import { type Fault, isMessageFault, type TimedFault, triggerNode } from '../model/schedule.ts';
import { MessageRule } from '../world/link.ts';
import type { Simulation } from '../world/simulation.ts';
import { Action, type Task } from '../world/task.ts';
import { budgetOf, mayStrikeMessage, objectionTo } from './admit.ts';
import { StepTrigger } from './trigger.ts';

/** Sets a schedule's faults to wait for their moments, and lets each strike if the fault model allows it then. */
export class Injector {
  /** Why each fault that was refused was. */
  readonly refusals = new Map<Fault, string>();
  private readonly spent: Partial<Record<Fault['kind'], number>> = {};

  constructor(private readonly sim: Simulation) {}

  arm(): void {
    const { sim } = this;
    for (const fault of sim.schedule.faults) {
      const objection = objectionTo(sim.plan, fault);
      if (objection) this.refusals.set(fault, objection);
      else if (isMessageFault(fault)) (sim.nodeById(fault.from)!.rules ??= []).push(new MessageRule(fault));
      else if (fault.kind !== 'drift') this.armTimed(fault);
      else if (sim.nodeById(fault.node)!.rate === 1 && this.allows(fault)) {
        sim.nodeById(fault.node)!.rate += fault.rate;
        sim.faultLog.note(fault);
      }
    }
    for (const pinned of sim.schedule.latencies ?? []) {
      const sender = sim.nodeById(pinned.from);
      if (sender) (sender.rules ??= []).push(new MessageRule(pinned));
    }
  }

  private armTimed(fault: TimedFault): void {
    const { sim } = this;
    const { at } = fault;
    if (typeof at !== 'number') {
      const node = sim.nodeById(triggerNode(fault, at));
      if (node) (node.triggers ??= []).push(new StepTrigger(fault, at));
    } else if (at <= sim.plan.until) {
      sim.queue.push(new Action(at, () => this.strike(fault)));
    } else this.refusals.set(fault, 'it comes after faults.until');
  }

  /** Strikes with the faults that were waiting for this step. */
  afterStep(step: Task): void {
    for (const trigger of step.target.triggers!) if (trigger.isFor(step)) this.strike(trigger.fault, step);
  }

  private strike(fault: TimedFault, step?: Task): void {
    if (!this.sim.outages.isPossible(fault)) this.refusals.set(fault, 'its node was down or paused at that moment');
    else if (this.allows(fault)) this.sim.outages.start(fault, step);
  }

  /** Whether a fault may strike now. If so, it is counted against its kind's `max`. */
  allows(fault: Fault, message?: Task): boolean {
    const refusal = this.refusal(fault, message);
    if (refusal) this.refusals.set(fault, refusal);
    else this.spent[fault.kind] = (this.spent[fault.kind] ?? 0) + 1;
    return !refusal;
  }

  private refusal(fault: Fault, message: Task | undefined): string | undefined {
    const { plan, now, world } = this.sim;
    const { kind } = fault;
    const declared = plan.faults[kind]!;
    if (now < plan.from && kind !== 'drift') return 'its moment came before faults.from';
    if (now > plan.until) return 'its moment came after faults.until';
    if ((this.spent[kind] ?? 0) >= budgetOf(plan, kind)) return `faults.${kind}.max was reached`;
    if (message && !mayStrikeMessage({ max: 0, ...declared }, message.from, message.to, message.event.type)) {
      return `faults.${kind} does not cover that message`;
    }
    try {
      return !declared.when || declared.when(world, fault) ? undefined : `faults.${kind}.when was false at that moment`;
    } catch (error) {
      // It is written for a world whose nodes have contexts. Drift has no later moment to be asked about.
      if (this.sim.referee.unstarted > 0 && kind !== 'drift')
        return `faults.${kind}.when cannot be judged until the nodes have started`;
      throw new InputError(`faults.${kind}.when threw at ${now} ms: ${messageOf(error)}${unstartedHint(world)}`, {
        cause: error,
      });
    }
  }
}
