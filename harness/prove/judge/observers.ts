// The observers' states are part of a state of the system. The built-in histories tell all orders apart and cannot throw,
// so they are kept only if they are read. So are those that only come with properties which are left out.

import { InputError } from '../../base/errors.ts';
import type { Plan } from '../../model/plan.ts';
import type { PropertyData } from '../../model/properties.ts';
import { Incomparable, keyOf } from '../nodes/key.ts';
import type { Locals } from '../nodes/locals.ts';
import type { Refinements } from '../refinements.ts';
import { HISTORIES } from './source.ts';
import type { SeenStep } from './steps.ts';

/** One state of all the observers. Equal ones are one object. */
export interface Observation {
  readonly id: number;
  readonly states: readonly unknown[];
  /** The first steps of the nodes, which observers are shown only once all have started. */
  readonly unseen: readonly SeenStep[];
}

export class Observers {
  readonly all: Observation[] = [];
  /** The indexes of those that are kept. */
  readonly kept: readonly number[];
  private readonly byKey = new Map<string, Observation>();

  constructor(
    { system: { observers = [] }, properties }: Plan,
    judged: readonly PropertyData[],
    { observed, unjudged }: Refinements,
    private readonly locals: Locals,
  ) {
    const leftOut = properties.flatMap((property) => (judged.includes(property) ? [] : (property.observers ?? [])));
    for (const [index, observer] of observers.entries())
      if (!HISTORIES.includes(observer) && !leftOut.includes(observer)) observed.add(index);
    this.kept = [...observers.keys()].filter((index) => observed.has(index) && !unjudged.has(index));
  }

  /** States that may be changed, from those that may not. */
  thaw({ states }: Observation): unknown[] {
    return states.map((state) => this.locals.stepper.constants.copy(state));
  }

  freeze(states: readonly unknown[], unseen: readonly SeenStep[]): Observation {
    let key = unseen.map(({ id }) => id).join();
    try {
      key += keyOf(states, this.locals.describer.standIn);
    } catch (error) {
      if (!(error instanceof Incomparable)) throw error;
      const [index, ...path] = error.path;
      throw new InputError(
        `prove cannot follow observers[${index}]: it holds ${error.message} at ${['state', ...path].join('.')}, which cannot be compared. Keep it to data, or use check.`,
      );
    }
    let observation = this.byKey.get(key);
    if (observation) return observation;
    this.byKey.set(key, (observation = { id: this.all.length, states, unseen }));
    this.all.push(observation);
    return observation;
  }
}
