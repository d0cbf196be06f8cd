export const LONGEST_DELAY_MS = 2 ** 31 - 1;

/** The delay that Node gives a timer that asks for `delay`: 1 ms if that is below 1, overflows or is not a number. */
export function clampDelay(delay: number): number {
  return delay >= 1 && delay <= LONGEST_DELAY_MS ? delay : 1;
}
