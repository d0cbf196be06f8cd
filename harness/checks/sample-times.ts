// A predicate that reads the time is judged after each step and just before the next. It may also change its answer and
// change it back in between, as when two leases overlap. So it is sampled too.

import type { Plan } from '../model/plan.ts';

/** About how many samples a run has up to its horizon: when it is judged in full, and when it is one of a search's many. */
const FULL = 2048;
const BRIEF = 8;
/** Past so many horizons they thin out, so that no length of time has very many. */
const EVEN_HORIZONS = 4;
const THINNEST = 16;

/** The times of a run's samples: whole milliseconds, evenly spaced. A brief run has some of those of the full one. */
export class SampleTimes {
  private readonly spacing: number;
  private readonly first: number;
  private readonly evenUntil: number;

  /** `runIndex` is given for a brief run. Runs with different indexes are sampled at different times. */
  constructor({ system, nodes }: Plan, seedKey: number, runIndex: number | undefined) {
    const spacingFor = (samples: number): number =>
      Math.max(1, Math.ceil((system.horizon * Math.max(1, nodes.length / 16)) / samples));
    const full = spacingFor(FULL);
    const every = runIndex === undefined ? 1 : Math.ceil(spacingFor(BRIEF) / full);
    this.evenUntil = EVEN_HORIZONS * system.horizon;
    this.spacing = full * every;
    this.first = ((seedKey >>> 0) % full) + full * ((runIndex ?? 0) % every);
  }

  /** The first sample at or after a time. */
  from(time: number): number {
    const length = Math.max(1, time / this.evenUntil);
    const spacing = this.spacing * 2 ** Math.ceil(Math.log2(length * Math.min(length, THINNEST)));
    return this.first + spacing * Math.ceil((time - this.first) / spacing);
  }
}
