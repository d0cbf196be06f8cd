// Living with the fake timers and spies of a test. Node code never sees them, and other code always does.

import timers from 'node:timers';
import timersPromises from 'node:timers/promises';
import { running } from './scope.ts';

type Members = Record<string, unknown>;
type Replaced = { methodName: string; original: unknown }[];

/** Where @sinonjs/fake-timers, which vitest and Jest use, keeps what it has replaced. */
interface FakeClock extends Members {
  methods: string[];
  timersModuleMethods?: Replaced;
  timersPromisesModuleMethods?: Replaced;
}

function swap(owner: object, name: string, keeper: object, key: string): void {
  const value: unknown = Reflect.get(owner, name);
  Reflect.set(owner, name, Reflect.get(keeper, key));
  Reflect.set(keeper, key, value);
}

function swapFakes(clock: FakeClock): void {
  for (const name of clock.methods) {
    const owner = name === 'hrtime' || name === 'nextTick' ? process : globalThis;
    const kept = Object.getOwnPropertyDescriptor(clock, `_${name}`);
    if (kept?.get) {
      Object.defineProperty(clock, `_${name}`, Object.getOwnPropertyDescriptor(owner, name)!);
      Object.defineProperty(owner, name, kept);
    } else if (kept) swap(owner, name, clock, `_${name}`);
  }
  for (const entry of clock.timersModuleMethods ?? []) swap(timers, entry.methodName, entry, 'original');
  for (const entry of clock.timersPromisesModuleMethods ?? [])
    swap(timersPromises, entry.methodName, entry, 'original');
}

/** Runs `body` with any fake timers lifted off. What it puts in place is what they restore when they go. */
export function beneathFakes<T>(body: () => T): T {
  const suspects = [setTimeout, globalThis.setImmediate, setInterval, Date] as { clock?: FakeClock }[];
  const clock = suspects.find((suspect) => suspect?.clock?.methods)?.clock;
  if (clock) swapFakes(clock);
  try {
    return body();
  } finally {
    if (clock) swapFakes(clock);
  }
}

interface Watched {
  readonly owner: Members;
  readonly name: string;
  readonly ours: unknown;
  readonly nodesOnly: boolean;
}

const watched: Watched[] = [];

/** Notes what these members are now, as what a scope is to see whatever replaces them. */
export function watch(owner: object, names: readonly string[], who: 'nodes' | 'every scope'): void {
  for (const name of names) {
    if (name in owner)
      watched.push({ owner: owner as Members, name, ours: (owner as Members)[name], nodesOnly: who === 'nodes' });
  }
}

function cover({ owner, name, ours, nodesOnly }: Watched): () => void {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  const found = owner[name];
  let theirs = found;
  Reflect.defineProperty(owner, name, {
    configurable: true,
    get: () => ((nodesOnly ? running.scope?.host : running.scope) ? ours : theirs),
    set: (value) => {
      theirs = value;
    },
  });
  return () => {
    if (descriptor) Reflect.defineProperty(owner, name, descriptor);
    else delete owner[name];
    if (theirs !== found) owner[name] = theirs;
  };
}

/** Runs `body`, which is synchronous, with every fake hidden from the scopes. */
export function hidingFakes<T>(body: () => T): T {
  const uncover = watched.filter(({ owner, name, ours }) => owner[name] !== ours).map(cover);
  try {
    return body();
  } finally {
    for (const restore of uncover) restore();
  }
}
