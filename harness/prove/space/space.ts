// A state of the system is a row of integers: the part of each node, the stage of the workload, the state of the
// observers, and what it has cost to get there. This file makes one state from another.

import { NO_OBSERVER_THROWS } from '../../model/violation.ts';
import type { Cases, Scene } from '../judge/judge.ts';
import { Memo } from '../judge/memo.ts';
import type { Observation } from '../judge/observers.ts';
import type { SeenStep } from '../judge/steps.ts';
import type { Model } from '../model.ts';
import { Moves } from './moves.ts';
import type { Move, Part } from './part.ts';
import { Parts } from './parts.ts';
import type { Usage } from './usage.ts';
import type { Input } from './workload.ts';

/** What came of a move. It `fails` if a node or an observer throws, or if it passes through a violation. */
export type Result = 'made' | 'not allowed' | 'fails';

export class Space {
  /** The number of nodes, and the columns that follow theirs. */
  readonly nodes: number;
  readonly stageColumn: number;
  readonly observersColumn: number;
  readonly costColumn: number;
  readonly width: number;
  readonly parts: Parts;
  /** The name of what the last move that failed has violated. */
  failure = '';
  private readonly moves: Moves;
  private readonly memos = new Map<Cases, { memo: Memo; reads: number }>();
  private readonly least: Int32Array;
  /** By swap and node: the node whose place it takes. */
  private readonly sources: readonly (readonly number[])[];

  constructor(
    readonly model: Model,
    private readonly usage: Usage,
  ) {
    const nodes = (this.nodes = model.plan.nodes.length);
    [this.stageColumn, this.observersColumn, this.costColumn, this.width] = [nodes, nodes + 1, nodes + 2, nodes + 3];
    this.parts = new Parts(nodes, model.ignored, model.symmetry);
    this.moves = new Moves(model);
    this.least = this.newRow();
    this.sources = model.symmetry.swaps.map((swap) => swap.map((_, node) => swap.indexOf(node)));
    for (const [unstarted] of model.locals.all) this.parts.of(unstarted, []);
  }

  /** The state before any node has started. */
  newRow(): Int32Array {
    return new Int32Array(this.width);
  }

  /** Of the nodes that start at once: the first that has yet to, or -1. Nothing else happens until then. */
  unstarted(row: Int32Array, from = 0): number {
    return this.model.plan.nodes.findIndex(
      ({ spec, index }) =>
        index >= from && !spec.startAt && this.parts.all[index][row[index]].local.phase === 'unstarted',
    );
  }

  /** Gives a part its moves. */
  prepare(part: Part): void {
    const moves = this.moves.of(part);
    part.free = moves.filter(({ cost }) => cost.id === 0);
    part.costly = moves.filter(({ cost }) => cost.id !== 0);
  }

  movesBy(part: Part, { trigger }: Input): readonly Move[] {
    let moves = part.byTrigger?.get(trigger);
    if (!moves) (part.byTrigger ??= new Map()).set(trigger, (moves = this.moves.by(part, trigger)));
    return moves;
  }

  /** Every move that may follow a state, with what sets it off from outside. */
  *movesFrom(row: Int32Array): Generator<[Move, Input | undefined]> {
    const unstarted = this.unstarted(row);
    // If the second may go first, again and again, then any node can be the last.
    const second = this.model.refinements.postponesStarts ? this.unstarted(row, unstarted + 1) : -1;
    for (let node = 0; node < this.nodes; node++) {
      if (unstarted >= 0 && node !== unstarted && node !== second) continue;
      const part = this.parts.all[node][row[node]];
      if (!part.free) this.prepare(part);
      for (const move of [...part.free!, ...part.costly!]) yield [move, undefined];
      for (const input of unstarted >= 0 ? [] : this.model.workload.stages[row[this.stageColumn]].inputs[node])
        for (const move of this.movesBy(part, input)) yield [move, input];
    }
  }

  /** Fills `next` with the state that a move leads to. */
  make(row: Int32Array, move: Move, input: Input | undefined, next: Int32Array): Result {
    const { parts, model, width } = this;
    for (let i = 0; i < width; i++) next[i] = row[i];
    if (move.cost.id !== 0 && (next[width - 1] = model.costs.sum(row[width - 1], move.cost)) < 0) return 'not allowed';
    if (move.hasOtherEffects && !this.allows(row, move)) return 'not allowed';
    if (move.next < 0) this.resolve(move);
    next[move.node] = move.next;
    if (input) next[this.stageColumn] = model.workload.after(model.workload.stages[row[this.stageColumn]], input);
    if (move.hasOtherEffects) {
      if (move.outcome!.failure) return this.fail(move.outcome!.failure.property);
      this.tellOthers(next, move);
    }
    const { sent } = move;
    for (let i = 0; i < sent.length; i++) next[sent[i].to] = parts.plus(next[sent[i].to], sent[i]);
    if (move.hasOtherEffects) this.orphan(next, move);
    if (move.passes && this.pass(next, move) === 'fails') return 'fails';
    return model.judge.hasObservers && (move.step || move.hasOtherEffects) ? this.observe(next, move) : 'made';
  }

