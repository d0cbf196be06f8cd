// The states of the search without time. Each part has the mail that is on its way to its node, and any of it may be next.

import type { Model } from '../model.ts';
import { noticesOf } from './notices.ts';
import type { Move, Part } from './part.ts';
import { Space, type Visitor } from './space.ts';
import type { Usage } from './usage.ts';
import type { Input } from './workload.ts';

export class UntimedSpace extends Space {
  private readonly least: Int32Array;
  /** By swap and node: the node whose place it takes. */
  private readonly sources: readonly (readonly number[])[];
  /** Of the nodes that start at once, those that may be the last to. */
  private readonly lastToStart: readonly number[];

  constructor(model: Model, usage: Usage) {
    super(model, usage);
    this.least = this.newRow();
    this.sources = model.symmetry.swaps.map((swap) => swap.map((_, node) => swap.indexOf(node)));
    this.lastToStart = this.parts.unstarted(this.least, model.plan).slice(model.refinements.postponesStarts ? 0 : -1);
  }

  mayCost(timeouts: number, faults: number): boolean {
    return this.model.costs.all.some((cost) => cost.timeouts === timeouts && cost.faults === faults);
  }

  expand(row: Int32Array, timeouts: number, faults: number, visit: Visitor): void {
    const { parts, model, columns, lastToStart } = this;
    const isFree = timeouts + faults === 0;
    let starting: number[] | undefined;
    for (let i = 0; i < lastToStart.length; i++)
      if (parts.all[lastToStart[i]][row[lastToStart[i]]].local.id === 0) starting = this.starting(row);
    const { inputs } = model.workload.stages[row[columns.outside]];
    for (let node = 0; node < columns.nodes; node++) {
      if (starting?.includes(node) === false) continue;
      const part = parts.all[node][row[node]];
      if (!part.free) this.prepare(part);
      this.makeAll(row, isFree ? part.free! : part.costly!, undefined, timeouts, faults, visit);
      if (isFree && part.hasTimer)
        this.firstTimer = Math.min(this.firstTimer, model.costs.all[row[columns.cost]].faults);
      for (let i = 0; !starting && i < inputs[node].length; i++)
        this.makeAll(row, this.movesBy(part, inputs[node][i].trigger), inputs[node][i], timeouts, faults, visit);
    }
  }

  /** Gives a part its moves. */
  private prepare(part: Part): void {
    const moves = this.moves.of(part);
    part.free = moves.filter(({ cost }) => cost.id === 0);
    part.costly = moves.filter(({ cost }) => cost.id !== 0);
  }

  private makeAll(
    row: Int32Array,
    moves: readonly Move[],
    input: Input | undefined,
    timeouts: number,
    faults: number,
    visit: Visitor,
  ): void {
    const { judging, next } = this;
    for (let i = 0; i < moves.length; i++) {
      const move = moves[i];
      if (move.cost.timeouts !== timeouts || move.cost.faults !== faults || !this.make(row, move, input)) continue;
      visit(move, move.passes || move.hasOtherEffects || judging.seesMoves ? judging.follow(next, move) : 'made');
    }
  }

  /** Fills `next` with the nodes and the mail after a move. Returns whether the fault model allows it. */
  private make(row: Int32Array, move: Move, input: Input | undefined): boolean {
    const { parts, model, next } = this;
    const { width, outside } = this.columns;
    for (let i = 0; i < width; i++) next[i] = row[i];
    if (move.cost.id !== 0 && (next[width - 1] = model.costs.sum(row[width - 1], move.cost)) < 0) return false;
    if (move.next < 0) this.resolve(move);
    next[move.node] = move.next;
    if (input) next[outside] = model.workload.after(model.workload.stages[row[outside]], input);
    const { sent } = move;
    for (let i = 0; i < sent.length; i++) next[sent[i].to] = parts.plus(next[sent[i].to], sent[i]);
    if (move.hasOtherEffects) this.affectOthers(move);
    return true;
  }

  /** Sends the detector's notices, and marks the messages that may die with a node that has crashed. */
  private affectOthers(move: Move): void {
    const { parts, model, next } = this;
    const { plan, messageTable, seesLosses } = model;
    for (const mail of noticesOf(model, move, (node) => parts.all[node][next[node]].local))
      next[mail.to] = parts.plus(next[mail.to], mail);
    if (!move.outcome!.act.crash || !seesLosses || !plan.faults.crash!.loseInFlight) return;
    for (let other = 0; other < this.columns.nodes; other++) {
      const { local, inbox } = parts.all[other][next[other]];
      const marked = inbox.map((mail) =>
        mail.kind === 'message' && mail.from === move.node ? messageTable.orphan(mail) : mail,
      );
      next[other] = parts.of(local, marked).id;
    }
  }

  isEnd(row: Int32Array): boolean {
    for (let node = 0; node < this.columns.nodes; node++) if (!this.parts.all[node][row[node]].isQuiet) return false;
    return this.model.workload.stages[row[this.columns.outside]].isOver;
  }

  override representative(row: Int32Array): Int32Array {
    const { sources, least, parts, model } = this;
    if (sources.length === 1) return row;
    const { nodes, outside, observers, cost } = this.columns;
    for (let i = 0; i < row.length; i++) least[i] = row[i];
    for (let swap = 1; swap < sources.length; swap++) {
      const source = sources[swap];
      let isLess = false;
      for (let column = 0; column < cost; column++) {
        let value = row[column];
        if (column < nodes) {
          const part = parts.all[source[column]][row[source[column]]];
          value = (part.images ?? parts.imagesOf(part))[swap];
        } else if (column === outside) value = model.workload.imagesOf(model.workload.stages[value])[swap];
        else if (column === observers) value &&= model.symmetry.imagesOf(model.judge.observers.all[value])[swap].id;
        else value = model.judge.obligations.imageOf(value, swap);
        if (!isLess && value > least[column]) break;
        isLess ||= value < least[column];
        least[column] = value;
      }
    }
    return least;
  }
}
