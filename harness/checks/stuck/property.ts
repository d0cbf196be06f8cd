import type { Property, PropertyData, Suspect } from '../../model/properties.ts';
import type { Machines, World } from '../../model/world.ts';
import type { Standing } from './standing.ts';

const suspects = ({ nodes }: World): Suspect[] =>
  Object.values(nodes).flatMap((node) => (Reflect.get(node, 'standing') as Standing | undefined) ?? []);

/**
 * Holds when no machine ends up in a state that waits for a promise or a request, with nothing left that could move it.
 * A machine that is idle or finished is not stuck, and nor is one that a user's event could move.
 *
 * @example defineScenario({ name: 'pay', nodes, faults: { reject: { max: 1 } }, horizon: 5000, properties: [neverStuck()] });
 */
export function neverStuck<M = Machines>(): Property<M> {
  const goal = (world: World): boolean => suspects(world).length === 0;
  const data: PropertyData = { kind: 'neverStuck', name: 'no machine is stuck', goal, suspects };
  return data as unknown as Property<M>;
}
