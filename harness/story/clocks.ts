// When a node's own clock matters to a story, and how its readings are written.

import { ms } from '../base/text.ts';
import { START_DATE } from '../model/host.ts';
import type { Trace, TraceStep } from '../model/trace.ts';
import type { RunState } from '../world/state.ts';

/** A number this near to the date at which runs start is taken for a date. */
const NEAR = 7 * 24 * 3600_000;

const rounded = (time: number): number => Number(time.toFixed(3));

/** Writes each date near the start of the run as `T+120`, which a reader can compare with the times of the steps. */
export function shortDates(text: string): string {
  return text.replace(/(?<![\w.'"/-])\d{13}(\.\d+)?(?![\w'"/-])/g, (digits) => {
    const since = rounded(Number(digits) - START_DATE);
    return Math.abs(since) > NEAR ? digits : `T${since < 0 ? '' : '+'}${since}`;
  });
}

export const hasShortDate = (text: string): boolean => /(?<![\w'"/-])T[+-]\d/.test(text);

export const DATE_LEGEND = `T+n is the date n ms after the run starts. T is ${START_DATE}.`;

export class Clocks {
  private readonly drifting = new Set<string>();
  /** Whether the clocks that code reads disagree with each other, or with the run's. */
  private readonly disagree: boolean;

  constructor(
    private readonly sim: RunState,
    { faults }: Trace,
  ) {
    for (const { id, clock } of sim.nodes) if (clock.rate !== 1) this.drifting.add(id);
    const offsets = new Set(sim.nodes.map(({ planned }) => planned.clockOffset));
    this.disagree =
      this.drifting.size > 0 ||
      faults.some(({ fault }) => fault.kind === 'jump') ||
      (offsets.size > 1 && sim.nodes.some(({ clock }) => clock.wasRead));
  }

  /** The node's clock, for a step that read it or that a drifting timer set off. */
  atStep({ node, kind, readsClock, localNow, at }: TraceStep): string | undefined {
    const matters = (readsClock && this.disagree) || (kind === 'timer' && this.drifting.has(node));
    // A clock that is right says no more than the time of the step.
    const isRight = [START_DATE, 0].some((origin) => Math.abs(localNow - origin - at) < 0.05);
    return matters && !isRight ? this.text(node, localNow, at) : undefined;
  }

  /** The node's clock when the run ended, if the property read it or the node went by it. */
  atEnd(id: string, isRead: boolean): string | undefined {
    const { clock } = this.sim.nodeById(id)!;
    const matters = isRead || this.drifting.has(id) || (this.disagree && clock.wasRead);
    return matters ? this.text(id, clock.wall, this.sim.now) : undefined;
  }

  private text(id: string, reading: number, at: number): string {
    const { clockOffset } = this.sim.nodeById(id)!.planned;
    // A clock that shows no date near the run's can be compared only with itself.
    const isDate = Math.abs(clockOffset - START_DATE) <= NEAR;
    const error = Math.round((reading - at - (isDate ? START_DATE : clockOffset)) * 10) / 10;
    const [amount, isFast] = [ms(Math.abs(error)), error > 0];
    const how = isDate ? `${amount} ${isFast ? 'ahead' : 'behind'}` : `has ${isFast ? 'gained' : 'lost'} ${amount}`;
    return `its clock: ${Math.floor(rounded(reading))}${error === 0 ? '' : `, ${how}`}`;
  }
}
