import type { AnyEventObject, Observer, Snapshot, Subscription } from 'xstate';

type Handler<T> = (value: T) => void;

/** Those who have called `subscribe` or `on` for one actor. */
export class Listeners {
  private readonly observers = new Set<Observer<object>>();
  private readonly handlers = new Map<string, Set<Handler<AnyEventObject>>>();

  constructor(
    private readonly actor: { readonly isStopped: boolean; snapshot(): object },
    /** XState reports a listener's throw, or an error that one does not handle, from a timer. That is left to it. */
    private readonly process: { giveUp(cause?: unknown): never },
  ) {}

  get count(): number {
    return [...this.handlers.values()].reduce((sum, { size }) => sum + size, this.observers.size);
  }

  subscribe(next?: Observer<object> | Handler<object>, error?: Handler<unknown>, complete?: () => void): Subscription {
    const observer: Observer<object> =
      typeof next === 'object'
        ? { next: next.next?.bind(next), error: next.error?.bind(next), complete: next.complete?.bind(next) }
        : { next, error, complete };
    if (this.actor.isStopped) {
      const last = this.actor.snapshot() as Snapshot<unknown>;
      if (last.status === 'done') this.call(observer.complete, undefined);
      else if (last.status === 'error') this.call(observer.error ?? this.process.giveUp(), last.error);
    } else this.observers.add(observer);
    return { unsubscribe: () => void this.observers.delete(observer) };
  }

  on(type: string, handler: Handler<AnyEventObject>): Subscription {
    const handlers = this.handlers.get(type) ?? new Set();
    const own = handler.bind(undefined);
    this.handlers.set(type, handlers.add(own));
    return { unsubscribe: () => void handlers.delete(own) };
  }

  emit(event: AnyEventObject): void {
    const handlers = [event.type, '*'].flatMap((type) => [...(this.handlers.get(type) ?? [])]);
    // Versions of XState differ on whether an actor that has stopped is still heard.
    if (handlers.length > 0 && this.actor.isStopped) this.process.giveUp();
    for (const handler of handlers) this.call(handler, event);
  }

  next(): void {
    for (const { next } of this.observers) this.call(next, this.actor.snapshot());
  }

  complete(): void {
    for (const { complete } of this.observers) this.call(complete, undefined);
    this.observers.clear();
  }

  error(error: unknown): void {
    for (const observer of this.observers) this.call(observer.error ?? this.process.giveUp(), error);
    this.observers.clear();
  }

  private call<T>(handler: Handler<T> | undefined, value: T): void {
    try {
      handler?.(value);
    } catch (error) {
      this.process.giveUp(error);
    }
  }
}
