// Runs are synchronous, so that a step can drain its promise callbacks at once. Whatever makes runs is therefore a
// generator, which yields to let the rest of the process go on, or to wait for a promise. `Watchdog` performs it.

export type Work<T> = Generator<Promise<unknown> | undefined, T, void>;

/** Work keeps the process to itself for about this long at a time. Each slice costs Node a thread, for its time limit. */
export const SLICE_MS = 150;

/** Waits for a promise, within some work. */
export function* awaiting<T>(promise: Promise<T>): Work<T> {
  let value!: T;
  yield promise.then((result) => (value = result));
  return value;
}
