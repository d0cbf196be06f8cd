import { prove } from 'statequake';
import { describe, expect, test } from 'vitest';
import ring from './spin/ring.ts';
import { hasSpin, paxosWith, spin } from './spin/spin.ts';
import { nodes, sharedMessages } from './two-phase.ts';

describe("Gray and Lamport's two-phase commit has the states that Stateright's tests assert", () => {
  test('288 with three resource managers and no reduction', async () => {
    const result = await prove(sharedMessages(3), { reductions: [] });
    expect(result).toMatchObject({ verdict: 'holds', states: 288, bounds: [{ timeouts: 'any', faults: 0 }] });
  });

  test.each([
    [3, 288],
    [5, 8832],
  ])('and so has its form with a node for each of %i, once spent messages are left out', async (count, states) => {
    expect(await prove(nodes(count), { reductions: ['ignored'], anyTiming: true })).toMatchObject({
      verdict: 'holds',
      states,
    });
  });

  test('with interchangeable managers, one state stands for each multiset of theirs', async () => {
    const multisets = (kinds, size) => (size === 0 ? 1 : (multisets(kinds, size - 1) * (kinds + size - 1)) / size);
    // A manager is working, aborted, or prepared and heard or not. After an abort the last two may have aborted too.
    // After a commit it is prepared or committed. That is 4^5 + 6^5 + 2^5 = 8,832 states.
    expect((await prove(nodes(5))).states).toBe(multisets(4, 5) + multisets(6, 5) + multisets(2, 5));
  });
});

describe.skipIf(!hasSpin)('Spin agrees on the verdict and the number of states', () => {
  test.each([
    ['ring', { MEMBERS: 6, BUG: 0 }, ring, { members: 6 }],
    ['paxos', { CRASHES: 0, BUG: 0 }, paxosWith(0), {}],
  ])('of %s', async (model, defines, scenario, params) => {
    const { verdict, states } = spin(model, defines);
    expect(verdict).toBe('holds');
    expect(await prove(scenario, { params, timeouts: 0, reductions: [] })).toMatchObject({ verdict, states });
  });

  test.each([
    ['ring', { MEMBERS: 3, BUG: 1 }, ring, { members: 3, bug: true }],
    ['paxos', { CRASHES: 1, BUG: 1 }, paxosWith(1, true), {}],
  ])('and on the bug of %s', async (model, defines, scenario, params) => {
    expect(spin(model, defines).verdict).toBe('violated');
    expect((await prove(scenario, { params, timeouts: 0 })).verdict).toBe('violated');
  });
});
