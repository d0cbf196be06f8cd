import { getHeapStatistics } from 'node:v8';
import { realMs } from '../base/real-time.ts';
import { DEFAULT_TIME_MS, defaultMemoryMb, type ProveOptions } from './options.ts';
import type { Search } from './search.ts';

export type Limit = 'time' | 'memory' | 'interrupt';

/** It stops when this share of JavaScript's heap is in use, whatever the limit on memory. */
const HEAP_SHARE = 0.8;

/** The time and the memory that all the searches of one proof have between them. */
export class Limits {
  /** Whether the user has given neither a time nor a number of time-outs. */
  readonly areDefault: boolean;
  readonly timeMs: number;
  readonly memoryMb: number;
  private readonly started = realMs();
  private readonly bytesBefore = process.memoryUsage.rss();

  constructor(readonly options: ProveOptions) {
    this.areDefault = options.timeMs === undefined && options.timeouts === undefined;
    this.timeMs = options.timeMs ?? (this.areDefault ? DEFAULT_TIME_MS : Infinity);
    this.memoryMb = options.memoryMb ?? defaultMemoryMb();
  }

  get elapsedMs(): number {
    return realMs() - this.started;
  }

  /** Reports how far a search has got, and says which limit it has reached, if any. */
  reachedBy({ layer, states, store }: Search): Limit | undefined {
    const { options, elapsedMs } = this;
    options.onProgress?.({ states, elapsedMs, timeouts: layer!.timeouts, faults: layer!.faults });
    const { used_heap_size: used, heap_size_limit: most } = getHeapStatistics();
    const bytes = process.memoryUsage.rss() - this.bytesBefore + store.bytesToGrow;
    if (options.signal?.aborted) return 'interrupt';
    if (bytes > 1e6 * this.memoryMb || used > HEAP_SHARE * most) return 'memory';
    return elapsedMs > this.timeMs ? 'time' : undefined;
  }

  describe(limit: Limit): string {
    if (limit === 'interrupt') return 'It was interrupted';
    return limit === 'time'
      ? 'Its time ran out'
      : `It reached its limit of memory, ${this.memoryMb.toLocaleString('en-US')} MB`;
  }
}
