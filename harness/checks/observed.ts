import { InputError } from '../base/errors.ts';
import type { Observer } from '../model/observer.ts';
import type { World } from '../model/world.ts';

/** For an observer that a test holds: the same one, in the scenario as Statequake has loaded it again. */
export const reloadedObservers = new WeakMap<object, object>();

/** The states of a run's observers. */
export class Observed {
  isUpdating = false;
  private readonly states: unknown[];

  constructor(private readonly observers: readonly Observer<unknown>[]) {
    this.states = observers.map((observer) => observer.start());
  }

  stateOf(observer: object): unknown {
    const index = this.observers.indexOf((reloadedObservers.get(observer) ?? observer) as Observer<unknown>);
    if (index < 0) throw new InputError("world.read was given an observer that is not in the scenario's `observers`.");
    return this.states[index];
  }

  update(world: World): void {
    const { observers, states } = this;
    this.isUpdating = true;
    for (let i = 0; i < observers.length; i++) observers[i].update(states[i], world);
    this.isUpdating = false;
  }
}
