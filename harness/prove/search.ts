// Visits the states breadth first, a layer at a time, so that the first violation is at the end of a shortest path.

import { realMs } from '../base/real-time.ts';
import { SLICE_MS, type Work } from '../run/work.ts';
import type { Layer, Layers } from './layers.ts';
import { type Cycle, Cycles, type OwedAtEdge } from './liveness/cycles.ts';
import type { Model } from './model.ts';
import type { Space, Visitor } from './space/space.ts';
import { StateStore } from './space/store.ts';

/** A search is `stale` if a reduction has assumed what turned out false. */
type Ending = 'done' | 'violated' | 'stale' | 'stopped';

/** So many states are visited for each reading of the clock. */
const STATES_PER_READING = 24;
/** In place of the node that has moved: some node has yet to start, or the last one just has. */
const EARLY = -1;
const FIRST = -2;

interface Owner {
  /** What is owed after up to so many time-outs has to be seen to be met. */
  readonly fewTimeouts: number;
  /** The first is asked often, and the second between slices of work. */
  givesWay(): boolean;
  mustStop(): boolean;
  /** It is told when all that `layers` has done has been judged. */
  noteDone(): void;
}

export class Search {
  readonly store: StateStore;
  /** How many moves it has made. */
  moves = 0;
  /** The state from which a move violates a property. */
  beforeViolation = -1;
  cycle: Cycle | undefined = undefined;
  /** As it was when it last looked for a cycle. */
  owedAtEdge: OwedAtEdge = { fromNear: 0, fromFar: 0 };
  /** The layer that it is in. */
  layer: Layer | undefined = undefined;
  /** The states in which some nodes have yet to start, which are not counted. */
  readonly early = new Set<number>();
  private readonly model: Model;
  private readonly row: Int32Array;
  private readonly found: Int32Array;
  /** The state that is being expanded, and whether it is early. */
  private parent = 0;
  private isEarly = false;
  private staleAt = 0;
  private sliceEnd = 0;

  constructor(
    readonly space: Space,
    readonly layers: Layers,
    private readonly owner: Owner,
  ) {
    const { costs, reductions, ignored, refinements } = (this.model = space.model);
    this.store = new StateStore(
      space.columns,
      reductions.includes('covered') && !refinements.needsExactZones,
      reductions.includes('covered') ? costs.isAtMost : costs.isAsMany,
      (first, second) => space.includes(first, second),
      (index, node) => this.judge(index, node),
    );
    this.found = space.newRow();
    this.row = space.newRow();
    if (ignored) ignored.isStale = false;
  }

  get states(): number {
    return this.store.size - this.early.size;
  }

  private get isStale(): boolean {
    return this.model.ignored?.isStale === true;
  }

  *run(): Work<Ending> {
    const { layers, store } = this;
    const hasObligations = this.space.columns.owed >= 0;
    let judgedSize = 0;
    for (let layer = layers.next(); layer; layer = layers.next()) {
      let ending = yield* this.fill((this.layer = layer));
      if (!ending && !this.isStale) {
        layers.finish(layer, (faults) => faults >= this.space.firstTimer);
        // To look for cycles takes a pass over all states, so it waits until there are twice as many.
        if (hasObligations && store.size < 2 * judgedSize && layers.next()) continue;
        if (hasObligations) ending = yield* this.findCycle();
        judgedSize = store.size;
      }
      if (this.isStale && ending !== 'stopped') return 'stale';
      if (ending) return ending;
      this.owner.noteDone();
    }
    return 'done';
  }

  /** Lets the rest of the process go on. Returns whether it has to stop. */
  private *pause(): Work<boolean> {
    yield;
    const mustStop = this.owner.mustStop();
    this.sliceEnd = realMs() + SLICE_MS;
    return mustStop;
  }

