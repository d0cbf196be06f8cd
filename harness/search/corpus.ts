import type { BatchResult } from './batch.ts';
import type { Dice } from './dice.ts';
import { type Knowledge, newKnowledge, worthOf } from './features.ts';
import type { Candidate } from './trials.ts';

const MAX_ENTRIES = 256;

interface Entry {
  readonly candidate: Candidate;
  readonly worth: number;
  picks: number;
}

function promise({ candidate, worth, picks }: Entry): number {
  return worth / (1 + picks) / (1 + candidate.schedule.faults.length);
}

/** The schedules that first showed something new, bounded in number, and all that the search has learnt. */
export class Corpus {
  readonly knowledge: Knowledge = newKnowledge();
  private entries: Entry[] = [];

  /** Takes in a generation's results, which must come in the order of their batches. */
  absorb(results: readonly BatchResult[]): void {
    const { knowledge } = this;
    for (const { finds, learnt } of results) {
      for (const { candidate, features } of finds) {
        const worth = features.reduce(
          (most, slot) => (knowledge[slot] === 0 ? Math.max(most, worthOf(slot)) : most),
          0,
        );
        if (worth > 0) this.entries.push({ candidate, worth, picks: 0 });
      }
      for (const [slot, count] of learnt) knowledge[slot] += count;
    }
    this.entries = this.entries.toSorted((a, b) => promise(b) - promise(a)).slice(0, MAX_ENTRIES);
  }

  pick(dice: Dice): Candidate | undefined {
    const entry = dice.weighted(this.entries, (candidate) => promise(candidate) ** 2);
    if (entry) entry.picks++;
    return entry?.candidate;
  }
}
