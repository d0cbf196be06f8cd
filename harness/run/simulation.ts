import type { Engines } from '../actors/engines.ts';
import type { Inspector } from '../actors/stock/stock-process.ts';
import { type JudgeOptions, RunJudge } from '../checks/judge.ts';
import { boot } from '../devices/registry.ts';
import { FaultInjector } from '../faults/injector.ts';
import type { Plan } from '../model/plan.ts';
import type { Engine } from '../model/process.ts';
import type { Schedule } from '../model/schedule.ts';
import type { Violation } from '../model/violation.ts';
import type { World } from '../model/world.ts';
import type { Isolation, Twin } from '../modules/isolation.ts';
import { orderedPlan, OrderedScheduler } from '../schedulers/ordered.ts';
import type { Scheduler } from '../schedulers/scheduler.ts';
import { isScripted, ScriptedScheduler } from '../schedulers/scripted.ts';
import { TimedScheduler } from '../schedulers/timed.ts';
import { RunState, type RunStateOptions } from '../world/state.ts';

export interface SimulationOptions extends JudgeOptions, Omit<RunStateOptions, 'createProcess' | 'prepare' | 'boot'> {
  /** On stock actors, the reference, every node has modules of its own. */
  readonly engine: Engine;
  readonly isolation: Isolation | undefined;
  /** By node: what it starts as, in each of its lives. */
  readonly twins?: ReadonlyMap<string, Twin[]>;
  readonly inspect?: Inspector;
}

/** One run, put together: the world, with its faults, its properties and its scheduler. */
export class Simulation extends RunState {
  readonly engine: Engine;
  readonly injector: FaultInjector;
  readonly judge: RunJudge;
  readonly world: World;
  scheduler: Scheduler;

  constructor(engines: Engines, plan: Plan, schedule: Schedule, options: SimulationOptions) {
    const { engine, inspect, watcher, coverage, stuckAt, isolation, twins } = options;
    super(schedule.order ? orderedPlan(plan, schedule) : plan, schedule, {
      watcher,
      coverage,
      stuckAt,
      boot,
      // An exit is a throw in the middle of a transition, which the tables leave to stock actors.
      createProcess: (node, logic, host, origin) =>
        engines.createProcess(node, logic, host, origin, node.spec.mayExit ? 'xstate' : engine, inspect),
      prepare: (node, host) =>
        isolation?.prepare(node, host, engine === 'xstate', twins?.get(node.id)?.[this.nodes[node.index].incarnation]),
    });
    this.engine = engine;
    this.judge = new RunJudge(this, options);
    this.world = this.judge.world;
    watcher?.begin(this.judge, this.faultLog);
    this.injector = new FaultInjector(this);
    for (const fault of schedule.faults) this.injector.arm(fault);
    this.scheduler = schedulerFor(this);
  }

  get violation(): Violation | undefined {
    return this.ending?.kind === 'violation' ? this.ending.violation : undefined;
  }
}

function schedulerFor(sim: Simulation): Scheduler {
  const { schedule } = sim;
  if (schedule.order) return new OrderedScheduler(sim, schedule.order);
  return isScripted(schedule) ? new ScriptedScheduler(sim) : new TimedScheduler(sim);
}
