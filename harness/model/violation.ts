import { PROPERTY_KINDS, type PropertyKind } from './property-kinds.ts';
import type { World } from './world.ts';

/** How a run went wrong. `error` is a throw in a machine, and `loop` a run that makes no headway. */
export interface Violation {
  readonly kind: PropertyKind | 'error' | 'loop';
  readonly property: string;
  /** What happened, in a sentence. */
  readonly detail: string;
  readonly at: number;
  /** The node at fault, where there is one. */
  readonly node?: string;
  /** For a progress or tolerance property: when the obligation opened. */
  readonly since?: number;
  /** If it lies in a cycle that `prove` has found: the index of the first step of each round. */
  readonly cycle?: readonly number[];
  /** What was thrown, if anything. */
  readonly error?: unknown;
}

export function breaksInvariant({ kind }: Pick<Violation, 'kind'>): boolean {
  return kind !== 'error' && kind !== 'loop' && PROPERTY_KINDS[kind].isInvariant;
}

/** The properties that every scenario has. */
export const NO_THROW = 'no machine throws';
export const NO_OBSERVER_THROWS = 'no observer throws';
export const NO_LOOP = 'no endless loop';

/** For the message about a throw: a node without a context is a likely cause. */
export function unstartedHint({ nodes }: World): string {
  const node = Object.values(nodes).find(({ started }) => !started);
  return node ? ` (${node.id} has not started yet, so it has no context)` : '';
}
