import type { AnyActorRef } from 'xstate';
import { Unsupported } from '../engine/ops.ts';
import { EndlessLoop } from '../engine/runner.ts';
import type { Inspector } from '../engine/stock.ts';
import { giveUpTable } from '../engine/table.ts';
import { isInputError, messageOf } from '../errors.ts';
import { hashSeed } from '../hash.ts';
import type { StrayName } from '../scenario/names.ts';
import type { Plan } from '../scenario/plan.ts';
import type { Limits } from '../scenario/system.ts';
import type { World } from '../scenario/world.ts';
import { ms } from '../schedule/describe.ts';
import type { Schedule } from '../schedule/schedule.ts';
import { type Breach, NO_LOOP, NO_THROW } from './breach.ts';
import { Bus } from './bus.ts';
import { copyInput } from './copy.ts';
import type { Coverage } from './coverage.ts';
import { Detector } from './detector.ts';
import { type Durable, originOf, takeDurable } from './durable.ts';
import { Incarnation } from './incarnation.ts';
import { Injector } from './injector.ts';
import { Ledger, type Strike } from './ledger.ts';
import { Monitor } from './monitor.ts';
import { SimNode } from './node.ts';
import { Outages } from './outages.ts';
import { Queue } from './queue.ts';
import { running } from './scope.ts';
import { Action, Task } from './task.ts';
import type { Watcher } from './watcher.ts';
import { WorldView } from './world-view.ts';

export type Engine = 'tables' | 'xstate';

export interface SimulationOptions {
  readonly engine: Engine;
  readonly watcher?: Watcher;
  readonly coverage?: Coverage;
  /** The `reachable` properties that earlier runs have seen, which need no checking. */
  readonly seen?: ReadonlySet<string>;
  readonly inspect?: Inspector;
}

/** Why a run stopped. `rerun` means that the table engine cannot vouch for it, and says on which engine to try again. */
export type Ending =
  | { readonly kind: 'silence' | 'horizon' }
  | { readonly kind: 'breach'; readonly breach: Breach }
  | { readonly kind: 'limit'; readonly message: string }
  | { readonly kind: 'mistake'; readonly error: unknown }
  | { readonly kind: 'rerun'; readonly engine: Engine };

/** A run that still owes something at the horizon goes on, without faults, to this many times the horizon. */
const OVERTIME = 4;
const START = { type: 'xstate.init' };

/** One run: the clock, the queue of what is due, and the loop that takes one step after another. */
export class Simulation {
  now = 0;
  steps = 0;
  inFlight = 0;
  ending: Ending | undefined = undefined;
  /** Node code has queued promise callbacks, which must run before its step can end. */
  unsettled = false;
  /** The step in progress, or the one just taken while properties look at it. */
  step: Task | undefined = undefined;
  /** What a node that sends before it persists had saved when its step began. */
  beforeStep: Durable | undefined = undefined;
  /** For scripts: `advance` returns as soon as this is true. */
  pauseWhen: (() => boolean) | undefined = undefined;
  readonly strayNames = new Set<StrayName>();
  /** The nodes that a fault has changed outside their own steps, for properties with `each`. */
  readonly touched: SimNode[] = [];
  readonly seedKey: number;
  readonly nodes: Record<string, SimNode> = {};
  readonly queue = new Queue<Task | Action>();
  readonly ledger = new Ledger(this);
  readonly world: World;
  readonly watcher: Watcher | undefined;
  readonly bus: Bus;
  readonly outages = new Outages(this);
  readonly injector = new Injector(this);
  readonly detector: Detector | undefined;
  readonly monitor: Monitor;
  private readonly list: SimNode[];
  /** How many of the initial nodes have yet to start. Properties are first checked when none has. */
  private unstarted = 0;
  private firstStepOfInstant = 0;
  /** The horizon, and later the end of overtime. */
  private end: number;

  constructor(
    readonly plan: Plan,
    readonly schedule: Schedule,
    readonly options: SimulationOptions,
  ) {
    const { system } = plan;
    this.seedKey = hashSeed(schedule.seed);
    this.end = system.horizon;
    this.watcher = options.watcher;
    this.list = plan.nodes.map((planned) => (this.nodes[planned.id] = new SimNode(planned, this)));
    this.world = new WorldView(this) as unknown as World;
    this.bus = new Bus(this);
    this.detector = system.detector && new Detector(this, system.detector.delay);
    this.monitor = new Monitor(plan, this.world, this.ledger, options.seen);
    for (const node of this.list) {
      const { startAt = 0 } = node.planned.spec;
      if (startAt === 0) this.unstarted++;
      this.queue.push(new Task('start', startAt, node, START));
    }
    for (const { at, to, event } of system.workload ?? []) {
      this.queue.push(new Task('workload', at, this.nodes[to], copyInput(event)));
    }
    this.injector.arm();
  }

  nodeById(id: string): SimNode | undefined {
    const planned = this.plan.byId.get(id);
    return planned && this.list[planned.index];
  }

