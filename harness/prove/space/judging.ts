// Shows the rows of a search to the judge, and remembers its answers by just the columns that were read.

import { NO_OBSERVER_THROWS } from '../../model/violation.ts';
import type { Cases, Scene } from '../judge/asker.ts';
import type { Passage } from '../judge/judge.ts';
import { Memo } from '../judge/memo.ts';
import type { Observation } from '../judge/observers.ts';
import type { SeenStep } from '../judge/steps.ts';
import type { Model } from '../model.ts';
import type { Columns } from './columns.ts';
import type { Move } from './part.ts';
import type { Parts } from './parts.ts';

/** What came of a move. It `fails` if some code throws, or if it passes through a violation. */
export type Result = 'made' | 'fails';

export class Judging {
  /** Of the last move: the name of what it has violated, if it failed, and the obligations that it met in passing. */
  failure = '';
  met = 0;
  /** Whether even a plain step may change the observers or the obligations. */
  readonly seesMoves: boolean;
  private readonly memos = new Map<Cases, { memo: Memo; reads: number }>();
  private readonly passages: Passage[] = [];
  private readonly passageIds = new Map<string, number>();

  constructor(
    private readonly model: Model,
    private readonly columns: Columns,
    private readonly parts: Parts,
  ) {
    this.seesMoves = model.judge.hasObservers || columns.owed >= 0;
  }

  sceneOf(row: Int32Array, step: SeenStep | undefined): Scene {
    const { observers, owed } = this.columns;
    const nodes = this.parts.all.map((parts, node) => parts[row[node]].local);
    return { nodes, observation: this.model.judge.observers.all[row[observers]], step, owed: owed < 0 ? 0 : row[owed] };
  }

  /**
   * Gives `next`, which has the nodes after a move, its observers and its obligations. `faults` is given if one has started
   * or ended in the move.
   */
  follow(next: Int32Array, move: Move, failure = move.outcome?.failure?.property, faults?: 'active' | 'over'): Result {
    const { judge, plan } = this.model;
    const { owed } = this.columns;
    this.met = 0;
    failure ??= move.passes ? this.pass(next, move) : undefined;
    if (failure === undefined && this.seesMoves) {
      const isReady = move.outcome?.from.phase !== 'unstarted' || this.parts.unstarted(next, plan).length === 0;
      if (judge.hasObservers && (move.step || move.hasOtherEffects)) failure = this.observe(next, move, isReady);
      if (faults && owed >= 0) next[owed] = judge.obligations.afterFault(next[owed], faults);
      if (isReady && owed >= 0) failure ??= this.owe(next, move);
    }
    if (failure === undefined) return 'made';
    this.failure = failure;
    return 'fails';
  }

  /** The memo of some cases, with its key made of all that they read of a state. */
  private memoOf(cases: Cases, row: Int32Array, step: { readonly id: number } | undefined, owed = 0, met = 0): Memo {
    const { reads } = cases;
    let kept = this.memos.get(cases);
    if (!kept) this.memos.set(cases, (kept = { memo: new Memo(this.columns.nodes + 4), reads: 0 }));
    const { memo } = kept;
    if (kept.reads !== reads.length) memo.clear();
    kept.reads = reads.length;
    const { key } = memo;
    key[1] = row[this.columns.observers];
    key[2] = step ? step.id : 0;
    key[3] = owed;
    key[4] = met;
    for (let i = 0; i < reads.length; i++) key[5 + i] = this.parts.all[reads[i]][row[reads[i]]].local.id;
    return memo;
  }

  // These three return the name of what is violated, if anything.

  private pass(next: Int32Array, { outcome }: Move): string | undefined {
    const { judge, symmetry } = this.model;
    const { observers, owed } = this.columns;
    const memo = this.memoOf(judge.ofPassing, next, outcome!.passing[0].local, owed < 0 ? 0 : next[owed]);
    let id = memo.get();
    if (id < 0) {
      const outcomes = symmetry.imagesOf(outcome!);
      const images = judge.imagesOf(this.sceneOf(next, undefined)).map((scene, i) => judge.pass(scene, outcomes[i]));
      const violated = images.find((image) => typeof image === 'string');
      if (violated !== undefined && violated !== images[0]) symmetry.fail('a property tells them apart within a step');
      if (violated !== undefined) return violated;
      memo.set((id = this.idOfPassage(images as Passage[])));
    }
    const passage = this.passages[id];
    next[observers] = passage.observation.id;
    if (owed >= 0) next[owed] = passage.owed;
    this.met = passage.met;
    return undefined;
  }

  private observe(next: Int32Array, { step }: Move, isReady: boolean): string | undefined {
    const { judge } = this.model;
    const memo = isReady ? this.memoOf(judge.ofObservers, next, step) : undefined;
    let id = memo ? memo.get() : -1;
    if (id < 0) {
      const images = judge.imagesOf(this.sceneOf(next, step)).map((scene) => judge.observe(scene, isReady));
      if (!images[0]) return NO_OBSERVER_THROWS;
      id = this.idOf(images);
      memo?.set(id);
    }
    next[this.columns.observers] = id;
    return undefined;
  }

  private owe(next: Int32Array, move: Move): string | undefined {
    const { judge } = this.model;
    const { obligations } = judge;
    const step = obligations.readsStep ? move.step : undefined;
    const memo = this.memoOf(obligations, next, step, next[this.columns.owed], this.met);
    let owed = memo.get();
    if (owed < 0) {
      const images = judge
        .imagesOf(this.sceneOf(next, step))
        .map((scene, swap) => obligations.after(scene, obligations.imageOf(this.met, swap)));
      if (typeof images[0] === 'string') return images[0];
      memo.set((owed = obligations.firstOf(images)));
    }
    next[this.columns.owed] = owed;
    return undefined;
  }

  /** The number of the first of an observation's images. */
  private idOf(images: readonly (Observation | undefined)[]): number {
    const { symmetry } = this.model;
    if (symmetry.isOn && !(images.every((image) => image !== undefined) && symmetry.relate(images[0], images)))
      symmetry.fail('an observer tells them apart');
    return images[0]!.id;
  }

  private idOfPassage(images: readonly Passage[]): number {
    const { obligations } = this.model.judge;
    const key = [
      this.idOf(images.map(({ observation }) => observation)),
      obligations.firstOf(images.map(({ owed }) => owed)),
      obligations.firstOf(images.map(({ met }) => met)),
    ].join();
    if (!this.passageIds.has(key)) this.passageIds.set(key, this.passages.push(images[0]) - 1);
    return this.passageIds.get(key)!;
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
}
