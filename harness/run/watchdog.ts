// Stops a user's code that does not return. That can only be done together with all that called it, so each slice of
// work has a time limit, and work that has been stopped is begun again. If the code in progress had had the whole of
// `limits.stepMs`, it is endless: a step is a violation from then on, and any other function is a mistake. If not, the
// work gets more time.

import { InputError } from '../base/errors.ts';
import { realMs } from '../base/real-time.ts';
import { ms } from '../base/text.ts';
import type { Schedule } from '../model/schedule.ts';
import { LONGEST_DELAY_MS } from '../platform/delay.ts';
import { interruptible, type Interruption } from '../platform/interrupt.ts';
import { inNextTurn } from '../platform/turn.ts';
import type { Simulation } from './simulation.ts';
import { SLICE_MS, type Work } from './work.ts';

/** Work was given up because the user interrupted it. */
export class Interrupted extends Error {}

/** For `catch`: gives a value instead, if the work was interrupted. */
export const unlessInterrupted =
  <T>(instead: T) =>
  (error: unknown): T => {
    if (error instanceof Interrupted) return instead;
    throw error;
  };

/** Reading the clock costs a few percent of a step. So until work is first stopped, so many steps share this limit. */
const STEPS_PER_READING = 64;
const FIRST_LIMIT_MS = 1500;
const SHORT_LIMIT_MS = 200;

/** Of the code in progress: when it began, and what to do if it is endless. */
let beganAt = 0;
let ifEndless: (() => void) | undefined;

/** Runs some code within work. `onEndless` must throw, or see to it that the work does without that code next time. */
export function timed<T>(code: () => T, onEndless: (() => void) | undefined): T {
  const outer = ifEndless;
  ifEndless = onEndless;
  beganAt = realMs();
  try {
    return code();
  } finally {
    ifEndless = outer;
    if (outer) beganAt = realMs();
  }
}

/** The mistake of a scenario's function that is endless. `at` is the simulated time, if there is one. */
export function neverAnswers(who: string, stepMs: number, at?: number): InputError {
  const when = at === undefined ? '' : ` at ${ms(at)}`;
  return new InputError(`${who} did not return${when}, in ${ms(stepMs)} of real time (limits.stepMs).`);
}

/** Performs the work of one check, proof or script. Use it inside `withVirtualGlobals`. */
export class Watchdog {
  /** How much real time has gone on endless steps under the short limit. */
  wastedMs = 0;
  /** By schedule: the index of its endless step. */
  private endless = new Map<string, number>();
  /** That of the latest run, and a lower limit that may be in force. */
  private stepMs = FIRST_LIMIT_MS;
  private capMs = FIRST_LIMIT_MS;
  private timesEachStep = false;
  private sliceEnd = 0;
  private latest: Simulation | undefined = undefined;

  constructor(private signal?: AbortSignal) {}

  /** From now on each step is timed by itself, and has its whole limit. */
  timeEachStep(stepMs = this.stepMs): this {
    return Object.assign(this, { stepMs, capMs: Infinity, timesEachStep: true });
  }

  /** The index of a step that is known not to return, and so must not be run. */
  endlessStepOf(schedule: Schedule): number | undefined {
    return this.endless.size > 0 ? this.endless.get(JSON.stringify(schedule)) : undefined;
  }

  /** Does work, which may have to be made more than once. `meanwhile` is called between its slices. */
  async perform<T>(makeWork: () => Work<T>, meanwhile?: () => void): Promise<T> {
    for (let work = makeWork(), factor = 1; ;) {
      const limitMs = Math.min(this.stepMs, this.capMs);
      const next = await inNextTurn(() => this.slice(work, factor * limitMs));
      if ('by' in next) {
        this.latest?.close();
        if (next.by === 'SIGINT' && !process.emit('SIGINT', 'SIGINT')) process.kill(process.pid, 'SIGINT');
        // The listeners for other signals run now.
        await inNextTurn(() => {});
        if (this.signal?.aborted) throw new Interrupted();
        if (!this.timesEachStep) this.timeEachStep();
        else if (next.onEndless) next.onEndless();
        else if (next.by === 'timeout') factor *= 4;
        work = makeWork();
      } else if (next.done) return next.value;
      else {
        meanwhile?.();
        await next.value;
      }
    }
  }

