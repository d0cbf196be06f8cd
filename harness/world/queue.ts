export interface Queued {
  at: number;
  /** These break ties: of two entries due at once, the lower rank comes first, and then the one queued first. */
  rank: number;
  order: number;
  /** Its place in the heap, or -1. */
  slot: number;
}

function before(a: Queued, b: Queued): boolean {
  return a.at < b.at || (a.at === b.at && (a.rank === b.rank ? a.order < b.order : a.rank < b.rank));
}

/** A binary heap by due time, from which any entry can be removed, because most timers are cancelled. */
export class Queue<T extends Queued> {
  readonly entries: T[] = [];
  private count = 0;
  private countAhead = 0;

  push(entry: T, at: number, rank = 0): void {
    entry.rank = rank;
    entry.at = at;
    this.insert(entry, this.count++);
  }

  /** Queues entries in the order given, ahead of all others that are due `at`. */
  pushAhead(entries: readonly T[], at: number): void {
    for (const entry of entries.toReversed()) {
      entry.at = at;
      entry.rank = 0;
      this.insert(entry, --this.countAhead);
    }
  }

  /** The entries that are due at a time, before which none is. */
  dueAt(time: number, slot = 0): T[] {
    const entry = this.entries[slot];
    return entry?.at === time ? [entry, ...this.dueAt(time, 2 * slot + 1), ...this.dueAt(time, 2 * slot + 2)] : [];
  }

  private insert(entry: T, order: number): void {
    entry.order = order;
    this.entries.push(entry);
    this.siftUp(entry, this.entries.length - 1);
  }

  remove(entry: T): void {
    const { slot } = entry;
    if (slot < 0) return;
    entry.slot = -1;
    const last = this.entries.pop()!;
    if (last === entry) return;
    if (slot > 0 && before(last, this.entries[(slot - 1) >> 1])) this.siftUp(last, slot);
    else this.siftDown(last, slot);
  }

  private siftUp(entry: T, from: number): void {
    const { entries } = this;
    let slot = from;
    while (slot > 0) {
      const parentSlot = (slot - 1) >> 1;
      const parent = entries[parentSlot];
      if (!before(entry, parent)) break;
      entries[(parent.slot = slot)] = parent;
      slot = parentSlot;
    }
    entries[(entry.slot = slot)] = entry;
  }

  private siftDown(entry: T, from: number): void {
    const { entries } = this;
    let slot = from;
    for (let childSlot = 2 * slot + 1; childSlot < entries.length; childSlot = 2 * slot + 1) {
      if (childSlot + 1 < entries.length && before(entries[childSlot + 1], entries[childSlot])) childSlot++;
      const child = entries[childSlot];
      if (!before(child, entry)) break;
      entries[(child.slot = slot)] = child;
      slot = childSlot;
    }
    entries[(entry.slot = slot)] = entry;
  }
}