  /**
   * Runs until the run ends, until the next thing is due after `pauseAt`, or until a step leaves promises `unsettled`.
   * In the last case, let them settle and call again.
   */
  advance(pauseAt = Infinity): void {
    if (this.unsettled) this.finishStep();
    const { entries } = this.queue;
    while (!this.ending && !this.unsettled) {
      if (this.unstarted === 0 && this.pauseWhen?.()) return;
      const next: Task | Action | undefined = entries[0];
      if (next instanceof Task && next.kind === 'timer' && !next.owner!.alive) {
        this.queue.remove(next);
      } else if (next === undefined || next.at > pauseAt) {
        if (pauseAt === Infinity) this.finish('silence', `the run falls silent at ${ms(this.now)}`);
        else if (pauseAt <= this.now || this.moveTo(pauseAt)) return;
      } else if (next.at === this.now || this.moveTo(next.at)) {
        this.queue.remove(next);
        if (next instanceof Task) this.attempt(next);
        else this.act(next.perform);
      }
    }
  }

  /** Lets the world do something between steps, and then judges the outcome. */
  act(action: () => void): void {
    const { version } = this.ledger;
    action();
    if (this.ledger.version !== version) this.judge(undefined);
  }

  /** Moves the clock on, unless a deadline or the horizon comes first. */
  private moveTo(time: number): boolean {
    if (time > this.monitor.deadline) this.monitored(() => this.monitor.expire(Math.min(time, this.end)));
    if (this.ending) return false;
    if (time > this.end) {
      this.now = this.end;
      if (!this.monitor.mayOpen)
        this.finish(
          'horizon',
          `the run is stopped at ${OVERTIME} times the horizon${this.ledger.active > 0 ? ', with a fault still active' : ''}`,
        );
      this.monitor.mayOpen = false;
      this.end *= OVERTIME;
      this.monitored(() => this.endIfSettled());
      return false;
    }
    this.now = time;
    this.firstStepOfInstant = this.steps;
    return true;
  }

  private endIfSettled(): undefined {
    if (this.monitor.isSettled()) this.ending ??= { kind: 'horizon' };
  }

  private finish(kind: 'silence' | 'horizon', how: string): void {
    this.monitored(() => this.monitor.close(how));
    this.ending ??= { kind };
  }

  /** Something is due at a node, which may be down or paused. */
  private attempt(task: Task): void {
    const { kind, target } = task;
    const travels = kind === 'message' || kind === 'detector';
    const { version } = this.ledger;
    let arrives: boolean;
    if (kind === 'message') arrives = this.bus.arrive(task);
    else if (kind === 'timer') arrives = task.alarm !== undefined;
    else if (kind === 'detector') arrives = this.detector!.isWanted(task);
    else arrives = target.up || kind !== 'workload';

    if (!arrives && kind === 'workload') this.watcher?.missed(task);
    task.held = arrives && target.paused;
    if (task.held) target.pause!.held.push(task);
    else if (travels) this.inFlight--;
    if (arrives && !task.held) this.takeStep(task);
    else if (travels || this.ledger.version !== version) this.judge(undefined);
  }

  /** Brings a crashed node back, ahead of whatever else is due now. The crash ends with that step. */
  restart(node: SimNode, crash: Strike): void {
    this.queue.pushAhead([Object.assign(new Task('restart', 0, node, START), { strike: crash })], this.now);
  }

  private takeStep(step: Task): void {
    const node = step.target;
    const starts = step.kind === 'start' || step.kind === 'restart';
    const remains = starts ? this.outages.remains.get(node) : undefined;
    this.beforeStep =
      !starts && node.triggers && node.planned.spec.sendsBeforePersisting ? this.saved(step) : undefined;
    if (starts) this.incarnate(step, remains);
    else step.before = node.state;
    const life = node.life!;
    const { runner } = life;
    step.index = this.steps++;
    step.fate = 'delivered';
    node.steps++;
    this.step = life.step = step;
    running.scope = life;
    try {
      runner.beginStep();
      if (step.alarm) {
        node.clockFloor = Math.max(node.clockFloor, step.localDue);
        step.alarm.fire();
      } else if (starts) {
        runner.start();
        for (const { delayed, localDue } of remains?.timers ?? []) runner.schedule(delayed, localDue - node.localNow);
      } else {
        runner.deliver(life.received(step), this.options.inspect && this.senderOf(step), step.child?.ref);
      }
    } catch (error) {
      life.fail(error);
    } finally {
      running.scope = undefined;
    }
    if (!this.unsettled) this.finishStep();
  }

  /** What the node had saved before this step, in which the timer that causes the step had not yet fired. */
  private saved(step: Task): Durable {
    return takeDurable(step.target, [step, ...this.queue.entries], true);
  }

  private senderOf(step: Task): AnyActorRef | undefined {
    return step.kind === 'message' ? step.owner!.node.address.ref : undefined;
  }

