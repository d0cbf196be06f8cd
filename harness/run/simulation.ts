import type { Engines } from '../actors/engines.ts';
import type { Inspector } from '../actors/stock/stock-process.ts';
import { type JudgeOptions, RunJudge } from '../checks/judge.ts';
import { FaultInjector } from '../faults/injector.ts';
import type { Cue } from '../model/fault.ts';
import type { Plan } from '../model/plan.ts';
import type { Engine } from '../model/process.ts';
import type { Schedule } from '../model/schedule.ts';
import type { Violation } from '../model/violation.ts';
import type { World } from '../model/world.ts';
import type { Isolation, Twin } from '../modules/isolation.ts';
import { advance, hasReached } from '../world/advance.ts';
import { RunState, type RunStateOptions } from '../world/state.ts';
import { act, type Action, actionsOf } from './cues.ts';
import { Follower, untimed } from './order/follower.ts';

export interface SimulationOptions extends JudgeOptions, Omit<RunStateOptions, 'createProcess' | 'prepare'> {
  /** On stock actors, the reference, every node has modules of its own. */
  readonly engine: Engine;
  readonly isolation: Isolation | undefined;
  /** By node: what it starts as, in each of its lives. */
  readonly twins?: ReadonlyMap<string, Twin[]>;
  readonly inspect?: Inspector;
}

/** One run, put together: the world, with its faults and its properties. */
export class Simulation extends RunState {
  readonly engine: Engine;
  readonly injector: FaultInjector;
  readonly judge: RunJudge;
  readonly world: World;
  /** For a schedule with an `order`. */
  readonly follower: Follower | undefined;
  private readonly actions: [Cue, Action][];

  constructor(engines: Engines, plan: Plan, schedule: Schedule, options: SimulationOptions) {
    const { engine, inspect, watcher, coverage, stuckAt, isolation, twins } = options;
    super(schedule.order ? untimed(plan, schedule) : plan, schedule, {
      watcher,
      coverage,
      stuckAt,
      createProcess: (node, logic, host, origin) => engines.createProcess(node, logic, host, origin, engine, inspect),
      prepare: (node, host) =>
        isolation?.prepare(node, host, engine === 'xstate', twins?.get(node.id)?.[this.nodes[node.index].incarnation]),
    });
    this.engine = engine;
    this.judge = new RunJudge(this, options);
    this.world = this.judge.world;
    watcher?.begin(this.judge, this.faultLog);
    this.injector = new FaultInjector(this);
    this.actions = actionsOf(schedule);
    for (const fault of schedule.faults) this.injector.arm(fault);
    this.follower = schedule.order && new Follower(this, schedule.order);
  }

  get violation(): Violation | undefined {
    return this.ending?.kind === 'violation' ? this.ending.violation : undefined;
  }

  /** Does the next thing: what is due, or what the script that made the schedule did at this point. */
  proceed(): void {
    const { actions } = this;
    if (this.follower) this.follower.proceed();
    else if (actions.length > 0 && hasReached(this, actions.at(-1)![0])) act(this, actions.pop()![1]);
    else if (!this.ending) advance(this);
  }
}
