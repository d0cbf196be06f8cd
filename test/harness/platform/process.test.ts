import { EventEmitter, getEventListeners } from 'node:events';
import { exit } from 'node:process';
import { run } from 'statequake';
import { describe, expect, test } from 'vitest';
import { toy } from '../../support/toys.ts';
import { doing, inNode, sleep } from './in-node.ts';

const boom = () => {
  throw new Error('boom');
};

function dispatchTo(listener) {
  const target = new EventTarget();
  target.addEventListener('e', listener);
  target.dispatchEvent(new Event('e'));
}

const THROWS = {
  'a timer': () => setTimeout(boom),
  'an immediate': () => setImmediate(boom),
  'a tick': () => process.nextTick(boom),
  'a microtask': () => queueMicrotask(boom),
  'a listener': () => dispatchTo(boom),
  'an async listener': () => dispatchTo(async () => boom()),
  'a promise': () => void Promise.resolve().then(boom),
};

describe.each(Object.entries(THROWS))('a throw in %s', (_, code) => {
  test('is the node’s failure', async () => {
    await expect(inNode(code)).rejects.toThrow('a threw: boom');
  });

  test('goes to the node’s own handler, if it has one', async () => {
    const handled = () => new Promise((resolve) => (process.once('uncaughtException', resolve), code()));
    expect(await inNode(handled)).toEqual(new Error('boom'));
  });
});

test.each([
  ['process.exit(0)', () => process.exit(0)],
  ['process.exit(3)', () => exit(3)],
  ['process.abort()', () => process.abort()],
  ["process.kill(process.pid, 'SIGTERM')", () => process.kill(process.pid)],
  ['process.exitCode was set to 4', () => (process.exitCode = 4)],
])('%s is the node’s failure, even if it is caught', async (text, end) => {
  const { exitCode } = process;
  const caught = () => sleep(5).then(end).catch(String);
  await expect(inNode(caught)).rejects.toThrow(text);
  expect(process.exitCode).toBe(exitCode);
});

test('a node’s listeners on process hear its own signals and events, and are not the real process’s', async () => {
  const count = process.listenerCount('SIGUSR2');
  const heard = async () => {
    const names: string[] = [];
    process.on('SIGUSR2', (name) => names.push(name)).on('custom', (name) => names.push(name));
    process.kill(process.pid, 'SIGUSR2');
    process.emit('custom', 'custom');
    await sleep(1);
    return [names, EventEmitter.prototype.listenerCount.call(process, 'SIGUSR2')];
  };
  expect(await inNode(heard)).toEqual([['custom', 'SIGUSR2'], count]);
});

describe('listeners on something shared', () => {
  const target = new EventTarget();
  const emitter = new EventEmitter();
  const { signal } = new AbortController();
  const fireSignal = () => signal.dispatchEvent(new Event('abort'));

  test.each([
    ['an EventTarget', (f) => target.addEventListener('e', f, true), () => target.dispatchEvent(new Event('e'))],
    ['an EventEmitter', (f) => emitter.on('e', f), () => emitter.emit('e')],
    ['an EventEmitter, once', (f) => emitter.prependOnceListener('o', f), () => emitter.emit('o')],
    ['process', (f) => process.on('e', f), () => process.emit('e')],
    ['a signal', (f) => signal.addEventListener('abort', f), fireSignal],
    ['onabort', (f) => (signal.onabort = f), fireSignal],
  ])('those on %s die with their node and their run', async (_, listen, fire) => {
    const heard: number[] = [];
    let lives = 0;
    const machine = doing(() => {
      const life = ++lives;
      listen(() => heard.push(life));
      setTimeout(fire, 100);
    });
    const faults = [{ kind: 'crash', node: 'a', at: 10, downFor: 10 }] as const;
    for (let i = 0; i < 2; i++) await run(toy({ a: machine }), { faults }, { engine: 'xstate' });
    fire();
    expect(heard).toEqual([2, 4]);
  });

  test('a listener that the test added too stays', async () => {
    const listener = () => {};
    target.addEventListener('kept', listener);
    emitter.on('kept', listener);
    await inNode(() => {
      target.addEventListener('kept', listener);
      emitter.on('kept', listener).off('kept', listener).on('kept', listener);
    });
    expect([getEventListeners(target, 'kept'), emitter.listeners('kept')]).toEqual([[listener], [listener]]);
  });
});
