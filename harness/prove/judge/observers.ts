// The observers' states are part of a state of the system. The built-in histories tell all orders apart and
// cannot throw, so they are kept only if they are read.

import { copyInput } from '../../base/copy.ts';
import { InputError } from '../../base/errors.ts';
import { emittedHistory, messageHistory, type Observer } from '../../model/observer.ts';
import type { Refinements } from '../refinements.ts';
import { Incomparable, keyOf, type StandIn } from '../nodes/key.ts';
import type { ProofSource } from './source.ts';
import type { SeenStep } from './steps.ts';

/** One state of all the observers. Equal ones are one object. */
export interface Observation {
  readonly id: number;
  readonly states: readonly unknown[];
  /** The first steps of the nodes, which observers are shown only once all have started. */
  readonly unseen: readonly SeenStep[];
}

/** Makes each time that some data holds a field that a property cannot read. */
function guardTimes(data: unknown, source: ProofSource): void {
  const parts = new Set([data]);
  for (const part of parts) {
    if (typeof part !== 'object' || part === null) continue;
    if (part instanceof Map || part instanceof Set) for (const inner of part.values()) parts.add(inner);
    for (const [key, inner] of Object.entries(part)) {
      if (inner === source.noTime) Object.defineProperty(part, key, { get: () => source.now });
      else parts.add(inner);
    }
  }
}

export class Observers {
  readonly all: Observation[] = [];
  private readonly byKey = new Map<string, Observation>();

  constructor(
    private readonly source: ProofSource,
    private readonly list: readonly Observer<unknown>[],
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

  /** States that may be changed, from those that may not. */
  thaw({ states }: Observation): unknown[] {
    return this.source.updating(() => states.map((state) => copyInput(state)));
  }

  freeze(states: readonly unknown[], unseen: readonly SeenStep[]): Observation {
    const { source } = this;
    let hasTime = false;
    const standIn: StandIn = (value) => (value === source.noTime ? (hasTime = true) : this.standIn(value));
    let key = unseen.map(({ id }) => id).join();
    try {
      key += source.updating(() => keyOf(states, standIn));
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
    if (hasTime) source.updating(() => guardTimes(states, source));
    return observation;
  }
}
