import type { NodeEvent } from '../base/actor-ref.ts';
import { copyInput } from '../base/copy.ts';
import { InputError, unknownName } from '../base/errors.ts';
import { is, requireShape } from '../base/schema.ts';
import { describeFault, FAULT_KINDS, kindNamed } from '../faults/kinds.ts';
import { faultSchema } from '../faults/schema.ts';
import type { Fault, FaultKind, MessageName } from '../model/fault.ts';
import type { Schedule, ScriptedEvent } from '../model/schedule.ts';
import type { WorkloadEvent } from '../model/system.ts';
import type { NodeId, World } from '../model/world.ts';
import { withVirtualGlobals } from '../platform/globals.ts';
import { ScriptedScheduler } from '../schedulers/scripted.ts';
import type { Message } from '../world/due.ts';
import { neverReturns } from '../world/ending.ts';
import type { Strike } from '../world/fault-log.ts';
import { requireNames } from './names.ts';
import { narrate, type TracedResult } from './result.ts';
import { completeSchedule, record } from './run.ts';
import { type Finished, Runner } from './runner.ts';
import type { Scenario } from './scenario/define.ts';
import { runnable } from './scenario/reload.ts';
import { requireNodes } from './schedule-nodes.ts';
import { Simulation } from './simulation.ts';
import { Recorder } from '../story/recorder.ts';
import { Watchdog } from './watchdog.ts';

/**
 * Picks messages. What it leaves out matches anything.
 *
 * @example await script(scenario, (s) => s.hold({ from: 'a', type: 'ACK' }));
 */
export interface MessagePattern<M> {
  readonly from?: NodeId<M>;
  readonly to?: NodeId<M>;
  readonly type?: string;
}

function fits<M>({ from, to, type }: MessagePattern<M>, message: Message): boolean {
  return (
    (from ?? message.from) === message.from &&
    (to ?? message.to) === message.to &&
    (type ?? message.event.type) === message.event.type
  );
}

/** A fault for `inject`: one that strikes at a moment does so now. */
type Injected = Fault extends infer Each ? (Each extends Fault ? Omit<Each, 'at' | 'script'> : never) : never;

/** Until the script ends a fault, its length is not known. */
const OPEN = { end: 'never' } as const;

/**
 * The controls of a scripted run. Time stands still except in `runFor` and `runUntil`.
 *
 * @example
 * const reboot = (s: Script<Machines>) => {
 *   s.crash('a');
 *   s.restart('a');
 * };
 */
export class Script<M> {
  private holds: MessagePattern<M>[] = [];
  private readonly faults: Fault[] = [];
  private readonly events: ScriptedEvent[] = [];
  private readonly scheduler: ScriptedScheduler;

  constructor(private readonly sim: Simulation) {
    sim.scheduler = this.scheduler = new ScriptedScheduler(sim);
    for (const node of sim.nodes) node.messagesWatched = true;
    sim.injector.holds = (message) => {
      if (!this.holds.some((pattern) => fits(pattern, message))) return undefined;
      return this.add({ kind: 'delay', ...nameOf(message), by: 0, script: OPEN });
    };
  }

  /** The schedule that does what a script has done. The faults that it left open have lasted until now. */
  static scheduleOf<M>({ sim, faults, events }: Script<M>): Schedule {
    for (const strike of sim.faultLog.strikes) {
      if (strike.fault.script?.end === 'never' && strike.fault.kind !== 'crash') setLength(strike, sim.now);
    }
    const { schedule } = sim;
    const given = [...(schedule.events ?? []), ...events];
    return { ...schedule, faults: [...schedule.faults, ...faults], ...(given.length > 0 && { events: given }) };
  }

  get world(): World<M> {
    return this.sim.world as World<M>;
  }

  /** Lets `duration` pass. With 0, it takes the steps that are due now. */
  async runFor(duration: number): Promise<void> {
    const end = [this.sim.now + requireShape(is.time, duration, 'The duration of runFor'), Infinity] as const;
    await runOn(this.sim, () => this.scheduler.hasReached(end));
  }

  /** Takes steps until `condition` is true, and throws if the run ends first. */
  async runUntil(condition: (world: World<M>) => boolean): Promise<void> {
    const { sim } = this;
    await runOn(sim, () => sim.judge.isReady && condition(this.world));
    if (sim.ending && !sim.violation && !condition(this.world)) {
      throw new InputError(`The run ended at ${sim.now} ms before the condition of runUntil was true.`);
    }
  }

