// A path of the untimed search often has a twin within the declared timing, in which some messages are delayed or dropped
// and bystanders go on with their heartbeats. A search for just that is far smaller than the whole.

import type { Local, Outcome } from '../nodes/local.ts';
import type { Act, Mail } from '../nodes/trigger.ts';
import type { Counted } from '../space/costs.ts';
import type { Edge } from '../space/space.ts';

const keyOf = ({ trigger, decisions, crash }: Act): string => `${trigger.key} ${decisions.join()} ${crash}`;

/** Keeps each node to the steps that it takes on a path. */
export class Guide {
  /** By node. */
  private readonly acts: string[][] = [];
  private readonly uses: string[] = [];
  /** How many of its acts a node may have behind it in each state. */
  private readonly places = new WeakMap<Local, Set<number>>();

  constructor(path: readonly Edge[]) {
    for (const { move } of path) {
      if (move.outcome) (this.acts[move.node] ??= []).push(keyOf(move.outcome.act));
      if (move.outcome && move.mail) this.uses.push(`${move.use} ${(move.mail.orphanOf ?? move.mail).key}`);
    }
  }

  /** Of the faults that may strike a message, those that could bring about what the path does with it. */
  faultsOn({ key }: Mail, kinds: readonly Counted[]): Counted[] {
    const isCopied = this.uses.includes(`copied ${key}`);
    const isLost = !isCopied && !this.uses.includes(`taken ${key}`) && kinds.includes('drop');
    return kinds.filter((kind) => (kind === 'duplicate' ? isCopied : (kind === 'drop') === isLost));
  }

  /** A step is `beside` the path if it leaves its node as it is, or if that node has done its part. */
  placeOf({ from, act, next }: Outcome): 'on' | 'beside' | 'off' {
    const acts = this.acts[from.node] ?? [];
    const key = keyOf(act);
    const before = [...(this.places.get(from) ?? [0])];
    const ahead = before.filter((place) => acts[place] === key).map((place) => place + 1);
    const after = [...ahead, ...before.filter((place) => place === acts.length)];
    if (after.length > 0) this.places.set(next, new Set([...(this.places.get(next) ?? []), ...after]));
    return ahead.length > 0 ? 'on' : after.length > 0 || next === from ? 'beside' : 'off';
  }
}
