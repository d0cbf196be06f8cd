// Runs are synchronous, so that a step can drain its promise callbacks at once. Whatever makes runs is therefore a
// generator, which yields to let the rest of the process go on, or to wait for a promise.

import { inNextTurn } from '../platform/turn.ts';
import type { Simulation } from './simulation.ts';

export type Work<T> = Generator<Promise<unknown> | undefined, T, void>;

/** Real time, even under fake timers, which leave `uptime` alone. */
export const realMs = (): number => process.uptime() * 1000;

/** Work keeps the process to itself for about this long at a time. */
const SLICE_MS = 50;
const TURNS_PER_LOOK = 64;

let sliceEnd = 0;

function proceedForAWhile(sim: Simulation, isThere: (() => boolean) | undefined): boolean {
  for (let turns = 1; !sim.ending && !isThere?.() && !sim.ending; turns++) {
    sim.proceed();
    if (sim.awaited.length > 0 || (turns % TURNS_PER_LOOK === 0 && realMs() > sliceEnd)) return true;
  }
  return false;
}

/** Takes a simulation to its end, or until it `isThere`. */
export function* drive(sim: Simulation, isThere?: () => boolean): Work<void> {
  while (proceedForAWhile(sim, isThere)) yield Promise.allSettled(sim.awaited.splice(0));
  if (sim.ending?.kind === 'mistake') throw sim.ending.error;
}

/** Does some work. Call it inside `withVirtualGlobals`. */
export async function perform<T>(work: Work<T>): Promise<T> {
  for (;;) {
    const next = await inNextTurn(() => {
      sliceEnd = realMs() + SLICE_MS;
      return work.next();
    });
    if (next.done) return next.value;
    await next.value;
  }
}
