import type { AnyActorRef, AnyEventObject } from 'xstate';
import type { Alarm, DelayedEvent } from '../../model/host.ts';

/** A send, a delayed event or a cancellation. XState resolves these in place and carries them out after the step. */
export class Effect {
  next: Effect | undefined = undefined;
  timer: object | undefined = undefined;

  constructor(
    private readonly process: { fire(effect: Effect): void },
    /** Undefined for a cancellation. */
    readonly event: AnyEventObject | undefined,
    /** Undefined if it is for the machine itself. */
    readonly to: AnyActorRef | undefined,
    readonly delay: number | undefined,
    readonly id: string | undefined,
    /** The place that the table has given to `id`, or -1. */
    readonly slot: number,
  ) {}

  get alarm(): Alarm {
    return this as Alarm;
  }

  get delayed(): DelayedEvent {
    return this as DelayedEvent;
  }

  fire(): void {
    this.process.fire(this);
  }

  /** Returns the next effect and forgets it, so that a timer does not keep later messages alive. */
  unlink(): Effect | undefined {
    const { next } = this;
    this.next = undefined;
    return next;
  }
}

/** A machine's delayed events by id. A later one with the same id takes the place of an earlier, which still fires. */
export class Timers {
  private readonly slotted: (Effect | undefined)[] = [];
  /** A delayed event without an id is its own key. */
  private others: Map<unknown, Effect> | undefined = undefined;

  put(effect: Effect): void {
    if (effect.slot >= 0) this.slotted[effect.slot] = effect;
    else (this.others ??= new Map()).set(effect.id ?? effect, effect);
  }

  /** Removes and returns what is kept under an effect's id. */
  take(effect: Effect): Effect | undefined {
    const { slot } = effect;
    if (slot < 0) {
      const kept = this.others?.get(effect.id ?? effect);
      this.others?.delete(effect.id ?? effect);
      return kept;
    }
    if (slot >= this.slotted.length) return undefined;
    const kept = this.slotted[slot];
    this.slotted[slot] = undefined;
    return kept;
  }

  all(): Effect[] {
    return [...this.slotted, ...(this.others?.values() ?? [])].filter((effect) => effect !== undefined);
  }
}
