import { type PropertyData, truthOf } from '../model/properties.ts';
import type { World } from '../model/world.ts';
import type { FaultLog } from '../world/fault-log.ts';

const WHOLE_WORLD = undefined as unknown as string;

/** What a progress or tolerance property still owes in one run: for the whole world, or for each of its nodes. */
export class Obligations {
  /** When each open obligation opened, oldest first. */
  private readonly open = new Map<string, number>();
  /** For a property without `each`, which is spared the map. */
  private since: number | undefined = undefined;
  /** No later than the oldest open obligation. */
  private oldest = Infinity;
  triggered = false;

  constructor(readonly property: PropertyData) {}

  get isOpen(): boolean {
    return this.since !== undefined || this.open.size > 0;
  }

  /** Closes the obligation if its goal is met, or opens one if progress is triggered. Returns whether it opened one. */
  update(world: World, id: string, mayOpen: boolean): boolean {
    const { kind, when, goal } = this.property;
    if (id === WHOLE_WORLD ? this.since !== undefined : this.open.has(id)) {
      if (!truthOf(goal(world, id), this.property)) return false;
      if (id === WHOLE_WORLD) this.since = undefined;
      else this.open.delete(id);
      return false;
    }
    return kind === 'progress' && mayOpen && (when === undefined || when(world, id)) && this.trigger(world, id);
  }

  private trigger(world: World, id: string): boolean {
    this.triggered = true;
    if (truthOf(this.property.goal(world, id), this.property)) return false;
    if (id === WHOLE_WORLD) this.since = world.now;
    else this.open.set(id, world.now);
    this.oldest = Math.min(this.oldest, world.now);
    return true;
  }

  /** For tolerance: a fault has started or ended, which voids what was owed. If all is `calm`, recovery is owed anew. */
  restart(world: World, calm: boolean): void {
    this.since = undefined;
    this.open.clear();
    this.oldest = Infinity;
    if (calm) for (const id of this.property.each ?? [WHOLE_WORLD]) this.trigger(world, id);
  }

  /** The oldest open obligation. */
  first(): { id: string; since: number } | undefined {
    const [id, since] = this.open.entries().next().value ?? [WHOLE_WORLD, this.since];
    this.oldest = since ?? Infinity;
    return since === undefined ? undefined : { id, since };
  }

  /** No later than the time at which the oldest open obligation runs out, and exactly that just after `first`. */
  deadline({ active, lastEnd }: FaultLog): number {
    const { within } = this.property;
    return within === undefined || active > 0 ? Infinity : Math.max(this.oldest, lastEnd) + within;
  }
}
