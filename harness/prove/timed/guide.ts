import type { Act } from '../nodes/trigger.ts';
import type { Local, Outcome } from '../nodes/local.ts';
import type { Edge } from '../space/space.ts';

const keyOf = ({ trigger, decisions, crash }: Act): string => `${trigger.key} ${decisions.join()} ${crash}`;

/** Keeps each node to the steps that it takes on a path of the untimed search, so that only their timing is searched. */
export class Guide {
  /** By node. */
  private readonly acts: string[][] = [];
  /** How many of its acts a node has behind it in each state. */
  private readonly places = new WeakMap<Local, Set<number>>();

  constructor(path: readonly Edge[]) {
    for (const { move } of path) if (move.outcome) (this.acts[move.node] ??= []).push(keyOf(move.outcome.act));
  }

  allows({ from, act, next }: Outcome): boolean {
    const acts = this.acts[from.node] ?? [];
    const key = keyOf(act);
    const places = [...(this.places.get(from) ?? [0])].flatMap((place) =>
      place === acts.length ? place : acts[place] === key ? place + 1 : [],
    );
    if (places.length > 0) this.places.set(next, new Set([...(this.places.get(next) ?? []), ...places]));
    return places.length > 0 || next === from;
  }
}
