// A promise actor stands for I/O. Its body runs when it starts, and its result comes some time after the body settles.

import type { NodeEvent, Ref } from '../base/actor-ref.ts';
import { hashText, mix, unit } from '../base/hash.ts';
import { high, isRange, low, type Range, within } from '../base/range.ts';
import type { Fault } from '../model/fault.ts';
import type { Outcome, PendingPromise } from '../model/host.ts';
import type { Jitter } from '../model/schedule.ts';
import type { System } from '../model/system.ts';
import type { Strike } from './fault-log.ts';
import type { Life } from './node.ts';

const DEFAULT_LATENCY: Range = [1, 10];

/** One run of a promise actor. */
export class SimPromise implements PendingPromise {
  /** Which one of its name in its node it is, from 1. */
  readonly nth: number;
  outcome: Outcome | undefined = undefined;
  /** The faults that wait for its body to settle, and those that have struck it. */
  readonly awaitedBy: Fault[] = [];
  readonly strikes: Strike[] = [];
  /** How much later a fault makes its result come, and when that is. */
  delay = 0;
  dueAt: number | undefined = undefined;

  constructor(
    readonly life: Life,
    readonly ref: Ref,
    /** What it goes by, the best first. A root has no names. */
    readonly names: readonly string[],
    /** The index of the step that started it. */
    readonly cause: number,
  ) {
    const counts = (life.node.promiseCounts ??= new Map<string | undefined, number>());
    for (const name of names.length > 0 ? [...names, undefined] : []) counts.set(name, (counts.get(name) ?? 0) + 1);
    this.nth = counts.get(names[0]) ?? 0;
  }

  /** A hash of which one it is. */
  get key(): number {
    return mix(mix(this.life.node.planned.key, hashText(this.names[0] ?? '')), this.nth);
  }

  /** The event that its result is for its parent. */
  get event(): NodeEvent {
    const { id: actorId } = this.ref;
    const { failed, value } = this.outcome!;
    return failed
      ? { type: `xstate.error.actor.${actorId}`, error: value, actorId }
      : { type: `xstate.done.actor.${actorId}`, output: value, actorId };
  }

  /** How long its result takes without a fault. */
  latency({ promiseLatency = DEFAULT_LATENCY }: System, seedKey: number, jitter: Jitter | undefined): number {
    const byName = isRange(promiseLatency) ? { '*': promiseLatency } : promiseLatency;
    const key = [...this.names.toReversed(), '*'].find((name) => Object.hasOwn(byName, name));
    const range = (key === undefined ? undefined : (byName as Record<string, Range>)[key]) ?? DEFAULT_LATENCY;
    const hash = mix(seedKey, this.key);
    return (jitter ?? 'even') === 'even' ? within(range, unit(hash)) : hash < 0 ? low(range) : high(range);
  }
}