  /** Gives a node an event now, as the workload does. */
  send<K extends NodeId<M>>(to: K, given: Extract<WorkloadEvent<M>, { to: K }>['event']): void {
    this.requireNode(to);
    if (this.sim.ending) return;
    const event = copyInput(given as NodeEvent);
    this.events.push({ cue: this.scheduler.cue, to, event });
    this.scheduler.act({ does: 'send', to, event });
  }

  /** From now on, keeps the matching messages back as they leave. */
  hold(pattern: MessagePattern<M> = {}): void {
    for (const id of [pattern.from, pattern.to]) if (id !== undefined) this.requireNode(id);
    this.holds.push(pattern);
  }

  /** Delivers the oldest held message that matches, and goes on holding later ones. */
  release(pattern: MessagePattern<M> = {}): void {
    this.end(this.held(pattern).strike!);
  }

  /** Delivers every held message, oldest first, and holds no more. */
  releaseAll(): void {
    this.holds = [];
    for (const message of this.sim.injector.held) this.end(message.strike!);
  }

  /** Drops the oldest held message that matches. */
  drop(pattern: MessagePattern<M> = {}): void {
    const strike = this.held(pattern).strike!;
    if (this.sim.ending) return;
    Reflect.deleteProperty(Object.assign(strike.fault, { kind: 'drop' }), 'by');
    this.end(strike);
  }

  /** Delivers a copy of the oldest held message that matches, and goes on holding the message itself. */
  duplicate(pattern: MessagePattern<M> = {}): void {
    this.start({ kind: 'duplicate', ...nameOf(this.held(pattern)) });
  }

  /** Crashes a node until `restart`. */
  crash(node: NodeId<M>): void {
    this.start({ kind: 'crash', node, at: this.sim.now, script: OPEN });
  }

  /** Crashes a node for good. */
  kill(node: NodeId<M>): void {
    this.start({ kind: 'crash', node, at: this.sim.now });
  }

  restart(node: NodeId<M>): void {
    this.endAll(`${node} is not waiting for a restart`, (fault) => fault.kind === 'crash' && fault.node === node);
  }

  pause(node: NodeId<M>): void {
    this.start({ kind: 'pause', node, at: this.sim.now, for: 0, script: OPEN });
  }

  resume(node: NodeId<M>): void {
    this.endAll(`${node} is not paused`, (fault) => fault.kind === 'pause' && fault.node === node);
  }

  /** Cuts `nodes` off from `others` (default: the rest) until `repair`. */
  partition(nodes: NodeId<M>[], options: { others?: NodeId<M>[]; oneWay?: 'out' | 'in' } = {}): void {
    for (const id of options.others ?? []) this.requireNode(id);
    this.start({ kind: 'partition', nodes, ...options, at: this.sim.now, for: 0, script: OPEN });
  }

  repair(): void {
    this.endAll('there is no partition', (fault) => fault.kind === 'partition');
  }

  /**
   * Adds a fault of any kind, written as in a schedule. One that strikes at a moment has no `at`, and strikes now. Any
   * other has to be added before time passes, and waits for what it names.
   */
  inject(given: Injected): void {
    const { sim } = this;
    const isNow = FAULT_KINDS.includes(given?.kind) && kindNamed(given.kind).strikes === 'at a moment';
    const fault = requireShape(faultSchema, isNow ? { ...given, at: sim.now } : given, 'The fault of inject');
    if (isNow) return this.start(fault);
    for (const id of kindNamed(fault.kind).victims(fault)) this.requireNode(id);
    // Its schedule will have it from the start.
    if (sim.steps > 0) throw new InputError(`Inject a ${fault.kind} fault before the script lets time pass.`);
    sim.injector.arm(this.add({ ...fault, script: {} }));
  }

  private add(fault: Fault): Fault {
    this.faults.push(fault);
    return fault;
  }

  private requireNode(id: string): void {
    if (!this.sim.nodeById(id)) throw new InputError(unknownName('node', id, Object.keys(this.world.nodes)));
  }

