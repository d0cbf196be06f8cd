import type { Blow } from './draft.ts';
import type { Item } from './pending.ts';
import type { Origin } from './zone.ts';

/** When a move is made, and what for. */
export interface Occasion {
  /** The variable of the wait that ends, or 0 for any moment before one does. Without `limits`, no time passes. */
  readonly variable: number;
  /** By variable: whether the move has to come before that ends, or just no later. */
  readonly limits?: readonly number[];
  /** What has come, and its place in the list of the state. */
  readonly item?: Item;
  readonly place?: number;
  /** A fault other than a crash that starts. */
  readonly starts?: 'pause' | 'partition' | 'jump';
  /** What has come has to wait for a paused node. */
  readonly isHeld?: boolean;
}

/** What an edge of the timed search has besides its move. */
export interface Timing extends Occasion {
  readonly blows: readonly Blow[];
  /** The items of the state that it leads to, and where each of its variables from 1 comes from. */
  readonly items: readonly Item[];
  readonly origins: readonly Origin[];
}
