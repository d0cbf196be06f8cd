import type { NodeEvent } from '../base/actor-ref.ts';
import { shorten } from '../base/shorten.ts';
import { brief } from '../base/text.ts';

/** A scenario file may have loaded its own copy of this package, so `instanceof` will not do. */
const MARK = Symbol.for('statequake.methodError');

/** What `fromInstance` emits for a method that has failed, and was not said to. Something has to read its `error`. */
export class MethodError {
  constructor(
    readonly type: string,
    readonly args: readonly unknown[],
    readonly error: unknown,
  ) {}

  get [MARK](): true {
    return true;
  }
}

export function isMethodError(event: object): event is MethodError & NodeEvent {
  return MARK in event;
}

/** Stands for an event, and calls `onRead` when its `error` is read, copied or asked for with `in`. */
export function watchingError<Event extends MethodError>(event: Event, onRead: () => void): Event {
  const noting =
    <T>(trap: (target: Event, key: PropertyKey) => T) =>
    (target: Event, key: PropertyKey): T => {
      if (key === 'error') onRead();
      return trap(target, key);
    };
  return new Proxy(event, {
    get: noting(Reflect.get),
    has: noting(Reflect.has),
    getOwnPropertyDescriptor: noting(Reflect.getOwnPropertyDescriptor),
  });
}

/** `reader` is what could have read the error. */
export function unreadText({ type, error }: MethodError, reader: string): string {
  return (
    `${error instanceof Error ? shorten(String(error), 300) : brief(error, 300)}, in the method ${type}. ` +
    `No ${reader} reads the \`error\` that was emitted. ` +
    `If that method may fail, write fromInstance(make, { mayFail: ['${type}'] }).`
  );
}
