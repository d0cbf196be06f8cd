import type { Coverage } from '../actors/coverage.ts';
import type { Inspector } from '../actors/stock.ts';
import { copyInput } from '../base/copy.ts';
import { hashSeed } from '../base/hash.ts';
import { Referee } from '../checks/referee.ts';
import { WorldView } from '../checks/world-view.ts';
import { ms } from '../faults/describe.ts';
import { Injector } from '../faults/injector.ts';
import { Outages } from '../faults/outages.ts';
import type { Schedule } from '../model/schedule.ts';
import type { World } from '../model/world.ts';
import type { StrayName } from '../run/scenario/names.ts';
import type { Plan } from '../run/scenario/plan.ts';
import { Bus } from './bus.ts';
import { Detector } from './detector.ts';
import { type Ending, excessOf } from './ending.ts';
import { FaultLog } from './fault-log.ts';
import { SimNode } from './node.ts';
import { Queue } from './queue.ts';
import { Stepper } from './stepper.ts';
import { type Action, START, Task } from './task.ts';
import type { Watcher } from './watcher.ts';

export type Engine = 'tables' | 'xstate';

export interface SimulationOptions {
  readonly engine: Engine;
  readonly watcher?: Watcher;
  readonly coverage?: Coverage;
  /** The `reachable` properties that earlier runs have seen, which need no checking. */
  readonly seen?: ReadonlySet<string>;
  readonly inspect?: Inspector;
}

/** A run that still owes something at the horizon goes on, without faults, to this many times the horizon. */
const OVERTIME = 4;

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
  /** For scripts: `advance` returns as soon as this is true. */
  pauseWhen: (() => boolean) | undefined = undefined;
  readonly strayNames = new Set<StrayName>();
  readonly seedKey: number;
  readonly nodes: Record<string, SimNode> = {};
  readonly queue = new Queue<Task | Action>();
  readonly faultLog = new FaultLog(this);
  readonly world: World;
  readonly watcher: Watcher | undefined;
  readonly bus: Bus;
  readonly outages = new Outages(this);
  readonly injector = new Injector(this);
  readonly detector: Detector | undefined;
  readonly stepper = new Stepper(this);
  readonly referee: Referee;
  private readonly list: SimNode[];
  private firstStepOfInstant = 0;
  /** The steps of this instant that another step of this instant has caused. */
  private instantSteps = 0;
  /** The horizon, and later the end of overtime. */
  private lastMoment: number;

  constructor(
    readonly plan: Plan,
    readonly schedule: Schedule,
    readonly options: SimulationOptions,
  ) {
    const { system } = plan;
    this.seedKey = hashSeed(schedule.seed);
    this.lastMoment = system.horizon;
    this.watcher = options.watcher;
    this.list = plan.nodes.map((planned) => (this.nodes[planned.id] = new SimNode(planned, this)));
    this.world = new WorldView(this) as unknown as World;
    this.bus = new Bus(this);
    this.detector = system.detector && new Detector(this, system.detector.delay);
    this.referee = new Referee(this);
    for (const node of this.list) {
      const { startAt = 0 } = node.planned.spec;
      if (startAt === 0) this.referee.unstarted++;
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

  /** Ends the run, unless it has ended. */
  end(ending: Ending): void {
    this.ending ??= ending;
  }

  /**
   * Runs until the run ends, until the next thing is due after `pauseAt`, or until a step leaves promises `unsettled`.
   * In the last case, let them settle and call again.
   */
  advance(pauseAt = Infinity): void {
    if (this.unsettled) this.stepper.finish(this.step!);
    const { queue, stepper } = this;
    const { entries } = queue;
    const { limits } = this.plan;
    while (!this.ending && !this.unsettled) {
      if (this.pauseWhen && this.referee.unstarted === 0 && this.pauseWhen()) return;
      const next: Task | Action | undefined = entries[0];
      if (entries.length > limits.pending) {
        this.end(excessOf(this, 'pending'));
      } else if (this.instantSteps > limits.stepsPerInstant) {
        this.end(excessOf(this, 'stepsPerInstant'));
      } else if (next?.kind === 'timer' && !next.owner!.alive) {
        queue.remove(next);
      } else if (next === undefined || next.at > pauseAt) {
        if (pauseAt === Infinity) this.referee.close('silence', `the run falls silent at ${ms(this.now)}`);
        else if (pauseAt <= this.now || this.moveTo(pauseAt)) return;
      } else if (next.at === this.now || this.moveTo(next.at)) {
        queue.remove(next);
        if (next.kind !== 'action' && next.cause >= this.firstStepOfInstant) this.instantSteps++;
        if (next.kind === 'action') this.act(next.perform);
        else if (this.steps < limits.steps) stepper.attempt(next);
        else this.end(excessOf(this, 'steps'));
      }
    }
  }

  /** Lets the world do something between steps, and then judges the outcome. */
  act(action: () => void): void {
    const { version } = this.faultLog;
    action();
    if (this.faultLog.version !== version) this.referee.judge(undefined);
  }

  /** Moves the clock on, unless a deadline or the horizon comes first. */
  private moveTo(time: number): boolean {
    const { referee, lastMoment } = this;
    if (time > referee.monitor.deadline) referee.expire(Math.min(time, lastMoment));
    if (this.ending) return false;
    this.now = Math.min(time, lastMoment);
    if (time <= lastMoment) {
      this.firstStepOfInstant = this.steps;
      this.instantSteps = 0;
      return true;
    }
    this.lastMoment *= OVERTIME;
    const active = this.faultLog.active > 0 ? ', with a fault still active' : '';
    if (referee.monitor.mayOpen) referee.startOvertime();
    else referee.close('horizon', `the run is stopped at ${OVERTIME} times the horizon${active}`);
    return false;
  }
}
