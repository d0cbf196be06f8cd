const BITS = 16;
const SLOTS = 1 << BITS;
const MASK = SLOTS - 1;

/** The tiers of feature. Each has its own slots, so that one cannot crowd out another. */
export const Tier = {
  /** A kind of step or, with a generated workload, a transition. */
  step: 0,
  /** A milestone of the scenario, with those that came before it. */
  milestone: 1,
  /** With a generated workload: a transition that has been taken so many times in one run. */
  repeat: 2,
} as const;

/** The slot that counts runs. */
export const RUNS = Object.keys(Tier).length * SLOTS;

/**
 * What the search has learnt, in tables of fixed size. It changes only between generations, so threads can share it.
 */
export interface Knowledge {
  /** For each feature, how many runs have shown it; and after them, how many runs there have been. */
  readonly hits: Int32Array;
  /** For each feature that has been shown, the size of the smallest schedule that did. */
  readonly sizes: Int32Array;
}

export function newKnowledge(): Knowledge {
  const table = (): Int32Array => new Int32Array(new SharedArrayBuffer((RUNS + 1) * Int32Array.BYTES_PER_ELEMENT));
  return { hits: table(), sizes: table().fill(2 ** 30) };
}

export function tierOf(slot: number): number {
  return slot >> BITS;
}

export function slotOf(tier: number, hash: number): number {
  return (tier << BITS) | (hash & MASK);
}

/** A feature of a run, and the step at which it first showed. */
interface Shown {
  readonly slot: number;
  readonly step: number;
  readonly size: number;
}

/** Counts the features of a batch's runs, on top of the shared knowledge. */
export class Features {
  private knowledge!: Knowledge;
  private readonly inRun = new Int32Array(RUNS);
  private readonly runSlots: number[] = [];
  private readonly runSteps: number[] = [];
  private readonly inBatch = new Int32Array(RUNS + 1);
  private readonly batchSlots: number[] = [];

  beginBatch(knowledge: Knowledge): void {
    this.knowledge = knowledge;
    for (const slot of this.batchSlots) this.inBatch[slot] = 0;
    this.batchSlots.length = 0;
  }

  beginRun(): void {
    for (const slot of this.runSlots) this.inRun[slot] = 0;
    this.runSlots.length = this.runSteps.length = 0;
  }

  /** Returns whether the feature shows for the first time in this run, and few runs before have shown it. */
  note(tier: number, hash: number, step: number): boolean {
    const slot = slotOf(tier, hash);
    if (this.inRun[slot]++ > 0) return false;
    this.runSlots.push(slot);
    this.runSteps.push(step);
    return this.hits(slot) < 2;
  }

  /** The features of the latest run. */
  get slotsOfRun(): readonly number[] {
    return this.runSlots;
  }

  /** Whether the latest run showed a feature. */
  shows(slot: number): boolean {
    return this.inRun[slot] > 0;
  }

  /**
   * Counts the run, and returns the features for which it is worth keeping. `sizeAt` gives the size of the part of
   * its schedule that has had an effect by a step.
   */
  endRun(sizeAt: (step: number) => number): Shown[] {
    const { runSlots, runSteps, knowledge } = this;
    this.count(RUNS);
    const shown: Shown[] = [];
    for (let i = 0; i < runSlots.length; i++) {
      const slot = runSlots[i];
      this.count(slot);
      const size = sizeAt(runSteps[i]);
      if (size < knowledge.sizes[slot]) shown.push({ slot, size, step: runSteps[i] });
    }
    return shown;
  }

  /** What the batch adds to `hits`, as pairs of a slot and a count. */
  learnt(): Int32Array {
    const learnt = new Int32Array(2 * this.batchSlots.length);
    this.batchSlots.forEach((slot, i) => {
      learnt[2 * i] = slot;
      learnt[2 * i + 1] = this.inBatch[slot];
    });
    return learnt;
  }

  hits(slot: number): number {
    return this.knowledge.hits[slot] + this.inBatch[slot];
  }

  /** One in how many runs shows a feature. */
  rarity(slot: number): number {
    return (this.hits(RUNS) + 1) / (this.hits(slot) + 1);
  }

  count(slot: number): void {
    if (this.inBatch[slot]++ === 0) this.batchSlots.push(slot);
  }
}
