// A layer is the states that are first reached with so many time-outs and so many faults. It can be searched once those
// with fewer of either have been. Of the layers that are ready, the one with the fewest states below it goes first.

export interface Layer {
  readonly timeouts: number;
  readonly faults: number;
  /** The number of steps to its nearest state. */
  firstDepth: number;
  /** The index of its first state at each depth from there, and then that after its last. */
  readonly starts: number[];
}

/** Every order with up to so many time-outs and faults. */
export interface Bound {
  /** Infinity if more would reach no other state. */
  readonly timeouts: number;
  readonly faults: number;
}

const sizeOf = ({ starts }: Layer): number => starts.at(-1)! - starts[0];

export class Layers {
  /** Those that are done and have states. */
  readonly filled: Layer[] = [];
  /** By the number of faults: the most time-outs that are done. */
  readonly done: number[] = [];

  constructor(
    /** It may grow as the search goes on. */
    private readonly mostTimeouts: () => number,
    private readonly mostFaults: number,
  ) {}

  next(): Layer | undefined {
    const { done, filled } = this;
    const mostTimeouts = this.mostTimeouts();
    let best: (Bound & { below: number }) | undefined;
    for (let faults = 0; faults <= Math.min(done.length, this.mostFaults); faults++) {
      const timeouts = (done[faults] ?? -1) + 1;
      if (timeouts === Infinity || timeouts > Math.min(mostTimeouts, done[faults - 1] ?? Infinity)) continue;
      const lower = filled.filter((layer) => layer.timeouts <= timeouts && layer.faults <= faults);
      const below = lower.reduce((sum, layer) => sum + sizeOf(layer), 0);
      if (!best || below <= best.below) best = { timeouts, faults, below };
    }
    return best && { timeouts: best.timeouts, faults: best.faults, firstDepth: 0, starts: [] };
  }

  /** `hasTimer` says whether a timer could fire in any state with no more faults than some number. */
  finish(layer: Layer, hasTimer: (faults: number) => boolean): void {
    const { done, filled } = this;
    const { timeouts, faults } = layer;
    if (sizeOf(layer) > 0) {
      const empty = layer.starts.lastIndexOf(layer.starts[0]);
      layer.starts.splice(0, empty);
      layer.firstDepth += empty;
      filled.push(layer);
    }
    const isLast = !hasTimer(faults) || filled.every((other) => other.faults > faults || other.timeouts < timeouts);
    done[faults] = isLast && (done[faults - 1] ?? Infinity) === Infinity ? Infinity : timeouts;
  }
}

/** The largest bounds that are done, by rising number of faults. */
export function boundsOf(done: readonly number[]): Bound[] {
  return done.flatMap((timeouts, faults) => (done[faults + 1] === timeouts ? [] : [{ timeouts, faults }]));
}
