import { choose, safety } from 'statequake';
import { createMachine } from 'xstate';
import { scenarioOf } from './kit.ts';

/** The seeds of the short check that ends a proof never give it this number. */
const dice = createMachine({ context: () => ({ isHit: choose([...Array(600).keys()]) === 377 }) });

/** A scenario that is violated if something can be true, in a way that only the search of a proof finds. */
export function rarely(nodes, isBad, rest = {}) {
  const property = safety('never', (world) => !(isBad(world) && world.nodes.dice.context.isHit));
  return scenarioOf({ ...nodes, dice }, [property], rest);
}
