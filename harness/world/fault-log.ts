import type { Fault, StruckFault } from '../model/fault.ts';

export interface Strike extends StruckFault {
  endedAt: number | undefined;
  /** For a crash that cut a step short: how many messages that step was to send, and how many it did. */
  sendsInStep?: number;
  sends?: number;
  /** For a loss of power: the nodes that it took down, and in words what else came of it. */
  halted?: readonly string[];
  outcome?: string;
}

/** The faults that have struck in a run, and which of them are still active. Liveness is judged against it. */
export class FaultLog {
  readonly strikes: Strike[] = [];
  active = 0;
  /** When the latest fault ended. */
  lastEnd = -Infinity;
  /** Grows whenever a fault starts or ends. */
  version = 0;

  constructor(private readonly clock: { readonly now: number; readonly steps: number }) {}

  /** Records a fault that does not count as active: a drift. */
  note(fault: Fault): Strike {
    const strike: Strike = { fault, at: this.clock.now, endedAt: this.clock.now, step: this.clock.steps - 1 };
    this.strikes.push(strike);
    return strike;
  }

  begin(fault: Fault): Strike {
    this.active++;
    this.version++;
    return Object.assign(this.note(fault), { endedAt: undefined });
  }

  end(strike: Strike): Strike {
    if (strike.endedAt === undefined) {
      this.lastEnd = strike.endedAt = this.clock.now;
      this.active--;
      this.version++;
    }
    return strike;
  }

  /** What a fault that has ended had set going has only now come to pass. */
  prolong(strike: Strike): void {
    if (!this.strikes.includes(strike)) return;
    this.lastEnd = strike.endedAt = this.clock.now;
    this.version++;
  }

  /** Records a fault that ends at once. */
  flash(fault: Fault): Strike {
    return this.end(this.begin(fault));
  }
}
