import { assertScenario } from 'statequake';
import { test } from 'vitest';
import payment from './payment.scenario.js';

test('a payment survives lost messages and a crash of the bank', async () => {
  await assertScenario(payment);
});
