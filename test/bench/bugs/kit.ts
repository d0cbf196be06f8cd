// What the benchmark's protocols share: a health monitor as routine traffic, and one fault model.

import { broadcast, sendToNode } from 'statequake';
import { setup } from 'xstate';

export function including<T>(list: readonly T[], item: T): readonly T[] {
  return list.includes(item) ? list : [...list, item];
}

export function without<T>(list: readonly T[], item: T): readonly T[] {
  return list.filter((other) => other !== item);
}

export function isMajority(count: number, of: number): boolean {
  return 2 * count > of;
}

export function byId<Id extends string, Spec>(ids: readonly Id[], spec: (id: Id, index: number) => Spec) {
  return Object.fromEntries(ids.map((id, index) => [id, spec(id, index)])) as Record<Id, Spec>;
}

export type Ping = { type: 'PING' };

export const pong = sendToNode('monitor', { type: 'PONG' });

/** Pings its targets ten times a second, as a load balancer does. */
export const monitor = setup({
  types: { context: {} as { targets: readonly string[] }, input: {} as { targets: readonly string[] } },
  actions: { ping: broadcast(({ context }) => context.targets, { type: 'PING' }) },
}).createMachine({
  id: 'monitor',
  context: ({ input }) => input,
  initial: 'watching',
  states: { watching: { entry: 'ping', after: { 100: { target: 'watching', reenter: true } } } },
});

/** Every protocol faces this model, so that it says nothing of any one bug. */
export const FAULTS = {
  until: 1500,
  crash: { max: 3, downFor: [10, 500] },
  delay: { max: 3, by: [1, 500] },
  drop: { max: 4 },
  duplicate: { max: 2 },
  partition: { max: 2, for: [10, 500] },
  pause: { max: 2, for: [10, 500] },
} as const;

export const HORIZON = 3000;

/** A restart for a node that persists all of its input. */
export function keepContext<Context>({ context }: { context: Context }): Context {
  return context;
}
