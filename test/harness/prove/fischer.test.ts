// Fischer's mutual exclusion is safe exactly when the wait exceeds the longest write.
//
// A request takes 1 to L ms to reach the register, and an answer 1 to 2 ms to come back. A process waits W ms from the
// moment that its write is confirmed. Let q's claim reach the register at t, and take all times there.
//
// - A process p that read "free" before that claim did so at t at the latest. Its own claim then lands by t + 2 + L.
// - The read with which q checks lands at t + 1 + W + 1 at the earliest.
//
// If W > L, every such claim lands before the check. So if q reads its own id, no claim is on its way, and nobody has read
// "free" since t. The register keeps q's id until q leaves, and nobody else can enter.
//
// If W <= L, let q's first read, its answer and its claim take 1 ms each, so that t = 3. Let p's first read take 3 ms, which
// L allows, and win the tie. Its claim can land at t + 2 + W, and lose the tie with q's check. Both then read their own
// ids. q enters at t + W + 3 and p at t + 2W + 5, which is 1 ms before q's stay of W + 3 ms ends. A third process
// need not disturb this: its first read also lands at t, just after q's claim, and it never reads "free".

import { prove, run } from 'statequake';
import { describe, expect, test } from 'vitest';
import fischer, { LONGEST_WRITE } from './spin/fischer.ts';

describe.each([2, 3])('with %i processes', (processes) => {
  const waits = (...offsets: number[]) => offsets.map((offset) => LONGEST_WRITE + offset);

  test.each(waits(-2, -1, 0))('a wait of %i ms is too short', async (wait) => {
    const { verdict, violation, report } = await prove(fischer, { params: { processes, wait } });
    expect([verdict, violation?.property], report).toEqual(['violated', 'one at a time']);
    expect(violation.story).not.toContain('Timing that the scenario does not declare');
    expect((await run(fischer, violation.schedule)).violation?.property).toBe('one at a time');
  });

  test.each(waits(1, 2))('a wait of %i ms is safe for the declared timing', async (wait) => {
    const { verdict, timing, report } = await prove(fischer, { params: { processes, wait } });
    expect([verdict, timing], report).toEqual(['holds', 'declared']);
  });

  test.each(waits(0, 1, 100))('a wait of %i ms is not safe for any timing', async (wait) => {
    const { verdict, violation, report } = await prove(fischer, { params: { processes, wait }, anyTiming: true });
    expect([verdict, violation?.property], report).toEqual(['violated', 'one at a time']);
  });
});
