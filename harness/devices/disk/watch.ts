// `fs.watch`, which hears of changes as Linux's inotify does, and `fs.watchFile`, which polls.

import { EventEmitter } from 'node:events';
import fs, { type Stats } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Host } from '../../model/host.ts';
import { keep } from '../../platform/callback.ts';
import { patchForNodes } from '../../platform/patch.ts';
import { perScope, running } from '../../platform/scope.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import { patchForDisks } from './binding.ts';
import type { Change } from './changes.ts';
import { Disks } from './disks.ts';
import { errnoOf } from '../../base/errno.ts';
import { type Files, shown } from './files.ts';
import type { Listener } from './inodes.ts';
import { FSEvent } from './native.ts';

interface WatchHandle {
  onchange(status: number, event: string, name: string | Buffer): void;
}

/** Takes over a native handle, which is never started. Returns the error number, as that would. */
function watch(
  files: Files,
  [path, isPersistent, isRecursive, encoding]: unknown[],
  _: unknown,
  handle: WatchHandle,
): number {
  const inode = files.disk.peek(String(path));
  if (!inode) return errnoOf('ENOENT');
  // Only macOS and Windows get here with it. On Linux, Node watches each file.
  if (isRecursive) files.refuse('watches a directory with { recursive: true }, on another system than Linux');
  const host = running.scope?.host as Incarnation | undefined;
  const { overlap } = files.disk;
  // It would never hear of the changes that it is behind.
  if (host?.step) host.step.isUpToDate = true;
  const listeners = (inode.listeners ??= new Set());
  const ref = (): unknown => listeners.has(listener) && files.watchers.add(handle);
  const unref = (): unknown => files.watchers.delete(handle);
  const close = (): unknown => listeners.delete(listener) && unref();
  const waiting: { event: string; name: string; first: Change | undefined; last?: Change }[] = [];
  const notify = (): void => Disks.of(host!).notify(host!, `hears of a change to ${shown(String(path))}`, deliver!);
  const tell = (): void => {
    const { event, name, first, last } = waiting.shift()!;
    if (!listeners.has(listener)) return;
    // An event that is read in the middle of another's step has not been joined by the later ones.
    if (overlap?.hears(host!, host!.step!, first) && last) {
      waiting.unshift({ event, name, first: last });
      notify();
    }
    handle.onchange(0, event, encoding === 'buffer' ? Buffer.from(name) : name);
  };
  const deliver = host && keep(host, tell);
  const listener: Listener = (event, name) => {
    if (!host) return;
    // Linux joins an event to the last one, if that is the same and has not been read.
    const latest = waiting.at(-1);
    if (latest?.event === event && latest.name === name)
      return void (latest.last = overlap?.lastChange ?? latest.first);
    waiting.push({ event, name, first: overlap?.lastChange });
    notify();
  };
  listeners.add(listener);
  if (isPersistent) ref();
  Object.defineProperties(handle, {
    initialized: { get: () => listeners.has(listener), configurable: true },
    ...Object.getOwnPropertyDescriptors({ close, ref, unref }),
  });
  // Node never frees a handle that has not been started, and it would hold on to the whole run.
  host?.atEnd(close);
  host?.atRunEnd(() => Reflect.ownKeys(handle).forEach((key) => Reflect.deleteProperty(handle, key)));
  return 0;
}

/** Node's default. */
const POLL_MS = 5007;

type Poller = EventEmitter & { stop(): void };

/** Node has one list for the whole process. */
const pollersOf = perScope(() => new Map<string, Poller>());

const keyOf = (path: unknown): string => resolve(path instanceof URL ? fileURLToPath(path) : String(path));

function poll(path: string, { interval = POLL_MS, bigint = false, persistent = true }): Poller {
  const { statSync } = fs;
  const zero = (value: unknown): unknown => (value instanceof Date ? new Date(0) : bigint ? 0n : 0);
  const blank = statSync('/', { bigint });
  for (const [key, value] of Object.entries(blank)) Reflect.set(blank, key, zero(value));
  const look = (): Stats => (statSync(path, { bigint, throwIfNoEntry: false }) ?? blank) as Stats;
  const poller = new EventEmitter();
  let last = look();
  if (last === blank) setImmediate(() => poller.emit('change', blank, blank));
  const timer = setInterval(() => {
    const before = last;
    last = look();
    if ((['ino', 'size', 'mtimeMs', 'ctimeMs'] as const).some((key) => last[key] !== before[key]))
      poller.emit('change', last, before);
  }, interval);
  if (!persistent) timer.unref();
  const [ref, unref] = [(): unknown => timer.ref() && poller, (): unknown => timer.unref() && poller];
  return Object.assign(poller, { ref, unref, stop: () => clearInterval(timer) });
}

function watchFile(host: Host, [file, ...rest]: unknown[]): Poller {
  const [pollers, path, listener] = [pollersOf(host), keyOf(file), rest.pop() as () => void];
  if (!pollers.has(path)) pollers.set(path, poll(path, rest[0] ?? {}));
  return pollers.get(path)!.on('change', listener);
}

function unwatchFile(host: Host, [file, listener]: unknown[]): void {
  const poller = pollersOf(host).get(keyOf(file));
  if (typeof listener === 'function') poller?.off('change', listener as () => void);
  else poller?.removeAllListeners('change');
  if (poller?.listenerCount('change') !== 0) return;
  poller.stop();
  pollersOf(host).delete(keyOf(file));
}

export function installWatching(): void {
  patchForDisks(FSEvent.prototype, 'start', watch);
  patchForNodes(fs, 'watchFile', watchFile);
  patchForNodes(fs, 'unwatchFile', unwatchFile);
}