  private held(pattern: MessagePattern<M>): Message {
    const message = [...this.sim.injector.held].find((held) => fits(pattern, held));
    if (!message) throw new InputError(`No message that matches ${JSON.stringify(pattern)} is being held.`);
    return message;
  }

  private start(given: Fault): void {
    const { sim } = this;
    const kind = kindNamed(given.kind);
    for (const id of kind.victims(given)) this.requireNode(id);
    if (sim.ending) return;
    const obstacle = kind.strikes === 'at a moment' && kind.obstacle(sim, given);
    if (obstacle) throw new InputError(`Cannot ${describeFault(given)}: ${obstacle}. runFor(0) starts nodes.`);
    this.scheduler.act({
      does: 'start',
      fault: this.add({ ...given, script: { start: this.scheduler.cue, ...given.script } }),
    });
  }

  private end(strike: Strike): void {
    const { sim } = this;
    const { fault } = strike;
    if (sim.ending) return;
    Object.assign(fault, { script: { ...fault.script, end: this.scheduler.cue } });
    setLength(strike, sim.now);
    this.scheduler.act({ does: 'end', fault });
  }

  private endAll(mistake: string, isMeant: (fault: Fault) => boolean): void {
    if (this.sim.ending) return;
    const open = this.sim.faultLog.strikes.filter(
      ({ fault, endedAt }) => endedAt === undefined && fault.script?.end === 'never' && isMeant(fault),
    );
    if (open.length === 0) throw new InputError(`The script cannot go on: ${mistake}.`);
    for (const strike of open) this.end(strike);
  }
}

/** A script cannot be begun again, so a step that has to be stopped ends its run where it stands. */
function runOn(sim: Simulation, isThere?: () => boolean): Promise<void> {
  const { stepMs } = sim.plan.limits;
  const watchdog = new Watchdog().timeEachStep(stepMs);
  return watchdog.perform(function* () {
    if (watchdog.endlessStepOf(sim.schedule) === undefined) return yield* watchdog.drive(sim, isThere);
    sim.acting!.fail(neverReturns(sim.step!, stepMs));
    sim.watcher!.stepped(sim.step!, sim.world);
  });
}

function nameOf({ from, to, type, nth }: Message): MessageName {
  return { from, to, type, nth };
}

const LENGTHS: Partial<Record<FaultKind, string>> = { crash: 'downFor', delay: 'by', pause: 'for', partition: 'for' };

function setLength({ fault, at }: Strike, now: number): void {
  const field = LENGTHS[fault.kind];
  if (field) Object.assign(fault, { [field]: now - at });
}

/**
 * Runs a scenario on stock actors under a script, whose faults need not be declared. The nodes start when time first
 * runs, so the script can hold their first messages. When it returns, the run goes on to its end. The result's
 * `schedule` makes the same run again.
 *
 * @example
 * const { verdict } = await script(scenario, async (s) => {
 *   s.hold({ type: 'ACK' });
 *   await s.runFor(100);
 *   s.releaseAll();
 * });
 */
export async function script<M, P>(
  scenario: Scenario<M, P>,
  steps: (script: Script<M>) => Promise<void> | void,
  base: Partial<Schedule> = {},
): Promise<TracedResult<M>> {
  const schedule = completeSchedule(scenario, base);
  if (schedule.order)
    throw new InputError('A script cannot begin from a schedule with an `order`, which fixes every step.');
  const runner = new Runner(await runnable(scenario, schedule.params));
  const { plans, engines } = runner;
  const plan = plans.for(schedule.params);
  requireNodes(plan, schedule, 'The schedule');
  return withVirtualGlobals(async () => {
    await runner.watchdog.perform(() => runner.prepare(plan));
    const sim = new Simulation(engines, plan, schedule, {
      engine: 'xstate',
      isolation: plans.isolationOf(plan),
      watcher: new Recorder(plan.system),
      patience: Infinity,
    });
    const controls = new Script<M>(sim);
    try {
      await steps(controls);
      sim.judge.end.patience = 0;
      await runOn(sim);
    } finally {
      sim.close();
    }
    requireNames(scenario, sim);
    const whole = Script.scheduleOf(controls);
    // Only a run of its schedule can be followed further than it is told.
    const told = sim.judge.end.givenUp ? await record(runner, whole, 'xstate') : (sim as Finished<Recorder>);
    return { ...narrate(told), schedule: whole };
  });
}
