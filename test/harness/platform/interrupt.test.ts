import { AsyncLocalStorage } from 'node:async_hooks';
import { describe, expect, test } from 'vitest';
import { withVirtualGlobals } from '../../../harness/platform/globals.ts';
import { interruptible } from '../../../harness/platform/interrupt.ts';
import { running } from '../../../harness/platform/scope.ts';
import { inNextTurn, settle } from '../../../harness/platform/turn.ts';
import { inNode, sleep } from './in-node.ts';

const host = { alive: true, atRunEnd() {}, wentAsync() {}, setTimer: () => ({}), clearTimer() {} };
Object.assign(host, { host });

function step(code: () => unknown) {
  running.scope = host as never;
  code();
  running.scope = undefined;
  settle();
}

let turns = 0;
const spin = () => {
  for (;;) turns++;
};
const awaits = async () => {
  for (;;) await Promise.resolve(turns++);
};
const chain = (queue: (next: () => void) => unknown) =>
  function next() {
    turns++;
    queue(next);
  };

const ENDLESS = {
  'a loop': spin,
  'a loop in a promise callback': () => Promise.resolve().then(spin),
  'a loop in a tick': () => process.nextTick(spin),
  'a loop that makes promises': () => {
    for (;;) void Promise.resolve(turns++);
  },
  'a loop that has begun a chain': () => (void awaits(), spin()),
  'a chain of awaits': awaits,
  'a chain of ticks': chain((next) => process.nextTick(next)),
  'a chain of microtasks': chain((next) => queueMicrotask(next)),
  'a chain of ticks and promises': chain((next) => process.nextTick(() => Promise.resolve().then(next))),
};

describe.each([false, true])('with a store: %s', (stored) => {
  test.each(Object.entries(ENDLESS))('the process goes on after %s', async (_, code) => {
    const storage = new AsyncLocalStorage();
    const body = () => step(stored ? () => storage.run('node', code) : code);
    expect(await withVirtualGlobals(() => inNextTurn(() => interruptible(body, 30, false)))).toBe('timeout');
    const stoppedAt = turns;
    await sleep(5);
    expect([turns, running.scope, storage.getStore()]).toEqual([stoppedAt, undefined, undefined]);
    storage.disable();

    const fresh = new AsyncLocalStorage();
    expect(await fresh.run('kept', () => sleep(1).then(() => fresh.getStore()))).toBe('kept');
    fresh.disable();
    expect(await inNode(() => sleep(7).then(() => performance.now()))).toBe(7);
  });
});

test('code that returns is left alone', async () => {
  const code = () => [Promise.resolve(), process.nextTick(() => {}), queueMicrotask(() => {})];
  const body = () => (void Promise.resolve(), step(code));
  expect(await withVirtualGlobals(() => inNextTurn(() => interruptible(body, 10_000, true)))).toBeUndefined();
});
