// Visits the states breadth first, a layer at a time, so that the first violation is at the end of a shortest path.

import { realMs } from '../base/real-time.ts';
import { SLICE_MS, type Work } from '../run/work.ts';
import type { Layer, Layers } from './layers.ts';
import type { Model } from './model.ts';
import type { Move } from './space/part.ts';
import type { Result, Space } from './space/space.ts';
import { StateStore } from './space/store.ts';
import type { Input } from './space/workload.ts';

/** A search is `stale` if a reduction has assumed what turned out false. */
export type Ending = 'done' | 'violated' | 'stale' | 'stopped';

/** So many states are visited for each reading of the clock. */
const STATES_PER_READING = 24;
/** In place of the node that has moved: some node has yet to start, or the last one just has. */
const EARLY = -1;
const FIRST = -2;

export class Search {
  readonly store: StateStore;
  /** How many moves it has made, and in how many states nothing more can happen. */
  moves = 0;
  ends = 0;
  /** The state from which a move violates a property. */
  beforeViolation = -1;
  /** The layer that it is in. */
  layer: Layer | undefined = undefined;
  /** The states in which some nodes have yet to start, which are not counted. */
  readonly early = new Set<number>();
  /** The fewest faults with which a timer could fire. */
  private firstTimer = Infinity;
  private readonly model: Model;
  private readonly row: Int32Array;
  private readonly next: Int32Array;
  private readonly found: Int32Array;
  private readonly isInGroup: Uint8Array;
  private staleAt = 0;
  private sliceEnd = 0;

  constructor(
    readonly space: Space,
    readonly layers: Layers,
    private readonly reorders: boolean,
    /** It is asked between slices of work. */
    private readonly mustStop: () => boolean,
    private readonly layerDone: () => void,
  ) {
    const { costs, reductions, ignored, independence } = (this.model = space.model);
    this.store = new StateStore(
      space.width,
      reductions.includes('covered') ? costs.isAtMost : costs.isAsMany,
      (index, node) => this.judge(index, node),
    );
    this.found = space.newRow();
    this.row = space.newRow();
    this.next = space.newRow();
    this.isInGroup = new Uint8Array(space.nodes);
    independence.isStale = independence.isUsed = false;
    if (ignored) ignored.isStale = false;
  }

  get states(): number {
    return this.store.size - this.early.size;
  }

  get hasTimers(): boolean {
    return this.firstTimer < Infinity;
  }

  private get isStale(): boolean {
    return this.model.independence.isStale || this.model.ignored?.isStale === true;
  }

  *run(): Work<Ending> {
    for (let layer = this.layers.next(); layer; layer = this.layers.next()) {
      const ending = yield* this.fill((this.layer = layer));
      if (this.isStale && ending !== 'stopped') return 'stale';
      if (ending) return ending;
      this.layers.finish(layer, (faults) => faults >= this.firstTimer);
      this.layerDone();
    }
    return 'done';
  }

