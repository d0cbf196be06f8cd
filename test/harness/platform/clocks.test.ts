import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import { performance as imported } from 'node:perf_hooks';
import { hrtime, uptime } from 'node:process';
import { scheduler, setTimeout as wait } from 'node:timers/promises';
import { run } from 'statequake';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { toy } from '../../support/toys.ts';
import { doing, inNode, sleep } from './in-node.ts';

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

const NOON = Date.UTC(2031, 0, 2, 12);
const { now } = Date;
class Stamp extends Date {}
const bound = AsyncResource.bind(() => Date.now());
const seconds = { hour: '2-digit', minute: '2-digit', second: '2-digit', hour12: false } as const;

test('every wall clock shows the node’s time', async () => {
  const read = async () => {
    await sleep(1500);
    return [now(), +new Stamp(), Stamp.now(), bound(), new File([], 'a').lastModified, Date.parse(Date()) + 500];
  };
  expect(await inNode(read, { clockOffset: NOON })).toEqual(Array(6).fill(NOON + 1500));
});

test('every running clock counts from the node’s start', async () => {
  const read = async () => {
    await sleep(1500);
    const [event, mark] = [new CustomEvent('e'), performance.mark('m')];
    await sleep(500);
    return {
      early: [event.timeStamp, mark.startTime],
      late: [performance.now(), imported.now(), uptime() * 1000, Number(hrtime.bigint()) / 1e6],
      since: [hrtime([1, 500_000_000]), performance.measure('since', 'm').duration],
      origin: performance.timeOrigin,
      entries: performance.getEntries().map(({ name }) => name),
    };
  };
  expect(await inNode(read, { clockOffset: NOON })).toEqual({
    early: [1500, 1500],
    late: [2000, 2000, 2000, 2000],
    since: [[0, 500_000_000], 500],
    origin: NOON,
    entries: ['m', 'since'],
  });
  expect(performance.getEntriesByName('m')).toEqual([]);
});

test('node code lives in UTC, and other code keeps its zone', async () => {
  vi.stubEnv('TZ', 'Asia/Tokyo');
  const { format } = new Intl.DateTimeFormat('en-GB', seconds);
  const read = () => [format(), new Intl.DateTimeFormat('en-GB', seconds).format(), new Date().getHours()];
  expect(await inNode(read, { clockOffset: NOON })).toEqual(['12:00:00', '12:00:00', 12]);
  expect([format(NOON), new Date(NOON).getHours()]).toEqual(['21:00:00', 21]);
});

test.runIf('Temporal' in globalThis)('Temporal.Now shows the node’s time', async () => {
  vi.stubEnv('TZ', 'Asia/Tokyo');
  const read = () => [Temporal.Now.instant(), Temporal.Now.plainDateTimeISO(), Temporal.Now.timeZoneId()].map(String);
  expect(await inNode(read, { clockOffset: NOON })).toEqual(['2031-01-02T12:00:00Z', '2031-01-02T12:00:00', 'UTC']);
});

const timed = (waitFor: () => Promise<unknown>) => inNode(() => waitFor().then(() => performance.now()));

test.each([
  ['setTimeout', 40, () => sleep(40.9)],
  ['an overflow', 1, () => sleep(2 ** 31)],
  ['node:timers/promises', 60_000, () => wait(60_000)],
  ['scheduler.wait', 70, () => scheduler.wait(70)],
  ['AbortSignal.timeout', 80, () => wait(500, 0, { signal: AbortSignal.timeout(80) }).catch(() => {})],
  ['a few immediates', 0, () => scheduler.yield().then(() => scheduler.yield())],
])('%s takes %d ms', async (_, ms, waitFor) => {
  expect(await timed(waitFor)).toBe(ms);
});

test('a loop of immediates reaches a distant timer, and a finite one is over quickly', async () => {
  const poll = async () => {
    let due = false;
    setTimeout(() => (due = true), 5000);
    while (!due) await new Promise(setImmediate);
  };
  expect(Math.floor(await timed(poll))).toBeOneOf([5000, 5001]);
  const chunks = async () => {
    for (let i = 0; i < 2000; i++) await new Promise(setImmediate);
  };
  expect(await timed(chunks)).toBeLessThan(10);
});

test('node code can clear a real timer', async () => {
  const fired = vi.fn<() => void>();
  const timer = setInterval(fired, 1);
  await inNode(() => clearInterval(timer));
  fired.mockClear();
  await sleep(10);
  expect(fired).not.toHaveBeenCalled();
});

test('a store reaches node code neither from the test nor from another node', async () => {
  const storage = new AsyncLocalStorage();
  const seen: unknown[] = [];
  const look = () => seen.push(storage.getStore());
  const a = doing(() => {
    look();
    storage.enterWith('a');
    setTimeout(look, 5);
  });
  const b = doing(() => {
    look();
    setTimeout(look, 10);
  });
  await storage.run('test', async () => {
    await run(toy({ a, b }), {}, { engine: 'xstate' });
    look();
  });
  expect(seen).toEqual([undefined, undefined, 'a', undefined, 'test']);
});

describe('fakes and spies', () => {
  const read = async () => {
    await new Promise((resolve) => process.nextTick(resolve));
    await new Promise<void>((resolve) => queueMicrotask(resolve));
    await sleep(10);
    await wait(10);
    return [Date.now(), +new Date(), performance.now(), process.hrtime()[1] / 1e6, Math.random() === 0.5];
  };
  const expected = [20, 20, 20, 20, false];
  const toFake = ['Date', 'setTimeout', 'setImmediate', 'queueMicrotask', 'hrtime', 'performance'] as const;

  test('those installed before a run are hidden from it', async () => {
    vi.spyOn(Math, 'random').mockReturnValue(0.5);
    vi.useFakeTimers({ now: 42, toFake: [...toFake] });
    expect(await inNode(read)).toEqual(expected);
    expect([Date.now(), Math.random(), vi.getTimerCount()]).toEqual([42, 0.5, 0]);
  });

  test('those installed and removed during a run leave nothing behind', async () => {
    const before = [Date, setTimeout, performance];
    const running = inNode(async () => [await crypto.subtle.digest('SHA-1', new Uint8Array()), await read()][1]);
    await new Promise(setImmediate);
    vi.useFakeTimers({ now: 42 });
    expect(await running).toEqual([21, 21, 21, 21, false]);
    expect(Date.now()).toBe(42);
    vi.useRealTimers();
    expect([Date, setTimeout, performance]).toEqual(before);
  });
});
