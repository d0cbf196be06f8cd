// Runs are synchronous, so that a step can drain its promise callbacks at once. Whatever makes runs is therefore a
// generator, which yields to let the rest of the process go on, or to wait for a promise.

import { realMs } from '../base/real-time.ts';
import { LONGEST_DELAY_MS } from '../platform/delay.ts';
import { interruptible, type Interruption } from '../platform/interrupt.ts';
import { promisesMade } from '../platform/tracking.ts';
import { inNextTurn } from '../platform/turn.ts';
import type { Simulation } from './simulation.ts';

export type Work<T> = Generator<Promise<unknown> | undefined, T, void>;

/** Work keeps the process to itself for about this long at a time. */
const SLICE_MS = 50;
/** Reading the clock costs a few percent of a step. */
const TURNS_PER_GLANCE = 64;

/** Of the slice of work in progress. */
let sliceEnd = 0;
let turnsPerGlance = 1;
let driven: Simulation | undefined;

function proceedForAWhile(sim: Simulation, isThere: (() => boolean) | undefined): boolean {
  driven = sim;
  for (let turns = 0; !sim.ending && !isThere?.() && !sim.ending; turns++) {
    if (turns % turnsPerGlance === 0 && realMs() > sliceEnd) return true;
    sim.proceed();
    if (sim.awaited.length > 0) return true;
  }
  return false;
}

/** Takes a simulation to its end, or until it `isThere`. */
export function* drive(sim: Simulation, isThere?: () => boolean): Work<void> {
  while (proceedForAWhile(sim, isThere)) yield Promise.allSettled(sim.awaited.splice(0));
  driven = undefined;
  if (sim.ending?.kind === 'mistake') throw sim.ending.error;
}

/** How long one stretch of work may take before it is stopped. */
export interface Patience {
  readonly limitMs: number;
  /** If so, a stretch that is stopped has spent nearly all that time in one step, and Ctrl-C stops it too. */
  readonly isExact: boolean;
}

/** Work that was stopped in the middle, and cannot go on. */
export class Stopped {
  constructor(
    readonly by: Interruption,
    /** The run that it was in, if any. */
    readonly sim: Simulation | undefined,
    /** How many promises node code had made in its last stretch. */
    readonly promises: number,
  ) {}
}

/** Does some work, a slice at a time. Call it inside `withVirtualGlobals`. `meanwhile` is called between slices. */
export async function perform<T>(work: Work<T>, patience: Patience, meanwhile?: () => void): Promise<T | Stopped> {
  for (;;) {
    const next = await inNextTurn(() => {
      const promisesBefore = promisesMade();
      let result: IteratorResult<Promise<unknown> | undefined, T> | undefined;
      sliceEnd = realMs() + SLICE_MS;
      turnsPerGlance = patience.isExact ? 1 : TURNS_PER_GLANCE;
      try {
        const by = interruptible(
          () => void (result = work.next()),
          Math.min(LONGEST_DELAY_MS / 2, SLICE_MS + patience.limitMs),
          patience.isExact,
        );
        return by ? new Stopped(by, driven, promisesMade() - promisesBefore) : result!;
      } finally {
        driven = undefined;
      }
    });
    if (next instanceof Stopped) return next;
    if (next.done) return next.value;
    meanwhile?.();
    await next.value;
  }
}

/** Waits for a promise, within some work. */
export function* awaiting<T>(promise: Promise<T>): Work<T> {
  let value!: T;
  yield promise.then((result) => (value = result));
  return value;
}
