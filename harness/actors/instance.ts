import * as xstate from 'xstate';
import { z } from 'zod';
import { isInputError, unknownName } from '../base/errors.ts';
import { fieldOf } from '../base/plain.ts';
import { requireShape, strict } from '../base/schema.ts';
import { MethodError, unreadText, watchingError } from '../model/method-error.ts';
import { callerOf, refuse } from '../platform/caller.ts';
import { notAPage } from '../platform/not-a-page.ts';

/**
 * An event that calls a method.
 *
 * @example const event: MethodCall = { type: 'connect', args: ['room 1'] };
 */
export interface MethodCall {
  readonly type: string;
  readonly args?: readonly unknown[];
}

interface InstanceOptions {
  /** The methods whose errors need not be read, or `true` for all. */
  readonly mayFail?: boolean | readonly string[];
}

const instanceOptions = strict({
  mayFail: z.union([z.boolean(), z.array(z.string())], 'Expected a list of methods, or true.').optional(),
});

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
 * An error that no property or observer reads is a violation, unless its method is listed under `mayFail`.
 *
 * @example
 * nodes: { tab: { machine: fromInstance(() => new Uploader()) } },
 * workload: [{ at: 0, to: 'tab', event: { type: 'upload', args: ['notes.txt'] } }],
 */
export function fromInstance<Input = unknown>(
  make: (input: Input) => object,
  options: InstanceOptions = {},
): xstate.CallbackActorLogic<MethodCall, Input> {
  requireShape(instanceOptions, options, 'The options of fromInstance');
  const { mayFail = false } = options;
  const listed = typeof mayFail === 'boolean' ? [] : mayFail;
  return xstate.fromCallback<MethodCall, Input>(({ input, receive, emit, self }) => {
    const host = callerOf('fromInstance()');
    const instance = make(input);
    if (typeof instance !== 'object' || instance === null || instance instanceof Promise)
      refuse(
        host,
        `The function of fromInstance must return an object at once, but that of node "${host.id}" did not.`,
      );
    const methodNamed = (name: string, subject: string): Function => {
      const method: unknown = Reflect.get(instance, name);
      if (typeof method === 'function') return method;
      return refuse(host, `${subject}. ${unknownName('method', name, methodsOf(instance))}`);
    };
    const failed = (type: string, args: readonly unknown[], error: unknown): void => {
      const mistake = isInputError(error) ? error : notAPage(host, error);
      if (mistake) return host.fail(mistake);
      if (mayFail === true || listed.includes(type)) return emit({ type, args, error } as never);
      const event = new MethodError(type, args, error);
      if (self === host.address(host.id)) return emit(event as never);
      // What a child emits goes to its listeners, and to no property.
      let isRead = false;
      emit(watchingError(event, () => (isRead = true)) as never);
      if (!isRead) host.fail(new Error(unreadText(event, 'listener'), { cause: error }));
    };
    for (const name of listed) methodNamed(name, `Node "${host.id}" has a wrong \`mayFail\``);
    receive(({ type, args = [] }) => {
      const method = methodNamed(type, `Node "${host.id}" was sent an event`);
      void new Promise((resolve) => resolve(method.apply(instance, args))).then(
        (output) => emit({ type, args, output } as never),
        (error: unknown) => failed(type, args, error),
      );
    });
  });
}
