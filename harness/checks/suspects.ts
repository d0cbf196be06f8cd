// A property with suspects is violated only by one that stays. Two machines that each wait most of the time, in turn,
// would otherwise keep it false for ever.

import type { Suspect } from '../model/properties.ts';

export class Suspects {
  private followed: readonly Suspect[] = [];

  get first(): Suspect | undefined {
    return this.followed.find(({ isCertain }) => isCertain) ?? this.followed[0];
  }

  /** Returns whether none is left to follow. Unless it `isAnew`, it takes up no further one that could go away. */
  areGone(present: readonly Suspect[], isAnew: boolean): boolean {
    const keys = new Set(this.followed.map(({ key }) => key));
    this.followed = present.filter(({ key, isCertain }) => isAnew || isCertain || keys.has(key));
    return this.followed.length === 0;
  }
}
