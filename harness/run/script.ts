import type { AnyEventObject } from 'xstate';
import { copyInput } from '../base/copy.ts';
import { InputError, unknownName } from '../base/errors.ts';
import type { PartitionFault, Schedule, TimedFault } from '../model/schedule.ts';
import type { WorkloadEvent } from '../model/system.ts';
import type { NodeId, World } from '../model/world.ts';
import { withVirtualGlobals } from '../platform/globals.ts';
import type { SimNode } from '../world/node.ts';
import { Simulation } from '../world/simulation.ts';
import { Task } from '../world/task.ts';
import { drive, type Finished } from './execute.ts';
import { narrate, type TracedResult } from './result.ts';
import { completeSchedule } from './run.ts';
import type { Scenario } from './scenario/define.ts';
import { planFor } from './scenario/plan.ts';
import { Recorder } from './story/recorder.ts';

/** Picks messages. What it leaves out matches anything. */
export interface MessagePattern<M> {
  readonly from?: NodeId<M>;
  readonly to?: NodeId<M>;
  readonly type?: string;
}

function fits<M>({ from, to, type }: MessagePattern<M>, message: Task): boolean {
  return (
    (from ?? message.from) === message.from &&
    (to ?? message.to) === message.to &&
    (type ?? message.event.type) === message.event.type
  );
}

/** The controls of a scripted run. Time stands still except in `runFor` and `runUntil`. */
export class Script<M> {
  private holds: MessagePattern<M>[] = [];
  private held: Task[] = [];

  constructor(private readonly sim: Simulation) {
    sim.bus.intercept = (message) => {
      if (!this.holds.some((pattern) => fits(pattern, message))) return false;
      const { from, to, nth, event } = message;
      message.strike = sim.faultLog.begin({ kind: 'delay', from, to, type: event.type, nth, by: Infinity });
      this.held.push(message);
      sim.inFlight++;
      return true;
    };
  }

  get world(): World<M> {
    return this.sim.world as World<M>;
  }

  /** Lets `duration` pass. With 0, it takes the steps that are due now. */
  async runFor(duration: number): Promise<void> {
    await drive(this.sim, this.sim.now + duration);
  }

  /** Takes steps until `condition` is true, and throws if the run ends first. */
  async runUntil(condition: (world: World<M>) => boolean): Promise<void> {
    const { sim } = this;
    sim.pauseWhen = () => condition(this.world);
    await drive(sim);
    sim.pauseWhen = undefined;
    if (sim.ending && sim.ending.kind !== 'breach' && !condition(this.world)) {
      throw new InputError(`The run ended at ${sim.now} ms before the condition of runUntil was true.`);
    }
  }

  /** Gives a node an event now, as the workload does. */
  send<K extends NodeId<M>>(to: K, event: Extract<WorkloadEvent<M>, { to: K }>['event']): void {
    this.sim.queue.push(new Task('workload', this.sim.now, this.node(to), copyInput(event as AnyEventObject)));
  }

  /** From now on, keeps the matching messages back as they leave. */
  hold(pattern: MessagePattern<M> = {}): void {
    for (const id of [pattern.from, pattern.to]) if (id !== undefined) this.node(id);
    this.holds.push(pattern);
  }

  /** Delivers the oldest held message that matches, and goes on holding later ones. */
  release(pattern: MessagePattern<M> = {}): void {
    this.deliver(this.take(pattern));
  }

  /** Delivers every held message, oldest first, and holds no more. */
  releaseAll(): void {
    this.holds = [];
    for (const message of this.held.splice(0)) this.deliver(message);
  }

  /** Drops the oldest held message that matches. */
  drop(pattern: MessagePattern<M> = {}): void {
    const { sim } = this;
    const message = this.take(pattern);
    const { from, to, nth, event, strike } = message;
    Object.assign(strike!, { fault: { kind: 'drop', from, to, type: event.type, nth } });
    sim.inFlight--;
    sim.act(() => sim.bus.stop(message, 'dropped', sim.faultLog.end(strike!)));
  }

