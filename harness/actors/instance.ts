import * as xstate from 'xstate';
import { unknownName } from '../base/errors.ts';
import { fieldOf } from '../base/plain.ts';
import { callerOf, refuse } from '../platform/caller.ts';

/**
 * An event that calls a method.
 *
 * @example const event: MethodCall = { type: 'connect', args: ['room 1'] };
 */
export interface MethodCall {
  readonly type: string;
  readonly args?: readonly unknown[];
}

function methodsOf(instance: object | null): string[] {
  if (instance === null || instance === Object.prototype) return [];
  const own = Object.getOwnPropertyNames(instance).filter((name) => typeof fieldOf(instance, name) === 'function');
  return [...own, ...methodsOf(Object.getPrototypeOf(instance) as object | null)].filter(
    (name) => name !== 'constructor',
  );
}

/**
 * Actor logic for a class that hides its actor, or for any object with methods. `make` is called at each start. The event
 * `{ type, args }` calls that method, and what comes of it is emitted as `{ type, args, output }` or `{ type, args, error }`.
 *
 * @example
 * nodes: { tab: { machine: fromInstance(() => new Uploader()) } },
 * workload: [{ at: 0, to: 'tab', event: { type: 'upload', args: ['notes.txt'] } }],
 */
export function fromInstance<Input = unknown>(
  make: (input: Input) => object,
): xstate.CallbackActorLogic<MethodCall, Input> {
  return xstate.fromCallback<MethodCall, Input>(({ input, receive, emit }) => {
    const host = callerOf('fromInstance()');
    const instance = make(input);
    if (typeof instance !== 'object' || instance === null || instance instanceof Promise)
      refuse(
        host,
        `The function of fromInstance must return an object at once, but that of node "${host.id}" did not.`,
      );
    receive(({ type, args = [] }) => {
      const method: unknown = Reflect.get(instance, type);
      if (typeof method !== 'function')
        return refuse(host, `Node "${host.id}" was sent an event. ${unknownName('method', type, methodsOf(instance))}`);
      void new Promise((resolve) => resolve(method.apply(instance, args))).then(
        (output) => emit({ type, args, output } as never),
        (error: unknown) => {
          host.handlerThrew(error);
          emit({ type, args, error } as never);
        },
      );
    });
  });
}