  /** Takes work to its next `yield`, unless it has to be stopped. `onEndless` is given if some code had had its time. */
  private slice<T>(
    work: Work<T>,
    limitMs: number,
  ): ReturnType<Work<T>['next']> | { by: Interruption; onEndless: (() => void) | undefined } {
    let next!: ReturnType<Work<T>['next']>;
    this.sliceEnd = realMs() + SLICE_MS;
    // Under the first limit, Ctrl-C can wait for the end of the slice.
    const onSigint = this.timesEachStep && this.signal !== undefined;
    const timeoutMs = Math.min(LONGEST_DELAY_MS / 2, SLICE_MS + limitMs);
    const by = interruptible(() => void (next = work.next()), timeoutMs, onSigint);
    if (!by) return next;
    const onEndless = realMs() - beganAt >= Math.min(this.stepMs, this.capMs) ? ifEndless : undefined;
    ifEndless = undefined;
    return { by, onEndless };
  }

  /**
   * For shrinking, which meets many endless steps: while `body` runs, a step that takes a moment is taken to be one, and
   * an interrupt gives up no work. Such steps may only be slow, so they are forgotten afterwards.
   */
  async withShortLimit<T>(body: () => Promise<T>): Promise<T> {
    const { endless, signal } = this.timeEachStep();
    Object.assign(this, { endless: new Map(endless), signal: undefined, capMs: SHORT_LIMIT_MS, wastedMs: 0 });
    return body().finally(() => Object.assign(this.timeEachStep(), { endless, signal }));
  }

  /** Like `drive`, and then closes the simulation, even if the work is stopped. */
  *driveAndClose(sim: Simulation, isThere?: () => boolean): Work<void> {
    this.latest = sim;
    try {
      yield* this.drive(sim, isThere);
    } finally {
      sim.close();
    }
  }

  /** Takes a simulation to its end, or until it `isThere`. */
  *drive(sim: Simulation, isThere?: () => boolean): Work<void> {
    const { stepMs } = sim.plan.limits;
    // A lower limit needs a new slice.
    if (stepMs < Math.min(this.stepMs, this.capMs)) this.sliceEnd = 0;
    this.stepMs = stepMs;
    const [proceed, blame] = [() => this.proceed(sim, isThere), () => this.blame(sim)];
    while (timed(proceed, blame)) yield Promise.allSettled(sim.awaited.splice(0));
    if (sim.ending?.kind === 'mistake') throw sim.ending.error;
  }

  /** Takes steps while the slice lasts. Returns whether there are more to take. */
  private proceed(sim: Simulation, isThere: (() => boolean) | undefined): boolean {
    const stepsPerReading = this.timesEachStep ? 1 : STEPS_PER_READING;
    if (beganAt > this.sliceEnd) return true;
    for (let steps = 1; !sim.ending && !isThere?.() && !sim.ending; steps++) {
      sim.scheduler.next();
      if (sim.awaited.length > 0) return true;
      if (steps % stepsPerReading === 0 && (beganAt = realMs()) > this.sliceEnd) return true;
    }
    return false;
  }

  private blame({ acting, ending, judge, schedule, step, stepsUndone, now }: Simulation): void {
    // It is known why this step does not end, and that it is no violation.
    if (acting && ending?.kind === 'limit') throw new InputError(ending.message);
    this.wastedMs += SHORT_LIMIT_MS;
    if (acting && !judge.asking) this.endless.set(JSON.stringify(schedule), step!.index + stepsUndone);
    else if (this.capMs < this.stepMs) this.capMs *= 4;
    else throw neverAnswers(judge.asking ?? 'A function of the scenario', this.stepMs, now);
  }
}
