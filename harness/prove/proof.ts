// Searches the states under one rule of timing, again and again until a search is neither stale nor voided by a refinement.

import { RandomSource } from '../base/random-source.ts';
import { Watchdog } from '../run/watchdog.ts';
import type { Work } from '../run/work.ts';
import { Layers } from './layers.ts';
import type { Limit, Limits } from './limits.ts';
import { Model, type Subject, type TimingRule } from './model.ts';
import { DEFAULT_TIMEOUTS } from './options.ts';
import { type Path, pathToViolation } from './path/trace-back.ts';
import { walkAtRandom } from './random-walks.ts';
import { StartOver } from './refinements.ts';
import { Search } from './search.ts';
import { UntimedSpace } from './space/untimed-space.ts';
import { Usage } from './space/usage.ts';
import { Guide } from './timed/guide.ts';
import { TimedSpace } from './timed/timed-space.ts';

/** After a stale search, random walks make this share of its moves, up to so many. */
const WALK_SHARE = 0.1;
const MAX_WALK_MOVES = 30_000;

export interface Task {
  readonly timing: TimingRule;
  /** A path of the untimed search, to which it keeps. */
  readonly along?: Path;
  /** Whether it is short work, and so goes on after the time is over. */
  readonly isShort?: boolean;
  /** Whether it is to stop, so that another search can have its turn. */
  readonly givesWay?: (proof: Proof) => boolean;
}

export class Proof {
  model!: Model;
  search!: Search;
  usage!: Usage;
  /** By the number of faults: the most time-outs with which every order has been visited and judged. */
  done: readonly number[] = [];
  /** The obligations that open within those orders, and are still open where the visited states end. */
  owedAtEdge = 0;
  /** The most states that a search has had. */
  states = 0;
  stoppedBy: Limit | undefined = undefined;
  hasGivenWay = false;
  violation: Path | undefined = undefined;
  private readonly random = RandomSource.seeded(1);

  constructor(
    readonly subject: Subject,
    readonly limits: Limits,
    readonly task: Task,
  ) {}

  /** The time-outs that it has to get through for its verdict to be `holds`. */
  get leastTimeouts(): number {
    return this.limits.options.timeouts ?? (this.task.timing === 'any' ? 1 : Math.max(1, this.timeoutsToHorizon));
  }

  private get timeoutsToHorizon(): number {
    return this.usage.timeoutsBy(this.subject.plan.system.horizon);
  }

  /** Without time, a count of time-outs says nothing of how far a run has come. */
  get fewTimeouts(): number {
    return this.task.timing === 'any' ? Infinity : this.leastTimeouts;
  }

  run(): Promise<void> {
    return new Watchdog().timeEachStep(this.subject.plan.limits.stepMs).perform(() => this.work());
  }

  close(): void {
    this.model?.stepper.close();
  }

  private *work(): Work<void> {
    for (;;) {
      try {
        return yield* this.attempt();
      } catch (error) {
        if (!(error instanceof StartOver)) throw error;
        yield;
      }
    }
  }

  private *attempt(): Work<void> {
    const { timing, along } = this.task;
    this.close();
    const model = (this.model = new Model(this.subject, timing));
    Object.assign(this, { usage: new Usage(), done: [], owedAtEdge: 0, states: 0, violation: undefined });
    for (;;) {
      const space =
        timing === 'any'
          ? new UntimedSpace(model, this.usage)
          : new TimedSpace(model, this.usage, along && new Guide([...along.edges, ...(along.cycle ?? [])]));
      const layers = new Layers(() => this.mostTimeouts(), model.costs.mostFaults);
      const search = (this.search = new Search(space, layers, this));
      const ending = yield* search.run();
      if (ending !== 'stale') {
        this.states = ending === 'stopped' ? Math.max(this.states, search.states) : search.states;
        if (ending === 'violated') this.violation = pathToViolation(search);
        else model.locals.repeatFirst();
        return;
      }
      const moves = Math.min(MAX_WALK_MOVES, WALK_SHARE * search.moves);
      yield* walkAtRandom(new UntimedSpace(model, this.usage), search.layer!, moves, this.random);
    }
  }

  /** The timed search goes further while something that was owed within its bound has yet to be met. */
  private mostTimeouts(): number {
    const { options, areDefault } = this.limits;
    const most = options.timeouts ?? (areDefault ? Math.max(DEFAULT_TIMEOUTS, this.timeoutsToHorizon) : Infinity);
    if (!this.owedAtEdge || this.task.timing === 'any') return most;
    const longest = Math.max(...this.model.properties.map(({ within = 0 }) => within));
    return most + DEFAULT_TIMEOUTS + this.usage.timeoutsBy(this.subject.plan.system.horizon + longest);
  }

  noteDone(): void {
    const { layers, owedAtEdge, states } = this.search;
    const done = layers.done.map((timeouts) => Math.min(timeouts, owedAtEdge.fromFar ? this.fewTimeouts : Infinity));
    // What a search had done before it went stale still stands.
    if (this.task.timing !== 'any' || this.done.every((timeouts, faults) => done[faults] >= timeouts))
      Object.assign(this, { done, owedAtEdge: owedAtEdge.fromNear, states });
  }

  givesWay(): boolean {
    return (this.hasGivenWay = this.task.givesWay?.(this) === true);
  }

  mustStop(): boolean {
    const limit = this.limits.reachedBy(this.search);
    this.stoppedBy = limit === 'time' && this.task.isShort ? undefined : limit;
    return this.stoppedBy !== undefined;
  }
}
