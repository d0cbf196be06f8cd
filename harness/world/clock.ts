/** A node's clocks. They run on through crashes and pauses. */
export class Clock {
  /** How fast both run. */
  rate = 1;
  /** Whether node code has read the wall clock. */
  wasRead = false;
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

  /** A timer that is due at this reading of the running clock is going off. */
  reach(reading: number): void {
    this.floor = Math.max(this.floor, reading);
  }
}
