import type { RandomSource } from '../../base/random-source.ts';
import { type Knowledge, newKnowledge, RUNS, Tier, tierOf } from '../trials/features.ts';
import type { Candidate } from '../trials/trials.ts';
import type { Batch, BatchResult, Kept } from './batch.ts';
import type { Weights } from './weights.ts';

const MAX_PER_TIER = 500;
/** New runs find what needs one or two faults, so a kept schedule counts for more the more it has, up to this factor. */
const DEEP = 4;
const FAVOUR = 20;

interface Entry extends Kept {
  readonly candidate: Candidate;
  weight: number;
}

/** The schedules that are kept for the features of one tier. */
interface Pool {
  readonly share: number;
  readonly bySlot: Map<number, Entry>;
  entries: Entry[];
  weight: number;
}

/** For each of the rarest features, the smallest schedule that shows it; and all that the search has learnt. */
export class Corpus {
  readonly knowledge: Knowledge = newKnowledge();
  private readonly pools: Pool[];

  /** Schedules for the features among the `favourites` get more attention. */
  constructor(
    weights: Weights,
    private readonly favourites: ReadonlySet<number> = new Set(),
  ) {
    const tiers = Object.keys(Tier) as (keyof typeof Tier)[];
    this.pools = tiers.map((tier) => ({ share: weights[tier], bySlot: new Map(), entries: [], weight: 0 }));
  }

  /** Takes in a generation's results, which must come in the order of their batches. */
  absorb(results: readonly BatchResult[]): void {
    const { hits, sizes } = this.knowledge;
    for (const { finds, learnt } of results) {
      for (let i = 0; i < learnt.length; i += 2) hits[learnt[i]] += learnt[i + 1];
      for (const { candidate, features } of finds) {
        for (const kept of features) {
          if (kept.size >= sizes[kept.slot]) continue;
          sizes[kept.slot] = kept.size;
          this.pools[tierOf(kept.slot)].bySlot.set(kept.slot, { ...kept, candidate, weight: 0 });
        }
      }
    }
    for (const pool of this.pools) this.weigh(pool);
  }

  /** Extending a schedule makes its feature less rare, so attention moves on by itself. */
  private weigh(pool: Pool): void {
    const { hits } = this.knowledge;
    let fewest = hits[RUNS];
    pool.entries = [...pool.bySlot.values()];
    for (const entry of pool.entries) {
      entry.weight = Math.min(1 + entry.faults, DEEP) / (hits[entry.slot] + 4);
      if (this.favourites.has(entry.slot)) entry.weight *= FAVOUR;
      fewest = Math.min(fewest, hits[entry.slot]);
    }
    pool.weight = pool.share * (1 - fewest / hits[RUNS]) ** 4;
    if (pool.entries.length <= MAX_PER_TIER) return;
    pool.entries.sort((a, b) => b.weight - a.weight);
    for (const { slot } of pool.entries.splice(MAX_PER_TIER)) pool.bySlot.delete(slot);
  }

  /** A schedule to extend, and the feature that it was kept for. */
  pick(random: RandomSource): Pick<Batch, 'start' | 'slot'> | undefined {
    const pool = random.weighted(this.pools, ({ weight }) => weight);
    const entry = pool && random.weighted(pool.entries, ({ weight }) => weight);
    if (!entry) return undefined;
    const { candidate, faults, slot } = entry;
    const schedule = { ...candidate.schedule, faults: candidate.schedule.faults.slice(0, faults) };
    return { start: { ...candidate, schedule }, slot };
  }
}
