import type { SimNode } from '../world/node.ts';
import type { Audit } from './audit.ts';

/** What can make a predicate's answer change. They add up. */
export const Read = {
  time: 1,
  /** Something that any step may change: an observer, the faults or the messages in flight. */
  shared: 2,
  otherNodes: 4,
  ownNode: 8,
} as const;

/** Notes what the predicate that is running reads of the world. */
export class Reads {
  /** A sum of `Read`s. */
  flags = 0;
  /** The index of the node that it is being judged for if it has `each`, or else -1; and the others that it has read. */
  own = -1;
  readonly others: SimNode[] = [];
  /** Whether it has asked for a child that is not there. */
  missedChild = false;
  audit: Audit | undefined = undefined;

  note(node: SimNode): void {
    const isOwn = this.own === node.index;
    this.flags |= isOwn ? Read.ownNode : Read.otherNodes;
    if (!isOwn) this.others.push(node);
  }
}
