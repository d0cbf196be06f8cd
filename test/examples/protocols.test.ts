import { check } from 'statequake';
import { describe, expect, test } from 'vitest';
import abd from '../../examples/abd.ts';
import paxos from '../../examples/paxos.ts';
import raft from '../../examples/raft.ts';

describe.each([
  ['paxos', paxos, 'one value is decided'],
  ['raft', raft, 'a term has one leader'],
  ['abd', abd, 'the replicas act as one register'],
])('%s', (_, scenario, property) => {
  test('holds, on the tables', async () => {
    const { verdict, report, onStockActors } = await check(scenario, { runs: 200 });
    expect([verdict, onStockActors], report).toEqual(['holds', {}]);
  });

  test('its bug is found', async () => {
    const { violation } = await check(scenario, { params: { bug: true }, runs: 5000, shrink: false });
    expect(violation.property).toBe(property);
  });
});
