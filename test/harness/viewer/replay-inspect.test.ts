import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInspector } from '@statelyai/inspect';
import { replay } from 'statequake';
import { afterAll, expect, test, vi } from 'vitest';
import { writeSchedule } from '../../../harness/run/schedule-file.ts';
import { ring } from './ring.ts';

const folder = mkdtempSync(join(tmpdir(), 'statequake-'));
afterAll(() => rmSync(folder, { recursive: true }));
const schedule = { seed: 0, params: { rounds: 2 }, faults: [{ kind: 'drop', from: 'b', nth: 1 }] };
const file = await writeSchedule(folder, { format: 1, scenario: 'ring', schedule });

test("replay shows XState's inspect option each actor, and each message once, as it arrives", async () => {
  const seen = [];
  const { verdict } = await replay(file, { scenario: ring, inspect: (event) => seen.push(event) });
  const of = (type) => seen.filter((event) => event.type === `@xstate.${type}`);
  expect(verdict).toBe('violated');
  expect(of('actor').map(({ actorRef }) => actorRef.sessionId)).toEqual(['a', 'b', 'c']);
  const pings = of('event').filter(({ event }) => event.type === 'PING');
  expect(pings.map(({ sourceRef, actorRef }) => `${sourceRef.sessionId} → ${actorRef.sessionId}`)).toEqual([
    'a → b',
    'c → a',
  ]);
  expect(of('snapshot').at(-1).snapshot.context).toMatchObject({ id: 'a', round: 2 });
});

test("replay takes the observer of Stately's own inspector", async () => {
  const sent = [];
  await replay(file, { scenario: ring, inspect: createInspector({ send: (event) => sent.push(event) }).inspect });
  // 3 starts, 3 timers, 2 deliveries and the last timer.
  await vi.waitFor(() => expect(sent.filter(({ type }) => type === '@xstate.snapshot')).toHaveLength(9));
  expect(JSON.parse(sent[0].definition).id).toBe('relay');
});
