// Each Promela model has one process for each link and each timer. A link can move for as long as it holds a message, and
// a timer for as long as it stays set. So Spin's weak fairness says what that of `prove` does: the message arrives, and
// the timer fires. Links are FIFO or hold one message, and no machine uses `choose`.

import { prove, run } from 'statequake';
import { describe, expect, test } from 'vitest';
import debounce from './spin/debounce.ts';
import duel from './spin/duel.ts';
import lockServer from './spin/lock-server.ts';
import philosophers from './spin/philosophers.ts';
import { hasSpin, spinLiveness } from './spin/spin.ts';

if (!hasSpin) console.warn('Spin or gcc is not installed, so liveness is not compared with Spin.');

// The last column is the verdict on the mended twin if a message or a timer could be passed over for ever.
describe.skipIf(!hasSpin).each([
  ['philosophers', philosophers, 'violated'],
  ['lock-server', lockServer, 'violated'],
  ['duel', duel, 'holds'],
  ['debounce', debounce, 'violated'],
])('Spin agrees on %s', (model, scenario, unfair) => {
  test('that the bug has a fair cycle', async () => {
    const { fair } = spinLiveness(model, { BUG: 1 });
    expect(fair).toBe('violated');
    const { verdict, violation, report } = await prove(scenario, { params: { bug: true }, anyTiming: true });
    expect(verdict, report).toBe(fair);
    expect(violation.schedule.cycle).toBeDefined();
    expect((await run(scenario, violation.schedule)).violation?.property).toBe(violation.property);
  });

  test('that the twin has none', async () => {
    const theirs = spinLiveness(model, { BUG: 0 });
    expect(theirs).toEqual({ fair: 'holds', unfair });
    const { verdict, timing, report } = await prove(scenario, { anyTiming: true });
    expect([verdict, timing], report).toEqual([theirs.fair, 'any']);
  });
});
