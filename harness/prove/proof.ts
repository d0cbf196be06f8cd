// Makes searches until one is neither stale nor voided by a refinement, or a limit is reached.

import { getHeapStatistics } from 'node:v8';
import { RandomSource } from '../base/random-source.ts';
import { realMs } from '../base/real-time.ts';
import type { Plan } from '../model/plan.ts';
import type { Runner } from '../run/runner.ts';
import { Watchdog } from '../run/watchdog.ts';
import type { Work } from '../run/work.ts';
import { Layers } from './layers.ts';
import { Refinements, StartOver } from './refinements.ts';
import { Model, REDUCTIONS } from './model.ts';
import { DEFAULT_TIME_MS, DEFAULT_TIMEOUTS, defaultMemoryMb, type ProveOptions } from './options.ts';
import { type Path, pathToViolation } from './path/trace-back.ts';
import { walkAtRandom } from './random-walks.ts';
import { type Ending, Search } from './search.ts';
import { Space } from './space/space.ts';
import { Usage } from './space/usage.ts';

export type Limit = 'time' | 'memory' | 'interrupt';

/** It stops when this share of JavaScript's heap is in use, whatever the limit on memory. */
const HEAP_SHARE = 0.8;
/** After a violation, the search that leaves out no independent step may have this many states, or as many as the first. */
const STATES_TO_SHORTEN = 2_000_000;

/** After a stale search, random walks make this share of its moves, up to so many. */
const WALK_SHARE = 0.1;
const MAX_WALK_MOVES = 30_000;

export class Proof {
  readonly refinements = new Refinements();
  readonly memoryMb: number;
  model!: Model;
  search!: Search;
  usage!: Usage;
  /** By the number of faults: the most time-outs with which every order has been visited. */
  done: number[] = [];
  /** The most states that a search has had. */
  states = 0;
  stoppedBy: Limit | undefined = undefined;
  violation: { readonly path: Path; readonly property: string; readonly isShortest: boolean } | undefined = undefined;
  private readonly random = RandomSource.seeded(1);
  private readonly started = realMs();
  private readonly bytesBefore = process.memoryUsage.rss();
  private readonly timeMs: number;
  private readonly timeouts: number;

  constructor(
    private readonly runner: Runner,
    readonly plan: Plan,
    readonly options: ProveOptions,
  ) {
    const isOpen = options.timeMs === undefined && options.timeouts === undefined;
    this.timeMs = options.timeMs ?? (isOpen ? DEFAULT_TIME_MS : Infinity);
    this.timeouts = options.timeouts ?? (isOpen ? DEFAULT_TIMEOUTS : Infinity);
    this.memoryMb = options.memoryMb ?? defaultMemoryMb();
  }

  get elapsedMs(): number {
    return realMs() - this.started;
  }

  run(): Promise<void> {
    return new Watchdog().timeEachStep(this.plan.limits.stepMs).perform(() => this.work());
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
    const { plan, runner, refinements, options } = this;
    this.close();
    const model = (this.model = new Model(plan, runner, refinements, options.reductions ?? REDUCTIONS));
    Object.assign(this, { usage: new Usage(), done: [], states: 0, violation: undefined });
    if ((yield* this.searchSoundly(model.mayReorder, Infinity)) !== 'violated') return model.locals.repeatFirst();
    const [path, property] = pathToViolation(this.search);
    this.violation = { path, property, isShortest: !model.independence.isUsed };
    if (this.violation.isShortest) return;
    // Steps that were taken first because they were independent may have nothing to do with it.
    if ((yield* this.searchSoundly(false, Math.max(STATES_TO_SHORTEN, this.states))) !== 'violated') return;
    const [shorter, its] = pathToViolation(this.search);
    this.violation = { path: shorter, property: its, isShortest: true };
  }

  private *searchSoundly(reorders: boolean, mostStates: number): Work<Ending> {
    const { model } = this;
    for (;;) {
      const layers = new Layers(this.timeouts, model.costs.mostFaults);
      const mustStop = (): boolean => this.mustStop() || this.search.states > mostStates;
      this.search = new Search(new Space(model, this.usage), layers, reorders, mustStop, () => {
        layers.done.forEach((timeouts, faults) => (this.done[faults] = Math.max(timeouts, this.done[faults] ?? 0)));
        this.states = this.search.states;
      });
      const ending = yield* this.search.run();
      if (ending === 'stale') {
        const moves = Math.min(MAX_WALK_MOVES, WALK_SHARE * this.search.moves);
        yield* walkAtRandom(new Space(model, this.usage), this.search.layer!, moves, this.random);
        continue;
      }
      this.states = ending === 'stopped' ? Math.max(this.states, this.search.states) : this.search.states;
      return ending;
    }
  }

  private mustStop(): boolean {
    const { options, search, elapsedMs } = this;
    const { timeouts, faults } = search.layer!;
    options.onProgress?.({ states: search.states, elapsedMs, timeouts, faults });
    const { used_heap_size: used, heap_size_limit: most } = getHeapStatistics();
    const bytes = process.memoryUsage.rss() - this.bytesBefore + search.store.bytesToGrow;
    if (options.signal?.aborted) this.stoppedBy = 'interrupt';
    else if (elapsedMs > this.timeMs) this.stoppedBy = 'time';
    else if (bytes > 1e6 * this.memoryMb || used > HEAP_SHARE * most) this.stoppedBy = 'memory';
    return this.stoppedBy !== undefined;
  }
}