  private fail(property: string): Result {
    this.failure = property;
    return 'fails';
  }

  private resolve(move: Move): void {
    const { outcome, part } = move;
    const { judge, symmetry } = this.model;
    if (outcome && judge.seesSteps) move.step = judge.stepOf(outcome, move.sent.length);
    for (const image of outcome ? symmetry.imagesOf(outcome) : []) this.usage.note(image);
    move.next = this.parts.of(outcome?.next ?? part.local, move.inbox).id;
  }

  /** Whether `faults.crash.when` lets a move be made. */
  private allows(row: Int32Array, { outcome, node }: Move): boolean {
    const { plan, judge, locals, symmetry } = this.model;
    const { act, from } = outcome!;
    if (!act.crash || !plan.faults.crash!.when) return true;
    // It is asked before the crash, and after the step that the crash ends.
    const whole =
      act.trigger.kind === 'crash'
        ? undefined
        : locals.outcomes(from, act.trigger).find((other) => other.act.decisions.join() === act.decisions.join());
    const scene = this.sceneOf(row, whole && judge.stepOf(whole));
    const nodes = scene.nodes.with(node, whole?.next ?? from);
    if (nodes.some((local) => local.phase === 'unstarted' && !plan.nodes[local.node].spec.startAt)) return true;
    const answers = judge.imagesOf({ ...scene, nodes }).map((image, swap) => {
      const victim = plan.nodes[symmetry.swaps[swap][node]].id;
      return judge.allows(
        { kind: 'crash', node: victim, at: 0, ...(act.crash === 'restart' && { downFor: 0 }) },
        image,
      );
    });
    if (answers.some((answer) => answer !== answers[0])) symmetry.fail('faults.crash.when tells them apart');
    return answers[0];
  }

  /** Sends the notices of the detector that a move calls for. */
  private tellOthers(next: Int32Array, { node, outcome }: Move): void {
    const { parts, model } = this;
    if (!model.plan.system.detector) return;
    const { from, next: local, watched } = outcome!;
    const localOf = (other: number): Part['local'] => parts.all[other][next[other]].local;
    const tell = (watcher: number, about: number, type: 'SUSPECT' | 'TRUST'): void => {
      next[watcher] = parts.plus(
        next[watcher],
        model.messageTable.notice(watcher, about, type, localOf(about).incarnation),
      );
    };
    for (let other = 0; other < this.nodes; other++) {
      const { phase, watched: watching } = localOf(other);
      if (local.phase === 'up' && watched.includes(other) && (phase === 'down' || phase === 'gone'))
        tell(node, other, 'SUSPECT');
      if (other === node || !watching.includes(node)) continue;
      if (from.phase === 'down') tell(other, node, 'TRUST');
      if (local.phase !== 'up') tell(other, node, 'SUSPECT');
    }
  }

  /** Marks the messages that may die with a node that has crashed. */
  private orphan(next: Int32Array, { node, outcome }: Move): void {
    const { plan, messageTable, seesLosses } = this.model;
    if (!outcome!.act.crash || !seesLosses || !plan.faults.crash!.loseInFlight) return;
    for (let other = 0; other < this.nodes; other++) {
      const { local, inbox } = this.parts.all[other][next[other]];
      const marked = inbox.map((mail) =>
        mail.kind === 'message' && mail.from === node ? messageTable.orphan(mail) : mail,
      );
      next[other] = this.parts.of(local, marked).id;
    }
  }

  sceneOf(row: Int32Array, step: SeenStep | undefined): Scene {
    const nodes = this.parts.all.map((parts, node) => parts[row[node]].local);
    const observation = this.model.judge.observers.all[row[this.observersColumn]];
    return { nodes, observation, step, inFlight: this.inFlight(row) };
  }

  private inFlight(row: Int32Array): number {
    if (!this.model.refinements.readsInFlight) return 0;
    return this.parts.all.reduce((sum, parts, node) => sum + parts[row[node]].inbox.length, 0);
  }

