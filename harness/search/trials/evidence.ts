// What the runs of a check have shown about why a transition was not taken. Each fact says that something happened in
// some run. So the facts of batches, threads and shards add up, and what none of them says has happened in no run.

import type { Layout } from './layout.ts';

/** How near a generated workload came to sending an event in a state, from the worst. */
export const CHANCES = ['max was used up', 'it was outside at', 'it could'] as const;
export type Chance = (typeof CHANCES)[number];

/** `chart` is the hash of a chart, and `path` one of its states. The root's path is empty. */
export type Fact =
  | { readonly is: 'came' | 'left'; readonly chart: number; readonly type: string; readonly path: string }
  | { readonly is: 'listed'; readonly chart: number; readonly type: string; readonly key: string }
  | { readonly is: Chance; readonly chart: number; readonly type: string; readonly path: string }
  | { readonly is: 'node' | 'child'; readonly chart: number; readonly name: string }
  /** A property that no run made true reads that chart, and asks for that state. */
  | { readonly is: 'asked'; readonly chart: number; readonly path: string }
  /** That fault is declared, for those actors or for all. */
  | { readonly is: 'reject' | 'stall'; readonly actors: readonly string[] | undefined; readonly by?: number }
  | { readonly is: 'has parameters' };

export interface Evidence {
  /** By the hash of the chart. */
  readonly layouts: Record<string, Layout>;
  /** Each is a `Fact`, as JSON. */
  readonly facts: readonly string[];
  /** By `errorKey`: the first error of that sort, in words. */
  readonly errors: Record<string, string>;
}

export const errorKey = (chart: number, type: string, isAfterFault: boolean): string =>
  JSON.stringify([chart, type, isAfterFault]);

/** `part` is the later. A thread makes its batches in order, so the first error is the same with any number of them. */
export function joinEvidence(total: Evidence | undefined, part: Evidence): Evidence {
  if (!total) return part;
  return {
    layouts: { ...part.layouts, ...total.layouts },
    facts: [...new Set([...total.facts, ...part.facts])].toSorted(),
    errors: { ...part.errors, ...total.errors },
  };
}

export function evidenceOf(facts: readonly Fact[]): Evidence {
  return { layouts: {}, facts: facts.map((fact) => JSON.stringify(fact)), errors: {} };
}
