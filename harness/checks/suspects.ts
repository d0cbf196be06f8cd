// A property with suspects is violated only by one that stays. Two machines that each wait most of the time, in turn,
// would otherwise keep it false for ever.

import type { Suspect } from '../model/properties.ts';

/** Any look but one that is made `anew` follows the suspects of the last. */
export type Look = 'anew' | 'in overtime' | 'in a cycle';

/** What clears one suspect may make another. So many times in a run, overtime takes those up. */
const MAX_SUCCESSORS = 3;

export class Suspects {
  private followed: readonly Suspect[] = [];
  private successors = 0;

  get first(): Suspect | undefined {
    return this.followed.find(({ isCertain }) => isCertain) ?? this.followed[0];
  }

  /** Takes in the present ones. Returns whether none is left to follow. */
  areGone(present: readonly Suspect[], look: Look): boolean {
    const keys = new Set(this.followed.map(({ key }) => key));
    this.followed = present.filter(({ key, isCertain }) => look === 'anew' || isCertain || keys.has(key));
    const hasSuccessors = look === 'in overtime' && this.followed.length === 0 && present.length > 0;
    if (hasSuccessors && this.successors++ < MAX_SUCCESSORS) this.followed = present;
    return this.followed.length === 0;
  }
}
