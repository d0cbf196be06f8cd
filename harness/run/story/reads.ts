import type { Violation } from '../../model/violation.ts';
import type { RunState } from '../../world/state.ts';
import type { Reads } from './relevance.ts';

function spy<T extends object>(target: T, onRead: (key: string, value: unknown) => unknown): T {
  // The proxy stands over a blank object, so that frozen targets and private fields do not get in its way.
  return new Proxy({} as T, {
    get: (_, key) => (typeof key === 'string' ? onRead(key, Reflect.get(target, key)) : Reflect.get(target, key)),
    has: (_, key) => key in target,
    ownKeys: () => Reflect.ownKeys(target),
    getOwnPropertyDescriptor: (_, key) =>
      Object.hasOwn(target, key) ? { enumerable: true, configurable: true } : undefined,
  });
}

/** Evaluates the broken property once more, to learn which nodes and context keys it looks at. */
export function readsOf(sim: RunState, violation: Violation): Reads {
  const reads = new Map<string, Set<string>>();
  const keysOf = (id: string): Set<string> => reads.get(id) ?? reads.set(id, new Set()).get(id)!;
  const spyOnNode = (id: string, node: object): object =>
    spy(node, (member, value) => {
      const keys = keysOf(id);
      if (member === 'context' && value) return spy(value, (key, part) => (keys.add(key), part));
      return typeof value === 'function' ? (value.bind(node) as unknown) : value;
    });
  const nodes = spy(sim.world.nodes, (id, node) => (sim.nodeById(id) ? spyOnNode(id, node as object) : node));
  const world = spy(sim.world, (key, value) => (key === 'nodes' ? nodes : value));
  const property = sim.plan.properties.find(({ name }) => name === violation.property);
  try {
    property?.goal(world, violation.node!);
    property?.when?.(world, violation.node!);
  } catch {
    // The throw is the violation, and what was read until then still counts.
  }
  // What a property explains it often knows from an observer or from another node's context.
  for (const word of violation.detail.match(/[\w-]+/g) ?? []) if (word.length > 1 && sim.nodeById(word)) keysOf(word);
  const culprit = violation.node ?? sim.step?.node;
  if (culprit !== undefined) keysOf(culprit);
  return reads;
}
