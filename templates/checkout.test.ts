import { assertScenario } from 'statequake';
import { test } from 'vitest';
// With `{ mended as checkout }` here, the test passes.
import checkout from './checkout.scenario.js';

test('a checkout survives lost requests and a crash of the server', { timeout: 300_000 }, async () => {
  await assertScenario(checkout);
});
