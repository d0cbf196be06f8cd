import { InputError } from '../base/errors.ts';
import { hashData } from '../base/hash-data.ts';
import type { SimNode } from '../world/node.ts';

/** What can make a predicate's answer change, apart from the nodes that it reads. */
export const Read = {
  time: 1,
  /** Something that any step may change: an observer, the faults or the messages in flight. */
  shared: 2,
};

/** How many values of each piece of data an audit looks at. */
const AUDITED_VALUES = 3000;

/** Notes what the predicate that is running reads of the world. */
export class Reads {
  /** A sum of `Read`s. */
  flags = 0;
  /** The node that it is being judged for, if it has `each`; and the others that it has read. */
  own: SimNode | undefined = undefined;
  readonly others: SimNode[] = [];
  /** In an audit: the data that it has been given, with what that is called and a hash of how it was. */
  given: Map<object, { readonly name: string; readonly hash: number }> | undefined = undefined;

  /** How many values audits have gone through. */
  values = 0;

  node(node: SimNode): SimNode {
    if (this.own !== undefined && this.own !== node) this.others.push(node);
    return node;
  }

  /** In an audit, notes how some data is as it is handed over. */
  hand(data: unknown, name: string): void {
    if (typeof data === 'object' && data !== null && !this.given!.has(data))
      this.given!.set(data, { name, hash: hashData(data, AUDITED_VALUES, this) });
  }

  /** Throws an `InputError` if any of the data that `who` was given is no longer as it was. */
  requireUnchanged(who: string): void {
    for (const [data, { name, hash }] of this.given!) {
      if (hashData(data, AUDITED_VALUES, this) === hash) continue;
      throw new InputError(
        `${who} changed ${name}, which it may only read. sort, reverse, pop and splice change a list in place: ` +
          'use toSorted and its kin, or make a copy.',
      );
    }
    this.given!.clear();
  }
}
