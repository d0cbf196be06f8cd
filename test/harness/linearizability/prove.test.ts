import { linearizable, prove, registerModel, run } from 'statequake';
import { describe, expect, test } from 'vitest';
import { storeOf } from './stores.ts';

const messages = { request: ({ id, input }) => ({ id, input }), reply: ({ id, output }) => ({ id, output }) };

describe.each([
  ['events', {}],
  ['messages', { clients: ['c1', 'c2'], messages }],
])('prove, from %s', (_, source) => {
  const properties = [linearizable('it is a register', { model: registerModel(), ...source })];
  const faults = { duplicate: { max: 1 }, crash: { max: 1, downFor: [1, 20] } };
  const store = (flaw, own) => storeOf(flaw, { properties, faults: own }, { turns: 2, retries: 0 });

  test('a sound store holds', async () => {
    const { verdict, report } = await prove(store('sound', faults), { timeouts: 3 });
    expect(verdict, report).toBe('holds');
  });

  test.each([
    ['copies', 2, {}],
    ['forgets', 2, { crash: faults.crash }],
    ['repeats', 3, { duplicate: faults.duplicate }],
  ])('a store that %s is caught, in %i operations', async (flaw, operations, own) => {
    const { violation } = await prove(store(flaw, own), { timeouts: 3, anyTiming: true });
    expect(violation.story).toContain(`What cannot be put in order (${operations} of ${operations} operations)`);
    expect((await run(store(flaw, own), violation.schedule)).violation.property).toBe('it is a register');
  });
});
