// What the two searches, without time and with it, have in common: how states are written, judged and expanded.

import type { Model } from '../model.ts';
import type { Trigger } from '../nodes/trigger.ts';
import type { Timing } from '../timed/occasion.ts';
import { type Columns, columnsOf } from './columns.ts';
import { Judging, type Result } from './judging.ts';
import { Moves } from './moves.ts';
import type { Move, Part } from './part.ts';
import { Parts } from './parts.ts';
import type { Usage } from './usage.ts';

/** It is called for each move from a state, while `next` has the state that this leads to. */
export type Visitor = (move: Move, result: Result) => void;

/** A move, with the state that it leads to. */
export interface Edge {
  readonly move: Move;
  readonly row: Int32Array;
  /** The name of what it violates on the way, if anything. */
  readonly failure: string | undefined;
  /** The obligations that are met at some moment of it. */
  readonly met: number;
  readonly timing?: Timing;
}

export abstract class Space {
  readonly columns: Columns;
  readonly parts: Parts;
  readonly judging: Judging;
  readonly next: Int32Array;
  /** The fewest faults with which a timer has been set. */
  firstTimer = Infinity;
  protected readonly moves: Moves;

  constructor(
    readonly model: Model,
    protected readonly usage: Usage,
  ) {
    this.columns = columnsOf(model);
    this.parts = new Parts(this.columns.nodes, model.ignored, model.symmetry);
    this.judging = new Judging(model, this.columns, this.parts);
    this.moves = new Moves(model);
    this.next = this.newRow();
    for (const [unstarted] of model.locals.all) this.parts.of(unstarted, []);
  }

  /** Makes each move from a state that costs just so many time-outs and faults. */
  abstract expand(row: Int32Array, timeouts: number, faults: number, visit: Visitor): void;

  /** Whether some move from a state that has been expanded may cost that. */
  abstract mayCost(timeouts: number, faults: number): boolean;

  /** Whether nothing more can happen, unless it is a fault. */
  abstract isEnd(row: Int32Array): boolean;

  /** Of a state and its images, the one that stands for them all. The row that it returns is soon used again. */
  representative(row: Int32Array): Int32Array {
    return row;
  }

  /** Whether a state with the first zone stands for that with the second. */
  includes(first: number, second: number): boolean {
    return first === second;
  }

  /** The state before any node has started. */
  newRow(): Int32Array {
    return new Int32Array(this.columns.width);
  }

  /** Of the nodes that start at once, those that may be the next to. Nothing else happens until all have. */
  starting(row: Int32Array): number[] {
    // If the second may go first, again and again, then any node can be the last.
    return this.parts.unstarted(row, this.model.plan).slice(0, this.model.refinements.postponesStarts ? 2 : 1);
  }

  edgesFrom(row: Int32Array, timeouts: number, faults: number): Edge[] {
    const edges: Edge[] = [];
    this.expand(row, timeouts, faults, (move, result) => void edges.push(this.edgeOf(move, result)));
    return edges;
  }

  protected edgeOf(move: Move, result: Result): Edge {
    const { failure, met } = this.judging;
    return { move, row: this.next.slice(), failure: result === 'fails' ? failure : undefined, met };
  }

  protected movesBy(part: Part, trigger: Trigger): readonly Move[] {
    let moves = part.byTrigger?.get(trigger);
    if (!moves) (part.byTrigger ??= new Map()).set(trigger, (moves = this.moves.by(part, trigger)));
    return moves;
  }

  /** Works out what a move does to its node, when it is first made. */
  protected resolve(move: Move): void {
    const { outcome, part } = move;
    const { judge, symmetry } = this.model;
    if (outcome && judge.seesSteps) move.step = judge.stepOf(outcome, move.sent.length);
    for (const image of outcome ? symmetry.imagesOf(outcome) : []) this.usage.note(image);
    move.next = outcome || part.inbox.length > 0 ? this.parts.of(outcome?.next ?? part.local, move.inbox).id : part.id;
  }
}
