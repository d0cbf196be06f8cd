// A promise actor whose body settles at once stands for I/O, and its result comes some time later. One that has waited
// for something has taken its time, and its result comes in the microtask, as in reality.

import type { NodeEvent, Ref } from '../base/actor-ref.ts';
import { hashText, mix, unit } from '../base/hash.ts';
import { high, isRange, low, type Range, within } from '../base/range.ts';
import type { Fault } from '../model/fault.ts';
import type { Outcome, PendingPromise } from '../model/outcome.ts';
import type { Jitter } from '../model/schedule.ts';
import type { System } from '../model/system.ts';
import type { Strike } from './fault-log.ts';
import type { Life } from './node.ts';

const DEFAULT_LATENCY: Range = [1, 10];

/** A request that a promise actor has made itself, or else a socket, a lock, another page or somebody's request. */
export type RealWait = 'a request' | 'a device';

/** One run of a promise actor, or one `fetch` or `call`. */
export class SimPromise implements PendingPromise {
  /** Which one of its name in its node it is, from 1. */
  readonly nth: number;
  outcome: Outcome | undefined = undefined;
  hasMadeRequest = false;
  readonly ends: Set<object> | undefined = undefined;
  readonly steps: Set<number> | undefined = undefined;
  /** The faults that wait for its body to settle, and those that have struck it. */
  readonly awaitedBy: Fault[] = [];
  readonly strikes: Strike[] = [];
  /** How much later a fault makes its result come, and when that is, unless it comes as the body settles. */
  delay = 0;
  dueAt: number | undefined = undefined;
  /** The index of the step in which its body settled. */
  settledIn: number | undefined = undefined;

  constructor(
    readonly life: Life,
    /** Who is given its result: the actor, or for a request, a function. */
    readonly receiver: Ref | ((outcome: Outcome) => void),
    /** What it goes by, the best first. A root has no names. */
    readonly names: readonly string[],
    /** The index of the step that started it. */
    readonly cause: number,
    /** What the promise actors of its run have waited for. */
    private readonly waits: Map<string, RealWait>,
    /** For a request: the promise actor that has made it. */
    readonly maker?: SimPromise,
  ) {
    const counts = (life.node.promiseCounts ??= new Map<string | undefined, number>());
    for (const name of names.length > 0 ? [...names, undefined] : []) counts.set(name, (counts.get(name) ?? 0) + 1);
    this.nth = counts.get(names[0]) ?? 0;
    if (!life.promises || typeof receiver === 'function') return;
    life.promises.set(receiver, this);
    this.ends = new Set();
    this.steps = new Set([cause]);
  }

  get isRequest(): boolean {
    return typeof this.receiver === 'function';
  }

  /** The names by which a fault's `actors` may mean it. */
  get scopeNames(): readonly string[] {
    return this.maker ? [...this.names, ...this.maker.names] : this.names;
  }

  /** What this actor, or another like it, has been seen to wait for. Such an actor is no stub. */
  get waitsFor(): RealWait | undefined {
    return this.waits.size > 0 ? this.waits.get(this.sort) : undefined;
  }

  /** Actors are alike if they have the same name, in nodes with the same machine. */
  private get sort(): string {
    return `${this.life.node.planned.chart.name} ${this.names[0]}`;
  }

  noteResumed(): void {
    const { step } = this.life;
    if (step) this.steps?.add(step.index);
    if (!step || step.index === this.cause || this.outcome || this.waitsFor === 'a request') return;
    const wait = this.hasMadeRequest ? 'a request' : step.isFromDevice && 'a device';
    if (wait) this.waits.set(this.sort, wait);
  }

  /** The id of its actor. A request goes by its name. */
  get id(): string {
    return typeof this.receiver === 'function' ? this.names[0] : this.receiver.id;
  }

  get isTargeted(): boolean {
    return this.awaitedBy.length > 0;
  }

  /** Whether anyone is still there to be given its result. */
  get isAwaited(): boolean {
    const { life, receiver } = this;
    return !life.endedBy && (typeof receiver === 'function' || life.process.awaits(receiver));
  }

  deliver(): void {
    const { life, receiver, outcome } = this;
    if (typeof receiver === 'function') receiver(outcome!);
    else life.process.settle(receiver, outcome!);
  }

  /** A hash of which one it is. */
  get key(): number {
    return mix(mix(this.life.node.planned.key, hashText(this.names[0] ?? '')), this.nth);
  }

  /** The event that its result is for its parent. */
  get event(): NodeEvent {
    const actorId = this.id;
    const { failed, value } = this.outcome!;
    return failed
      ? { type: `xstate.error.actor.${actorId}`, error: value, actorId }
      : { type: `xstate.done.actor.${actorId}`, output: value, actorId };
  }

  /** How long its result may take without a fault. */
  latencyRange({ promiseLatency = DEFAULT_LATENCY }: System): Range {
    if (this.settledIn !== this.cause) return 0;
    const byName = isRange(promiseLatency) ? { '*': promiseLatency } : promiseLatency;
    const key = [...this.names.toReversed(), '*'].find((name) => Object.hasOwn(byName, name));
    return (key === undefined ? undefined : (byName as Record<string, Range>)[key]) ?? DEFAULT_LATENCY;
  }

  /** How long it does take. */
  latency(system: System, seedKey: number, jitter: Jitter | undefined): number {
    const range = this.latencyRange(system);
    const hash = mix(seedKey, this.key);
    return (jitter ?? 'even') === 'even' ? within(range, unit(hash)) : hash < 0 ? low(range) : high(range);
  }
}
