import type { NodeEvent } from '../base/actor-ref.ts';
import type { Range } from '../base/range.ts';
import type { ChosenEvent, SavedEvent } from './schedule.ts';

/** A workload event that the scenario gives whole. */
export interface FixedEvent {
  readonly at: Range;
  readonly to: string;
  readonly event: NodeEvent;
}

/** An event as a node gets it, and as a schedule holds it. */
export interface DrawnEvent {
  readonly event: NodeEvent;
  readonly saved: SavedEvent;
}

/** The events of one type that a generated workload may send. */
export interface EventSource {
  readonly type: string;
  /** Whether it is always the same. */
  readonly isFixed: boolean;
  /** Undefined if a step of the draw names a simpler value that does not exist. */
  drawn(draw: readonly number[]): DrawnEvent | undefined;
  /** The event that a schedule holds, whatever has become of the arbitrary. */
  revived(saved: SavedEvent): DrawnEvent;
  /** All of them if there are few, and otherwise some. */
  few(): { readonly events: readonly DrawnEvent[]; readonly isAll: boolean };
}

/** An entry of the workload that has `events`. */
export interface Generated {
  readonly to: string;
  /** Its place among those of its node. */
  readonly entry: number;
  readonly at: Range;
  readonly max: number;
  /** By type. */
  readonly sources: ReadonlyMap<string, EventSource>;
}

export function belongsTo({ to, entry = 0 }: ChosenEvent, generated: Generated): boolean {
  return to === generated.to && entry === generated.entry;
}

/** Undefined if the scenario no longer has it. */
export function generatedOf(
  plan: { readonly generated: readonly Generated[] },
  chosen: ChosenEvent,
): Generated | undefined {
  return plan.generated.find((one) => belongsTo(chosen, one));
}

export function chosenAt(at: number, { to, entry }: Generated, saved: Partial<SavedEvent>): ChosenEvent {
  return { at, to, ...(entry > 0 && { entry }), ...saved };
}
