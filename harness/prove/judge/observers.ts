// The observers' states are part of a state of the system. The built-in histories tell all orders apart and
// cannot throw, so they are kept only if they are read.

import { copyInput } from '../../base/copy.ts';
import { InputError } from '../../base/errors.ts';
import { emittedHistory, messageHistory, type Observer } from '../../model/observer.ts';
import { type Refinements, StartOver } from '../refinements.ts';
import { Incomparable, keyOf, type StandIn } from '../nodes/key.ts';
import type { SeenStep } from './steps.ts';
import type { View } from './view.ts';

/** One state of all the observers. Equal ones are one object. */
export interface Observation {
  readonly id: number;
  readonly states: readonly unknown[];
  /** The first steps of the nodes, which observers are shown only once all have started. */
  readonly unseen: readonly SeenStep[];
}

/** Makes each time that some data holds a field that a property cannot read. */
function guardTimes(data: unknown, view: View): void {
  const parts = new Set([data]);
  for (const part of parts) {
    if (typeof part !== 'object' || part === null) continue;
    if (part instanceof Map || part instanceof Set) for (const inner of part.values()) parts.add(inner);
    for (const [key, inner] of Object.entries(part)) {
      if (inner === view.noTime) Object.defineProperty(part, key, { get: () => view.now });
      else parts.add(inner);
    }
  }
}

export class Observers {
  readonly all: Observation[] = [];
  isUpdating = false;
  /** The states that `world.read` gives, and whether it has given one. */
  shown: readonly unknown[] = [];
  wasRead = false;
  /** Why the last one that was asked for could not be given. */
  refused: string | undefined = undefined;
  private readonly byKey = new Map<string, Observation>();

  constructor(
    readonly list: readonly Observer<unknown>[],
    private readonly refinements: Refinements,
    private readonly standIn: StandIn,
  ) {
    const histories: unknown[] = [messageHistory, emittedHistory];
    for (const [index, observer] of list.entries()) if (!histories.includes(observer)) refinements.observed.add(index);
  }

  /** The indexes of those that are kept. */
  get kept(): number[] {
    return [...this.list.keys()].filter(
      (index) => this.refinements.observed.has(index) && !this.refinements.timed.has(index),
    );
  }

  stateOf(observer: object): unknown {
    const index = this.list.indexOf(observer as Observer<unknown>);
    if (index < 0) throw new InputError("world.read was given an observer that is not in the scenario's `observers`.");
    this.wasRead = true;
    this.refused ??= this.refinements.timed.get(index);
    if (this.refused === undefined && this.refinements.observed.has(index)) return this.shown[index];
    this.refinements.observed.add(index);
    throw new StartOver();
  }

  /** States that may be changed, from those that may not. */
  thaw({ states }: Observation): unknown[] {
    this.isUpdating = true;
    const copies = states.map((state) => copyInput(state));
    this.isUpdating = false;
    return copies;
  }

  freeze(states: readonly unknown[], unseen: readonly SeenStep[], view: View): Observation {
    let hasTime = false;
    let key = unseen.map(({ id }) => id).join();
    this.isUpdating = true;
    try {
      key += keyOf(states, (value) => (value === view.noTime ? (hasTime = true) : this.standIn(value)));
    } catch (error) {
      if (!(error instanceof Incomparable)) throw error;
      const [index, ...path] = error.path;
      throw new InputError(
        `prove cannot follow observers[${index}]: it holds ${error.message} at ${['state', ...path].join('.')}, which cannot be compared. Keep it to data, or use check.`,
      );
    } finally {
      this.isUpdating = false;
    }
    let observation = this.byKey.get(key);
    if (observation) return observation;
    this.byKey.set(key, (observation = { id: this.all.length, states, unseen }));
    this.all.push(observation);
    this.isUpdating = true;
    if (hasTime) guardTimes(states, view);
    this.isUpdating = false;
    return observation;
  }
}