  private incarnate(step: Task, remains: Durable | undefined): void {
    const node = step.target;
    // A restored snapshot enters nothing.
    if (remains?.json !== undefined) step.before = node.state;
    node.life = new Incarnation(this, node, originOf(node, remains));
    node.up = true;
    node.crash = undefined;
    node.incarnation++;
    if (step.strike) {
      this.ledger.end(step.strike);
      this.detector?.review(node, step.strike);
    }
  }

  private finishStep(): void {
    const step = this.step!;
    const node = step.target;
    const life = node.life!;
    const { runner } = life;
    this.unsettled = false;
    life.step = undefined;
    if (this.ending?.kind === 'rerun' || this.ending?.kind === 'mistake') return;
    node.state = step.after = runner.state;
    node.context = runner.context;
    node.status = runner.status;
    if (step.after && step.after !== step.before) life.reached(step.after);
    if (node.triggers && !this.ending) this.injector.afterStep(step);
    const { sent } = step;
    for (let i = 0; i < sent.length; i++) this.bus.send(sent[i]);
    this.watcher?.stepped(step, this.world);
    if (!this.ending) this.judge(node);
    if (!this.ending) this.step = undefined;
    this.checkLimits();
  }

  /** Updates the observers and checks the properties, after a step of `node` or a change in the faults. */
  private judge(node: SimNode | undefined): void {
    const { monitor, touched } = this;
    try {
      monitor.observe();
      if (this.unstarted > 0) {
        if (this.step?.kind === 'start') this.unstarted--;
        if (this.unstarted > 0 && node) touched.push(node);
        if (this.unstarted > 0) return;
      }
      let breach = node && monitor.checkNode(node);
      if (touched.length > 0) breach ??= this.checkTouched();
      breach ??= monitor.checkWorld();
      if (breach) this.breached(breach);
      else if (!monitor.mayOpen) this.endIfSettled();
    } catch (error) {
      this.propertyThrew(error);
    }
  }

  /** For these nodes what just happened is a fault, not the step of another node that set it off. */
  private checkTouched(): Breach | undefined {
    const { step } = this;
    this.step = undefined;
    let breach: Breach | undefined;
    for (const node of this.touched.splice(0)) breach ??= this.monitor.checkNode(node);
    this.step = step;
    return breach;
  }

  private monitored(judge: () => Breach | undefined): void {
    try {
      const breach = judge();
      if (breach) this.breached(breach);
    } catch (error) {
      this.propertyThrew(error);
    }
  }

  private propertyThrew(error: unknown): void {
    if (isInputError(error)) this.ending ??= { kind: 'mistake', error };
    else this.breached(this.monitor.blame(error));
  }

  private breached(breach: Breach): void {
    this.ending ??= { kind: 'breach', breach };
  }

  nodeFailed(life: Incarnation, error: unknown): void {
    if (this.ending) return;
    const { id: node } = life;
    if (isInputError(error)) {
      this.ending = { kind: 'mistake', error };
    } else if (error instanceof Unsupported) {
      giveUpTable(life.node.planned.chart, error.message);
      this.ending = { kind: 'rerun', engine: 'tables' };
    } else if (life.onTables) {
      // What XState does after a throw is intricate and rare, so the tables leave it to XState.
      this.ending = { kind: 'rerun', engine: 'xstate' };
    } else if (error instanceof EndlessLoop) {
      this.breached({ kind: 'loop', property: NO_LOOP, detail: `${node} ${error.message}.`, at: this.now, node });
    } else {
      const detail = `${node} threw: ${messageOf(error)}`;
      this.breached({ kind: 'error', property: NO_THROW, detail, at: this.now, node, error });
    }
  }

  private checkLimits(): void {
    const { limits } = this.plan;
    if (this.queue.entries.length > limits.pending) {
      this.cutShort('pending', 'messages in flight and timers set');
    } else if (this.steps - this.firstStepOfInstant > limits.stepsPerInstant) {
      const node = this.busiest().id;
      const detail =
        `Time stands still: over ${limits.stepsPerInstant} steps at one instant (limits.stepsPerInstant), from ` +
        `zero-delay timers or messages. The busiest node is ${node}.`;
      this.breached({ kind: 'loop', property: NO_LOOP, detail, at: this.now, node });
    } else if (this.steps >= limits.steps) this.cutShort('steps', 'steps');
  }

  private cutShort(limit: keyof Limits, what: string): void {
    const { id, steps } = this.busiest();
    const message =
      `A run was cut short at ${ms(this.now)}, at its limit of ${this.plan.limits[limit]} ${what} (limits.${limit}). ` +
      `The busiest node is ${id}, with ${steps} steps.`;
    this.ending ??= { kind: 'limit', message };
  }

  private busiest(): SimNode {
    return this.list.reduce((busiest, node) => (node.steps > busiest.steps ? node : busiest));
  }
}
