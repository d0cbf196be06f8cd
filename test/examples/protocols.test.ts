import { check, prove } from 'statequake';
import { describe, expect, test } from 'vitest';
import abd from '../../examples/abd.ts';
import paxos from '../../examples/paxos.ts';
import raft from '../../examples/raft.ts';

describe.each([
  ['paxos', paxos, 'one value is decided', 0],
  ['raft', raft, 'a term has one leader', 2],
  ['abd', abd, 'the replicas act as one register', 3],
])('%s', (_, scenario, property, timeouts) => {
  test('holds, on the tables', async () => {
    const { verdict, report, onStockActors } = await check(scenario, { runs: 200 });
    expect([verdict, onStockActors], report).toEqual(['holds', {}]);
  });

  test('prove finds its bug, and none in the sound version', async () => {
    expect((await prove(scenario, { params: { bug: true }, timeouts, anyTiming: true })).violation.property).toBe(
      property,
    );
    const { verdict, report } = await prove(scenario, { timeouts: Math.min(2, timeouts) });
    expect(verdict, report).toBe('holds');
  });

  test('its bug is found', async () => {
    const { violation } = await check(scenario, { params: { bug: true }, runs: 5000, shrink: false });
    expect(violation.property).toBe(property);
  });
});