  /** Delivers a copy of the oldest held message that matches, and goes on holding the message itself. */
  duplicate(pattern: MessagePattern<M> = {}): void {
    const { sim } = this;
    const message = this.find(pattern);
    const { from, to, nth, event } = message;
    sim.bus.duplicate(message, sim.faultLog.flash({ kind: 'duplicate', from, to, type: event.type, nth }), sim.now);
  }

  /** Crashes a node until `restart`. */
  crash(node: NodeId<M>): void {
    this.start({ kind: 'crash', node, at: this.sim.now, downFor: Infinity });
  }

  /** Crashes a node for good. */
  kill(node: NodeId<M>): void {
    this.start({ kind: 'crash', node, at: this.sim.now });
  }

  restart(node: NodeId<M>): void {
    this.end(`${node} is not waiting for a restart`, (fault) => fault.kind === 'crash' && fault.node === node);
  }

  pause(node: NodeId<M>): void {
    this.start({ kind: 'pause', node, at: this.sim.now, for: Infinity });
  }

  resume(node: NodeId<M>): void {
    this.end(`${node} is not paused`, (fault) => fault.kind === 'pause' && fault.node === node);
  }

  /** Cuts `nodes` off from `others` (default: the rest) until `repair`. */
  partition(nodes: NodeId<M>[], options: { others?: NodeId<M>[]; oneWay?: PartitionFault['oneWay'] } = {}): void {
    this.start({ kind: 'partition', nodes, ...options, at: this.sim.now, for: Infinity });
  }

  repair(): void {
    this.end('there is no partition', (fault) => fault.kind === 'partition');
  }

  private node(id: string): SimNode {
    const node = this.sim.nodeById(id);
    if (!node) throw new InputError(unknownName('node', id, Object.keys(this.sim.nodes)));
    return node;
  }

  private find(pattern: MessagePattern<M>): Task {
    const message = this.held.find((held) => fits(pattern, held));
    if (!message) throw new InputError(`No message that matches ${JSON.stringify(pattern)} is being held.`);
    return message;
  }

  private take(pattern: MessagePattern<M>): Task {
    const message = this.find(pattern);
    this.held = this.held.filter((held) => held !== message);
    return message;
  }

  private deliver(message: Task): void {
    const { sim } = this;
    Object.assign(message.strike!.fault, { by: sim.now - message.strike!.at });
    sim.inFlight--;
    sim.bus.dispatch(message, sim.now);
  }

  private start(fault: TimedFault): void {
    const { sim } = this;
    for (const id of fault.kind === 'partition' ? [...fault.nodes, ...(fault.others ?? [])] : [fault.node])
      this.node(id);
    if (sim.ending) return;
    if (!sim.outages.isPossible(fault)) {
      throw new InputError(
        `Cannot ${fault.kind} a node that is down, paused or not yet started. runFor(0) starts nodes.`,
      );
    }
    sim.act(() => sim.outages.start(fault));
  }

  private end(mistake: string, isMeant: (fault: TimedFault) => boolean): void {
    const { sim } = this;
    if (sim.ending) return;
    const open = sim.faultLog.strikes.filter(
      ({ fault, endedAt }) => endedAt === undefined && isMeant(fault as TimedFault),
    );
    if (open.length === 0) throw new InputError(`The script cannot go on: ${mistake}.`);
    for (const strike of open) {
      Object.assign(strike.fault, { [strike.fault.kind === 'crash' ? 'downFor' : 'for']: sim.now - strike.at });
      sim.act(() => sim.outages.end(strike));
    }
  }
}

/**
 * Runs a scenario on stock actors under a script, whose faults need not be declared. The nodes start when time first
 * runs, so the script can hold their first messages. When it returns, the run goes on to its end.
 */
export async function script<M, P>(
  scenario: Scenario<M, P>,
  steps: (script: Script<M>) => Promise<void> | void,
  base: Partial<Schedule> = {},
): Promise<TracedResult<M>> {
  const schedule = completeSchedule(scenario, base);
  const plan = planFor(scenario, schedule.params);
  return withVirtualGlobals(async () => {
    const sim = new Simulation(plan, schedule, { engine: 'xstate', watcher: new Recorder(plan.system.graph) });
    await steps(new Script(sim));
    await drive(sim);
    return narrate(sim as Finished<Recorder>);
  });
}
