import { mix } from '../hash.ts';

const SLOTS = 1 << 16;
const MASK = SLOTS - 1;

/** The tiers of feature, most telling first. Each has its own slots, so that one cannot crowd out another. */
const Tier = { step: 0, repeats: 1, pair: 2, combination: 3, aim: 4 } as const;
const WORTH = [8, 2, 2, 1];

/**
 * What the search has learnt, as a table of fixed size: which features some run has shown, and how often each kind of
 * fault has been aimed at each kind of place. It changes only between generations, so threads can share it.
 */
export type Knowledge = Int32Array;

export function newKnowledge(): Knowledge {
  return new Int32Array(new SharedArrayBuffer(5 * SLOTS * Int32Array.BYTES_PER_ELEMENT));
}

/** How much a run is worth extending for showing a feature first. */
export function worthOf(slot: number): number {
  return WORTH[slot >> 16];
}

/** Finds the features of one run after another that neither the shared knowledge nor this batch has seen. */
export class Features {
  /** What this batch adds to the knowledge. */
  learnt = new Map<number, number>();
  private knowledge!: Knowledge;
  private fresh: number[] = [];
  private readonly counts = new Int32Array(SLOTS);
  private readonly counted: number[] = [];

  beginBatch(knowledge: Knowledge): void {
    this.knowledge = knowledge;
    this.learnt = new Map();
  }

  beginRun(): void {
    for (const slot of this.counted) this.counts[slot] = 0;
    this.counted.length = 0;
    this.fresh = [];
  }

  /** Returns the slots of the run's new features. */
  endRun(): number[] {
    for (const slot of this.counted) {
      this.note(Tier.step, slot);
      this.note(Tier.repeats, mix(slot, this.counts[slot] < 4 ? -this.counts[slot] : Math.clz32(this.counts[slot])));
    }
    const fresh = this.fresh.filter((slot) => !this.learnt.has(slot) && this.learnt.set(slot, 1));
    this.fresh = [];
    return fresh;
  }

  step(kind: number): void {
    if (this.counts[kind & MASK]++ === 0) this.counted.push(kind & MASK);
  }

  pair(kind: number, previous: number): void {
    this.note(Tier.pair, Math.imul(previous, 0x9e3779b1) + kind);
  }

  combination(hash: number): void {
    this.note(Tier.combination, hash);
  }

  timesAimed(aim: number): number {
    const slot = Tier.aim * SLOTS + (aim & MASK);
    return this.knowledge[slot] + (this.learnt.get(slot) ?? 0);
  }

  aimed(aim: number): void {
    const slot = Tier.aim * SLOTS + (aim & MASK);
    this.learnt.set(slot, (this.learnt.get(slot) ?? 0) + 1);
  }

  private note(tier: number, hash: number): void {
    const slot = tier * SLOTS + (hash & MASK);
    if (this.knowledge[slot] === 0) this.fresh.push(slot);
  }
}