  private *fill(layer: Layer): Work<Ending | undefined> {
    const { store } = this;
    const { starts } = layer;
    const sources = this.layers.filled.filter(({ timeouts, faults }) =>
      this.model.costs.all.some(
        (cost) =>
          cost.timeouts === layer.timeouts - timeouts && cost.faults === layer.faults - faults && cost.timeouts <= 1,
      ),
    );
    const lastDepth = Math.max(-1, ...sources.map((source) => source.firstDepth + source.starts.length - 2));
    layer.firstDepth = sources.length > 0 ? Math.min(...sources.map(({ firstDepth }) => firstDepth)) : 0;
    starts.push(store.size);
    if (store.size === 0) {
      store.offer(this.space.newRow(), -1, EARLY);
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
          if (realMs() < this.sliceEnd) continue;
          yield;
          if (this.mustStop()) return 'stopped';
          this.sliceEnd = realMs() + SLICE_MS;
        }
      }
      starts.push(store.size);
    }
    return undefined;
  }

  /** Makes the moves of one cost from some states. Returns the index of the first that it has not got to. */
  private visitSome(first: number, end: number, timeouts: number, faults: number): number {
    const last = Math.min(end, first + STATES_PER_READING);
    for (let index = first; index < last && this.beforeViolation < 0; index++) {
      const row = this.store.read(index, this.row);
      if (this.early.size > 0 && this.early.has(index)) this.visitEarly(index, row, timeouts, faults);
      else if (timeouts + faults === 0 && this.reorders && this.model.independence.groups.length > 0)
        this.visitGroup(index, row);
      else for (let node = 0; node < this.space.nodes; node++) this.visit(index, row, node, timeouts, faults);
    }
    this.store.flush();
    return last;
  }

  private visitEarly(index: number, row: Int32Array, timeouts: number, faults: number): void {
    const { space, next, store } = this;
    for (const [move] of space.movesFrom(row)) {
      if (move.cost.timeouts !== timeouts || move.cost.faults !== faults) continue;
      const result = space.make(row, move, undefined, next);
      if (result !== 'made' || space.unstarted(next) < 0) this.arrive(index, move, result, FIRST);
      else store.offer(next, index, EARLY);
    }
  }

  /** Makes only the moves of the first independent group that has any, unless they all lead to known states. */
  private visitGroup(index: number, row: Int32Array): void {
    const { store, isInGroup } = this;
    const { independence } = this.model;
    const { groups } = independence;
    store.flush();
    const [sizeBefore, movesBefore] = [store.size, this.moves];
    isInGroup.fill(0);
    for (let i = 0; i < groups.length && this.moves === movesBefore; i++) {
      // It counts as used before its moves can teach anything against it.
      const { isUsed } = independence;
      independence.isUsed = true;
      for (const node of groups[i]) {
        if (!isInGroup[node]) this.visit(index, row, node, 0, 0);
        isInGroup[node] = 1;
      }
      store.flush();
      if (store.size > sizeBefore) return;
      independence.isUsed = isUsed;
    }
    for (let node = 0; node < isInGroup.length; node++) if (!isInGroup[node]) this.visit(index, row, node, 0, 0);
  }

  private visit(index: number, row: Int32Array, node: number, timeouts: number, faults: number): void {
    const { space } = this;
    const part = space.parts.all[node][row[node]];
    if (!part.free) space.prepare(part);
    const isFree = timeouts + faults === 0;
    this.makeAll(index, row, isFree ? part.free! : part.costly!, undefined, timeouts, faults);
    if (isFree && part.hasTimer)
      this.firstTimer = Math.min(this.firstTimer, this.model.costs.all[row[space.costColumn]].faults);
    const inputs = this.model.workload.stages[row[space.stageColumn]].inputs[node];
    for (let i = 0; i < inputs.length; i++)
      this.makeAll(index, row, space.movesBy(part, inputs[i]), inputs[i], timeouts, faults);
  }

  private makeAll(
    index: number,
    row: Int32Array,
    moves: readonly Move[],
    input: Input | undefined,
    timeouts: number,
    faults: number,
  ): void {
    for (let i = 0; i < moves.length; i++) {
      const move = moves[i];
      if (move.cost.timeouts === timeouts && move.cost.faults === faults)
        this.arrive(index, move, this.space.make(row, move, input, this.next), move.node);
    }
  }

  /** Judges the step to the state in `next`, and offers that state to the store. */
  private arrive(parent: number, move: Move, result: Result, node: number): void {
    const { space, next } = this;
    const { ofSteps } = this.model.judge;
    if (result === 'not allowed') return;
    this.moves++;
    if (result === 'made' && (ofSteps.cases.length === 0 || space.holds(ofSteps, next, move.step)))
      this.store.offer(space.representative(next), parent, node);
    else if (this.beforeViolation < 0) this.beforeViolation = parent;
  }

  /** Judges a new state. What holds in the state before still does, unless it reads the node that has moved. */
  private judge(index: number, node: number): void {
    const { space, store, found, model } = this;
    const { ofStates, ofEnds, hasObservers } = model.judge;
    if (node === EARLY) return void this.early.add(index);
    const mayDiffer =
      node === FIRST || hasObservers || model.refinements.readsInFlight || ofStates.reads.includes(node);
    if (this.beforeViolation >= 0 || !(mayDiffer || ofEnds.cases.length > 0)) return;
    store.read(index, found);
    if (model.refinements.idleSteps === 'tested') space.testIdleSteps(found);
    const isEnd = ofEnds.cases.length > 0 && space.isEnd(found);
    if (isEnd) this.ends++;
    if ((mayDiffer && !space.holds(ofStates, found, undefined)) || (isEnd && !space.holds(ofEnds, found, undefined)))
      this.beforeViolation = store.parentOf(index);
  }
}
