import type { Audit } from './audit.ts';

/** What can make a predicate's answer change. They add up. */
export const Read = {
  time: 1,
  /** Something that any step may change: an observer, or the messages in flight. */
  shared: 2,
  /** Another node, or the faults. */
  others: 4,
  ownNode: 8,
} as const;

/** Stands for the faults, in place of a node's index. */
export const FAULTS = -1;

/** Notes what the predicate that is running reads of the world. */
export class Reads {
  /** A sum of `Read`s. */
  flags = 0;
  /** The index of the node that it is being judged for if it has `each`, or else -1. */
  own = -1;
  /** The indexes of the other nodes that it has read, and `FAULTS`. */
  readonly others: number[] = [];
  /** Whether it has asked for a child that is not there. */
  missedChild = false;
  audit: Audit | undefined = undefined;

  note(index: number): void {
    if (this.own < 0) return;
    const isOwn = this.own === index;
    this.flags |= isOwn ? Read.ownNode : Read.others;
    if (!isOwn) this.others.push(index);
  }
}