  private *findCycle(): Work<Ending | undefined> {
    const cycles = new Cycles(this.space, this.store, this.early);
    const finding = cycles.find(this.owner.fewTimeouts);
    for (let step = finding.next(); ; step = finding.next()) {
      if (step.done) {
        this.owedAtEdge = cycles.owedAtEdge;
        return (this.cycle = step.value) && 'violated';
      }
      if (realMs() >= this.sliceEnd && (yield* this.pause())) return 'stopped';
    }
  }

  private *fill(layer: Layer): Work<Ending | undefined> {
    const { store, space } = this;
    const { starts } = layer;
    const sources = this.layers.filled.filter(({ timeouts, faults }) => {
      const more = layer.timeouts - timeouts;
      return (more === 0 || more === 1) && faults <= layer.faults && space.mayCost(more, layer.faults - faults);
    });
    const lastDepth = Math.max(-1, ...sources.map((source) => source.firstDepth + source.starts.length - 2));
    layer.firstDepth = sources.length > 0 ? Math.min(...sources.map(({ firstDepth }) => firstDepth)) : 0;
    starts.push(store.size);
    if (store.size === 0) {
      store.offer(space.newRow(), -1, EARLY);
      store.flush();
    }
    starts.push(store.size);
    for (let depth = layer.firstDepth; depth <= lastDepth || starts.at(-1)! > starts.at(-2)!; depth++) {
      for (const source of [layer, ...sources]) {
        const end = source.starts[depth - source.firstDepth + 1];
        for (let index = source.starts[depth - source.firstDepth]; index < end;) {
          index = this.visitSome(index, end, layer.timeouts - source.timeouts, layer.faults - source.faults);
          if (this.beforeViolation >= 0) return 'violated';
          // A stale search goes on for a while, and so finds more of what it has wrongly assumed.
          if (this.isStale && store.size > 1.25 * (this.staleAt ||= store.size) + 1000) return 'stale';
          if (this.owner.givesWay() || (realMs() >= this.sliceEnd && (yield* this.pause()))) return 'stopped';
        }
      }
      starts.push(store.size);
    }
    return undefined;
  }

  /** Makes the moves of one cost from some states. Returns the index of the first that it has not got to. */
  private visitSome(first: number, end: number, timeouts: number, faults: number): number {
    const { store, early } = this;
    const last = Math.min(end, first + STATES_PER_READING);
    for (let index = first; index < last && this.beforeViolation < 0; index++) {
      if (store.needless.size > 0 && store.needless.has(index)) continue;
      this.parent = index;
      this.isEarly = early.has(index);
      this.space.expand(store.read(index, this.row), timeouts, faults, this.arrive);
    }
    store.flush();
    return last;
  }

  /** Judges the step to the state in `next`, and offers that state to the store. */
  private readonly arrive: Visitor = (move, result) => {
    const { space, store, parent, isEarly } = this;
    const { ofSteps } = this.model.judge;
    if (isEarly && result === 'made' && space.starting(space.next).length > 0)
      return store.offer(space.next, parent, EARLY);
    this.moves++;
    if (result === 'made' && (ofSteps.cases.length === 0 || space.judging.holds(ofSteps, space.next, move.step)))
      store.offer(space.representative(space.next), parent, isEarly ? FIRST : move.node);
    else if (this.beforeViolation < 0) this.beforeViolation = parent;
  };

  /** Judges a new state. What holds in the state before still does, unless it reads the node that has moved. */
  private judge(index: number, node: number): void {
    const { space, store, found, model } = this;
    const { ofStates, hasObservers } = model.judge;
    const { owed } = space.columns;
    if (node === EARLY) return void this.early.add(index);
    const mayDiffer = node === FIRST || hasObservers || ofStates.reads.includes(node);
    if (this.beforeViolation >= 0 || !(mayDiffer || owed >= 0)) return;
    store.read(index, found);
    if (model.refinements.idleSteps === 'tested') space.judging.testIdleSteps(found);
    const isDeadEnd = owed >= 0 && found[owed] !== 0 && space.isEnd(found);
    if ((mayDiffer && !space.judging.holds(ofStates, found, undefined)) || isDeadEnd)
      this.beforeViolation = store.parentOf(index);
  }
}
