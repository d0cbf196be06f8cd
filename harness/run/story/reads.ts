import { isRecord } from '../../base/plain.ts';
import type { Violation } from '../../model/violation.ts';
import type { ActorView } from '../../model/world.ts';
import { inScope } from '../../platform/in-scope.ts';
import type { RunState } from '../../world/state.ts';
import type { KeysRead } from './relevance.ts';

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

/** What a property looked at: the keys of each node's context, and each child that it asked for, by its path. */
export interface Evidence {
  readonly reads: KeysRead;
  readonly children: ReadonlyMap<string, ActorView | undefined>;
}

/** Evaluates the broken property once more, to learn what it looks at. */
export function evidenceOf(sim: RunState, violation: Violation): Evidence {
  const reads = new Map<string, Set<string>>();
  const children = new Map<string, ActorView | undefined>();
  const keysOf = (id: string): Set<string> => reads.get(id) ?? reads.set(id, new Set()).get(id)!;
  const spyOnActor = (path: string, view: ActorView, node?: string): object =>
    spy(view, (member, value) => {
      const keys = node === undefined ? undefined : keysOf(node);
      if (member === 'child') {
        return (id: string) => {
          const child = view.child(id);
          children.set(`${path}/${id}`, child);
          return child && spyOnActor(`${path}/${id}`, child);
        };
      }
      if (member === 'context' && keys && isRecord(value)) return spy(value, (key, part) => (keys.add(key), part));
      return typeof value === 'function' ? (value.bind(view) as unknown) : value;
    });
  const nodes = spy(sim.world.nodes, (id, node) => (sim.nodeById(id) ? spyOnActor(id, node as ActorView, id) : node));
  const world = spy(sim.world, (key, value) => (key === 'nodes' ? nodes : value));
  const property = sim.plan.properties.find(({ name }) => name === violation.property);
  try {
    inScope(sim.judge, () => [property?.goal(world, violation.node!), property?.when?.(world, violation.node!)]);
  } catch {
    // The throw is the violation, and what was read until then still counts.
  }
  // What a property explains it often knows from an observer or from another node's context.
  for (const word of violation.detail.match(/[\w-]+/g) ?? []) if (word.length > 1 && sim.nodeById(word)) keysOf(word);
  const culprit = violation.node ?? sim.step?.node;
  if (culprit !== undefined) keysOf(culprit);
  return { reads, children };
}
