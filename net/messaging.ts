// Actions that send to nodes by id. They are made of XState's own, so they run wherever a machine does.

import { inspect } from 'node:util';
import type {
  ActionArgs,
  ActionFunction,
  AnyActorRef,
  AnyEventObject,
  EventObject,
  MachineContext,
  ParameterizedObject,
} from 'xstate';
// Imported by name, what another major version lacks would fail before the harness could say that the version is the cause.
import * as xstate from 'xstate';

/** Makes the errors that these actions throw. The harness puts in its own, which end a run. */
export const mistakes = {
  badRecipient: (message: string): Error => new Error(message),
  unknownId: (message: string): Error => new Error(message),
};

type ActionParams = ParameterizedObject['params'] | undefined;

/** A node's id, or a reference such as a sender's `self`. */
type Recipient = string | AnyActorRef;

/** A value, or a function that makes it from an action's arguments. */
type Given<Value, Context extends MachineContext, Cause extends EventObject, Params, Event extends EventObject> =
  Value | ((args: ActionArgs<Context, Cause, Event>, params: Params) => Value);

type Sending<
  Context extends MachineContext,
  Cause extends EventObject,
  Params extends ActionParams,
  Event extends EventObject,
> = ActionFunction<Context, Cause, Event, Params, never, never, never, never, never>;

type AnyArgs = Pick<ActionArgs<MachineContext, AnyEventObject, AnyEventObject>, 'event' | 'system'>;

function resolved<Value>(given: unknown, args: AnyArgs, params: unknown): Value {
  return (typeof given === 'function' ? given(args, params) : given) as Value;
}

function isRecipient(value: unknown): value is Recipient {
  return typeof value === 'string' || typeof (value as AnyActorRef | undefined)?.send === 'function';
}

const shown = (value: unknown): string => inspect(value, { depth: 0, maxStringLength: 60, breakLength: Infinity });

/** XState would take a missing recipient for the sender itself, and say nothing. */
function addressOf(to: unknown, { system }: AnyArgs, helper: string): AnyActorRef {
  if (!isRecipient(to)) throw mistakes.badRecipient(`${helper}() was given ${shown(to)} for the id of a node.`);
  const address = typeof to === 'string' ? (system.get(to) as AnyActorRef | undefined) : to;
  if (address) return address;
  throw mistakes.unknownId(`${helper}() found no node or actor with the system id ${shown(to)}.`);
}

/**
 * An action that sends an event to one node. Under plain `createActor`, an id is a `systemId`.
 *
 * @example vote: sendToNode('coordinator', ({ context }) => ({ type: 'YES', from: context.id }))
 */
export function sendToNode<
  Context extends MachineContext,
  Cause extends EventObject,
  Params extends ActionParams,
  Event extends EventObject,
>(
  to: Given<Recipient, Context, Cause, Params, Event>,
  event: Given<AnyEventObject, Context, Cause, Params, Event>,
): Sending<Context, Cause, Params, Event> {
  return xstate.sendTo<Context, Cause, Params, AnyActorRef, Event>(
    (args, params) => addressOf(resolved(to, args, params), args, 'sendToNode'),
    event as never,
  );
}

/**
 * An action that sends one event to each of some nodes, in order. Under plain `createActor`, an id is a `systemId`.
 *
 * @example prepare: broadcast(['a1', 'a2', 'a3'], ({ context }) => ({ type: 'PREPARE', from: context.id }))
 */
export function broadcast<
  Context extends MachineContext,
  Cause extends EventObject,
  Params extends ActionParams,
  Event extends EventObject,
>(
  to: Given<readonly Recipient[], Context, Cause, Params, Event>,
  event: Given<AnyEventObject, Context, Cause, Params, Event>,
): Sending<Context, Cause, Params, Event> {
  return xstate.enqueueActions<Context, Cause, Params, Event, never, never, never, never, never>((args, params) => {
    const recipients = resolved<unknown>(to, args, params);
    if (!Array.isArray(recipients)) {
      throw mistakes.badRecipient(
        `broadcast() takes a list of nodes, not ${shown(recipients)}. For one, use sendToNode().`,
      );
    }
    const message = resolved<AnyEventObject>(event, args, params);
    for (const recipient of recipients) args.enqueue.sendTo(addressOf(recipient, args, 'broadcast'), message);
  });
}

/**
 * An action that answers the event being handled. That event names its sender in `from`, by id or by reference.
 *
 * @example promise: reply(({ context, event }) => ({ type: 'PROMISE', from: context.id, ballot: event.ballot }))
 */
export function reply<
  Context extends MachineContext,
  Cause extends EventObject,
  Params extends ActionParams,
  Event extends EventObject,
>(event: Given<AnyEventObject, Context, Cause, Params, Event>): Sending<Context, Cause, Params, Event> {
  return xstate.sendTo<Context, Cause, Params, AnyActorRef, Event>((args) => {
    const { type, from } = args.event as AnyEventObject;
    if (isRecipient(from)) return addressOf(from, args, 'reply');
    throw mistakes.badRecipient(`reply() cannot answer ${type}: its \`from\` is ${shown(from)}, not a node's id.`);
  }, event as never);
}
