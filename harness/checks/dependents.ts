// A property with `each` is judged for one node at a time. Each such pair of a property and a node is a "case", and so
// is a property without `each`. A case is judged again whenever something that it last read may have changed.

import type { SimNode } from '../world/node.ts';
import { Read, type Reads } from './reads.ts';

const NONE: readonly number[] = [];

/** Which cases wait for what. A case is a number. */
export class Dependents {
  /** The cases that read the time when they were last judged. It may also hold some that no longer do. */
  private timed: number[] = [];
  private shared: number[] = [];
  private byNode: Map<SimNode, Set<number>> | undefined = undefined;
  /** For each case: the `Read`s of its last judgement, and, shifted, the lists above that it is in. */
  private readonly flags: number[] = [];
  /** How many cases read the time. */
  timedCount = 0;

  /** Takes note of what a case has just read. One without `each` is judged at every step anyway. */
  note(key: number, reads: Reads): void {
    const { others } = reads;
    if (others.length > 0) {
      const byNode = (this.byNode ??= new Map<SimNode, Set<number>>());
      for (const node of others) byNode.set(node, (byNode.get(node) ?? new Set<number>()).add(key));
      others.length = 0;
    }
    const now = reads.own === undefined ? reads.flags & Read.time : reads.flags;
    const before = key < this.flags.length ? (this.flags[key] ?? 0) : 0;
    if (now === (before & 3)) return;
    const unlisted = now & ~(before >> 2);
    if (unlisted & Read.time) this.timed.push(key);
    if (unlisted & Read.shared) this.shared.push(key);
    this.timedCount += (now & Read.time) - (before & Read.time);
    this.flags[key] = now | (before & 12) | (now << 2);
  }

  readsTime(key: number): boolean {
    return (this.flags[key] & Read.time) !== 0;
  }

  timedCases(): readonly number[] {
    return (this.timed = this.stillReading(this.timed, Read.time));
  }

  sharedCases(): readonly number[] {
    return this.shared.length === 0 ? NONE : (this.shared = this.stillReading(this.shared, Read.shared));
  }

  /** The cases that have read a node since it last changed, other than its own. */
  takeReaders(node: SimNode): Iterable<number> | undefined {
    const readers = this.byNode?.get(node);
    if (readers) this.byNode!.delete(node);
    return readers;
  }

  private stillReading(keys: number[], read: number): number[] {
    const { flags } = this;
    let kept = 0;
    for (let i = 0; i < keys.length; i++) {
      if (flags[keys[i]] & read) keys[kept++] = keys[i];
      else flags[keys[i]] &= ~(read << 2);
    }
    if (kept < keys.length) keys.length = kept;
    return keys;
  }
}
