// A property with `each` is judged for one node at a time. Each such pair of a property and a node is a "case", and so
// is a property without `each`. A case is judged again whenever something that it last read may have changed.

import { Read, type Reads } from './reads.ts';

/** Stands for the faults, in place of a node's index. */
export const FAULTS = -1;

const NONE: readonly number[] = [];

/** The bits of a case: what it read when it was last judged; the same, shifted, for the lists that it is in; and one more. */
const WAITS = Read.time | Read.shared;
const LISTED = 2;
const NEEDS_STEP = 16;

/** Which cases wait for what. A case is a number. */
export class Dependents {
  /** The cases that read the time when they were last judged. It may also hold some that no longer do. */
  private timed: number[] = [];
  private shared: number[] = [];
  private byNode: (Set<number> | undefined)[] | undefined = undefined;
  private readonly flags: number[] = [];
  /** How many cases read the time. */
  timedCount = 0;

  /** A case has held without reading anything when it was shown no step. It would again, so only its own steps count. */
  needsStep(key: number): void {
    this.flags[key] = (this.flags[key] ?? 0) | NEEDS_STEP;
  }

  /**
   * Takes note of what a case has just read. One without `each` is judged at every step anyway. Returns 1 if the case
   * has begun to wait for the time or something shared, and -1 if it has ceased to.
   */
  note(key: number, { flags: read, own, others }: Reads): number {
    const before = key < this.flags.length ? (this.flags[key] ?? 0) : 0;
    const flags = before & NEEDS_STEP ? 0 : read;
    if (own >= 0 && read & Read.faults) others.push(FAULTS);
    while (others.length > 0) {
      const other = others.pop()!;
      if (flags !== 0) ((this.byNode ??= [])[other - FAULTS] ??= new Set()).add(key);
    }
    const now = flags & (own < 0 ? Read.time : WAITS);
    if (now === (before & WAITS)) return 0;
    const unlisted = now & ~(before >> LISTED);
    if (unlisted & Read.time) this.timed.push(key);
    if (unlisted & Read.shared) this.shared.push(key);
    this.timedCount += (now & Read.time) - (before & Read.time);
    this.flags[key] = now | (before & ~WAITS) | (now << LISTED);
    return Number(now !== 0) - Number((before & WAITS) !== 0);
  }

  /** Whether a step of the node with some index may leave the case of another node out of date. */
  isAffectedBy(index: number): boolean {
    return this.shared.length > 0 || this.byNode?.[index - FAULTS] !== undefined;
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

  /** The cases that have read the node with some index, or `FAULTS`, since it last changed, other than its own. */
  readersOf(index: number): readonly number[] {
    const readers = this.byNode?.[index - FAULTS];
    return readers ? [...readers] : NONE;
  }

  /** The same, as it changes. */
  takeReaders(index: number): readonly number[] {
    const readers = this.readersOf(index);
    if (readers !== NONE) this.byNode![index - FAULTS] = undefined;
    return readers;
  }

  private stillReading(keys: number[], read: number): number[] {
    const { flags } = this;
    let kept = 0;
    for (let i = 0; i < keys.length; i++) {
      if (flags[keys[i]] & read) keys[kept++] = keys[i];
      else flags[keys[i]] &= ~(read << LISTED);
    }
    if (kept < keys.length) keys.length = kept;
    return keys;
  }
}
