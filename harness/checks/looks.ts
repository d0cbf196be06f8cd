// A predicate that reads the time can change its answer while no node takes a step. So it is looked at in between.

import type { Plan } from '../model/plan.ts';

/** About how many looks a run has up to its horizon: when it is judged in full, and when it is one of a search's many. */
const FULL = 2048;
const BRIEF = 8;

/** The times of a run's looks: whole milliseconds, evenly spaced. A brief run has some of those of the full one. */
export class Looks {
  private readonly spacing: number;
  private readonly first: number;

  /** `turn` is given for a brief run. Runs with different turns look at different times. */
  constructor({ system, nodes }: Plan, seedKey: number, turn: number | undefined) {
    const spacingFor = (looks: number): number =>
      Math.max(1, Math.ceil((system.horizon * Math.max(1, nodes.length / 16)) / looks));
    const full = spacingFor(FULL);
    const every = turn === undefined ? 1 : Math.ceil(spacingFor(BRIEF) / full);
    this.spacing = full * every;
    this.first = ((seedKey >>> 0) % full) + full * ((turn ?? 0) % every);
  }

  /** The first look at or after a time. */
  from(time: number): number {
    return this.first + this.spacing * Math.ceil((time - this.first) / this.spacing);
  }
}
