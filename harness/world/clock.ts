const BUSY_WAIT_READS = 1000;
const BUSY_WAIT_MS_PER_READ = 1 / 16;

/** Whether a step has waited for its node's clock. */
export const hasWaited = ({ clockReads }: { clockReads: number }): boolean => clockReads > BUSY_WAIT_READS;

/** A node's clocks. They run on through crashes and pauses. */
export class Clock {
  /** How fast both run. */
  rate = 1;
  /** Whether node code has read the wall clock. */
  wasRead = false;
  /** How often it has read either. */
  readings = 0;
  /** The running clock never shows less than this, so that rounding cannot make a timer seem early. */
  private floor = 0;

  constructor(
    private readonly run: { readonly now: number },
    /** What the wall clock shows, less the running clock. */
    public offset: number,
  ) {}

  /** Milliseconds since the run began, as this node counts them. Timers go by this. */
  get running(): number {
    return Math.max(this.floor, this.run.now * this.rate);
  }

  get wall(): number {
    return this.offset + this.running;
  }

  /** The wall clock in whole milliseconds. Floating point can leave a drifting clock a hair short of one. */
  get wholeWall(): number {
    const whole = Math.floor(this.offset);
    return whole + Math.floor(this.offset - whole + this.running + 1e-7);
  }

  /** A step takes no time, unless it is waiting for the clock in a loop. Then this clock goes on ahead. */
  read(step: { clockReads: number } | undefined): this {
    this.readings++;
    if (step && ++step.clockReads > BUSY_WAIT_READS) this.reach(this.running + BUSY_WAIT_MS_PER_READ);
    return this;
  }

  /** It goes on ahead in the same way if a step sleeps. */
  sleep(step: { clockReads: number }, ms: number): void {
    step.clockReads += BUSY_WAIT_READS + 1;
    this.reach(this.running + ms);
  }

  /** When a timer goes off in the run's time, if it is set in a step. */
  timeAfter(wait: number, step: { clockReads: number }): number {
    return hasWaited(step) ? (this.running + wait) / this.rate : this.run.now + wait / this.rate;
  }

  /** A timer that is due at this reading of the running clock is going off. */
  reach(reading: number): void {
    this.floor = Math.max(this.floor, reading);
  }
}