  /** The memo of some cases, with its key made of all that they read of a state. */
  private memoOf(cases: Cases, row: Int32Array, step: { readonly id: number } | undefined): Memo {
    const { reads } = cases;
    let kept = this.memos.get(cases);
    if (!kept) this.memos.set(cases, (kept = { memo: new Memo(this.width), reads: 0 }));
    const { memo } = kept;
    if (kept.reads !== reads.length) memo.clear();
    kept.reads = reads.length;
    const { key } = memo;
    key[1] = row[this.observersColumn];
    key[2] = step ? step.id : 0;
    key[3] = this.inFlight(row);
    for (let i = 0; i < reads.length; i++) key[4 + i] = this.parts.all[reads[i]][row[reads[i]]].local.id;
    return memo;
  }

  private pass(next: Int32Array, { outcome, sent }: Move): Result {
    const { judge, symmetry } = this.model;
    const memo = this.memoOf(judge.ofPassing, next, outcome!.passing[0].local);
    let id = memo.get();
    if (id < 0) {
      const after = this.sceneOf(next, undefined);
      const outcomes = symmetry.imagesOf(outcome!);
      const images = judge
        .imagesOf({ ...after, inFlight: after.inFlight - sent.length })
        .map((scene, swap) => judge.pass(scene, outcomes[swap]));
      const violated = images.find((image) => typeof image === 'string');
      if (violated !== undefined && violated !== images[0]) symmetry.fail('a property tells them apart within a step');
      if (violated !== undefined) return this.fail(violated);
      memo.set((id = this.idOf(images as Observation[])));
    }
    next[this.observersColumn] = id;
    return 'made';
  }

  /** The number of the first of an observation's images. */
  private idOf(images: readonly (Observation | undefined)[]): number {
    const { symmetry } = this.model;
    if (symmetry.isOn && !(images.every((image) => image !== undefined) && symmetry.relate(images[0], images)))
      symmetry.fail('an observer tells them apart');
    return images[0]!.id;
  }

  private observe(next: Int32Array, { step, outcome }: Move): Result {
    const { judge } = this.model;
    const isReady = outcome!.from.phase !== 'unstarted' || this.unstarted(next) < 0;
    const memo = isReady ? this.memoOf(judge.ofObservers, next, step) : undefined;
    let id = memo ? memo.get() : -1;
    if (id < 0) {
      const images = judge.imagesOf(this.sceneOf(next, step)).map((scene) => judge.observe(scene, isReady));
      if (!images[0]) return this.fail(NO_OBSERVER_THROWS);
      id = this.idOf(images);
      memo?.set(id);
    }
    next[this.observersColumn] = id;
    return 'made';
  }

  /** Whether some cases hold in a state, and in all its images. */
  holds(cases: Cases, row: Int32Array, step: SeenStep | undefined): boolean {
    const { judge } = this.model;
    const memo = this.memoOf(cases, row, step);
    if (memo.get() >= 0) return true;
    if (judge.imagesOf(this.sceneOf(row, step)).some((scene) => judge.violated(cases, scene) !== undefined))
      return false;
    memo.set(0);
    return true;
  }

  testIdleSteps(row: Int32Array): void {
    const { judge } = this.model;
    const memo = this.memoOf(judge.ofObservers, row, judge.idleSteps[0]);
    if (memo.get() >= 0) return;
    judge.testIdleSteps(this.sceneOf(row, undefined));
    memo.set(0);
  }

  /** Whether nothing more can happen, unless it is a fault. */
  isEnd(row: Int32Array): boolean {
    for (let node = 0; node < this.nodes; node++) if (!this.parts.all[node][row[node]].isQuiet) return false;
    return this.model.workload.stages[row[this.stageColumn]].isOver;
  }

  /** Of a state and its images, the one that stands for them all. The row that it returns is soon used again. */
  representative(row: Int32Array): Int32Array {
    const { sources, least, nodes, parts, model } = this;
    if (sources.length === 1) return row;
    for (let i = 0; i < row.length; i++) least[i] = row[i];
    for (let swap = 1; swap < sources.length; swap++) {
      const source = sources[swap];
      let isLess = false;
      for (let column = 0; column < nodes + 2; column++) {
        let value: number;
        if (column < nodes) {
          const part = parts.all[source[column]][row[source[column]]];
          value = (part.images ?? parts.imagesOf(part))[swap];
        } else if (column === nodes) value = model.workload.imagesOf(model.workload.stages[row[column]])[swap];
        else value = row[column] && model.symmetry.imagesOf(model.judge.observers.all[row[column]])[swap].id;
        if (!isLess && value > least[column]) break;
        isLess ||= value < least[column];
        least[column] = value;
      }
    }
    return least;
  }
}
