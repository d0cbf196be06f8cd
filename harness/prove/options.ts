import { totalmem } from 'node:os';
import { z } from 'zod';
import { strict } from '../base/schema.ts';
import { type CheckOptions, checkOptions } from '../search/report/options.ts';
import { type Reduction, REDUCTIONS } from './model.ts';

/**
 * How far a proof has got.
 *
 * @example await prove(scenario, { onProgress: ({ states }: ProveProgress) => console.error(states) });
 */
export interface ProveProgress {
  readonly states: number;
  readonly elapsedMs: number;
  /** Those of the orders that it is searching now. */
  readonly timeouts: number;
  readonly faults: number;
}

/**
 * The options of `prove`.
 *
 * @example const options: ProveOptions = { timeouts: 2, params: { servers: 3 } };
 */
export interface ProveOptions extends Pick<CheckOptions, 'params' | 'out' | 'source' | 'full' | 'width'> {
  /** Goes up to so many time-outs in one run, however long that takes. */
  readonly timeouts?: number;
  /** Goes as deep as it can in this much real time. With neither, it stops after 30 s, or once its time-outs are past the horizon. */
  readonly timeMs?: number;
  /** Demands that the properties hold however long messages, timers and results take. */
  readonly anyTiming?: boolean;
  /** The names of the properties to judge. Default: all. */
  readonly only?: readonly string[];
  /** Stops before it has taken this many megabytes. Default: 4,000, or half the machine's if that is less. */
  readonly memoryMb?: number;
  /** The ways in which it may leave out states. Default: all. With none, `states` counts every state that can be reached. */
  readonly reductions?: readonly Reduction[];
  /** Interrupts it. The result says which bounds were done. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: ProveProgress) => void;
}

export const DEFAULT_TIME_MS = 30_000;
export const DEFAULT_TIMEOUTS = 100;

export function defaultMemoryMb(): number {
  return Math.floor(Math.min(4000, Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2e6));
}

const { params, out, source, full, width, signal, onProgress, timeMs } = checkOptions.shape;

export const proveOptions = strict({
  timeouts: z.int().nonnegative().optional(),
  timeMs,
  anyTiming: z.boolean().optional(),
  only: z.array(z.string()).min(1).optional(),
  memoryMb: z.number().positive().optional(),
  reductions: z.array(z.enum(REDUCTIONS)).optional(),
  params,
  out,
  source,
  full,
  width,
  signal,
  onProgress,
});
