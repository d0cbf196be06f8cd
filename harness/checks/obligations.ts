import type { PropertyData } from '../model/properties.ts';
import type { FaultLog } from '../world/fault-log.ts';

/** What a progress or tolerance property still owes in one run, by case. */
export class Obligations {
  /** When each open obligation opened, oldest first. */
  private readonly open = new Map<number, number>();
  triggered = false;

  constructor(readonly property: PropertyData) {}

  get isOpen(): boolean {
    return this.open.size > 0;
  }

  owes(key: number): boolean {
    return this.open.size > 0 && this.open.has(key);
  }

  add(key: number, now: number): void {
    this.open.set(key, now);
  }

  meet(key: number): void {
    this.open.delete(key);
  }

  clear(): void {
    if (this.isOpen) this.open.clear();
  }

  /** The open obligations, oldest first. */
  entries(): Iterable<[key: number, since: number]> {
    return this.open;
  }

  /** When an obligation that opened at `since` runs out. */
  deadline(since: number, { active, lastEnd }: FaultLog): number {
    const { within } = this.property;
    return within === undefined || active > 0 ? Infinity : Math.max(since, lastEnd) + within;
  }
}
