import { traced } from '../base/plain.ts';
import { hasFields, hasParts } from '../base/stand-ins.ts';
import type { Observer } from '../model/observer.ts';
import type { World } from '../model/world.ts';
import { CONTEXT } from './effects.ts';

/** A state that grows with the run would make recording quadratic. So only this many values of each are copied. */
const MAX_VALUES = 1_000_000;

/** How one key of an observer's state changed. */
export interface Writes {
  /** The indexes of the steps that changed it. */
  readonly steps: number[];
  /** How many of those made it larger. */
  growths: number;
}

interface Followed {
  copy: unknown;
  copied: number;
  readonly writes: Map<string, Writes>;
}

function partsOf(state: unknown): Record<string, unknown> {
  return hasFields(state) ? state : { [CONTEXT]: state };
}

/** Notes which steps change the state of each observer. What a fault changes counts for the step before it. */
export class ObserverLog {
  private readonly followed = new Map<object, Followed>();
  private readonly sizes = new WeakMap<object, number>();

  constructor(observers: readonly Observer<unknown>[]) {
    for (const observer of observers) this.followed.set(observer, { copy: undefined, copied: 0, writes: new Map() });
  }

  /** The observers have seen the step with this index, which is -1 before the first. */
  note(world: World, step: number): void {
    for (const [observer, followed] of this.followed) {
      const before = partsOf(followed.copy);
      followed.copy = traced(world.read(observer as Observer<unknown>), followed.copy);
      followed.copied += this.sizeOf(followed.copy);
      if (followed.copied > MAX_VALUES) this.followed.delete(observer);
      const after = partsOf(followed.copy);
      for (const key of step < 0 ? [] : Object.keys({ ...before, ...after })) {
        if (before[key] === after[key]) continue;
        const writes = followed.writes.get(key) ?? { steps: [], growths: 0 };
        followed.writes.set(key, writes);
        writes.steps.push(step);
        if (before[key] === undefined || this.sizeOf(after[key]) > this.sizeOf(before[key])) writes.growths++;
      }
    }
  }

  /** Empty for an observer that grew too large to follow. */
  writesOf(observer: object): ReadonlyMap<string, Writes> {
    return this.followed.get(observer)?.writes ?? new Map();
  }

  private sizeOf(value: unknown): number {
    if (!hasParts(value)) return 1;
    const size = this.sizes.get(value) ?? Object.values(value).reduce<number>((sum, x) => sum + this.sizeOf(x), 1);
    this.sizes.set(value, size);
    return size;
  }
}
