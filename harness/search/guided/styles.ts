// What varies from one extension to the next, besides the faults themselves. The weights were tuned on the planted bugs.

import type { RandomSource } from '../../base/random-source.ts';
import { kindNamed } from '../../faults/kinds.ts';
import type { FaultKind } from '../../model/fault.ts';

export type Swarm = Readonly<Record<FaultKind, number>>;

/** A way of extending a run. */
export interface Style {
  /** Its weight for a run that is extended for one of its steps, and for any other. */
  readonly focused: number;
  readonly unfocused: number;
  /** The chance that it aims around that step. */
  readonly onFocus: number;
  /** The most changes that it makes. */
  readonly changes: number;
  /** How far back from its anchor it aims, compared with how far forward. */
  readonly back: number;
  /** The chance that it also draws new latencies. */
  readonly retime: number;
  /** Whether it starts with a race at the anchor. */
  readonly race?: boolean;
}

export const STYLES: readonly Style[] = [
  // Provoke a race at the anchor.
  { focused: 4.5, unfocused: 3, onFocus: 0.85, changes: 4, back: 0.5, retime: 0, race: true },
  // Keep all that led to the anchor, and attack what follows.
  { focused: 3, unfocused: 1, onFocus: 0.9, changes: 10, back: 0, retime: 0 },
  // Vary the circumstances a little.
  { focused: 2, unfocused: 1, onFocus: 0.85, changes: 5, back: 1, retime: 0.02 },
  // Change much, since many bugs need faults that show nothing one at a time.
  { focused: 1.5, unfocused: 6, onFocus: 0.4, changes: 24, back: 0.5, retime: 0.1 },
];

/** Switches some kinds of fault off and weights the rest at random. Some bugs need many faults of one kind and no other. */
export function drawSwarm(random: RandomSource, kinds: readonly FaultKind[]): Swarm {
  const swarm = {} as Record<FaultKind, number>;
  for (const kind of kinds)
    swarm[kind] = kindNamed(kind).weight * (random.chance(0.3) ? 1e-6 : random.fraction() + 0.1);
  return swarm;
}
