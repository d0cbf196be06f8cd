// Actions that send to nodes by id. They are made of XState's own, so they run wherever a machine does.

import type {
  ActionArgs,
  ActionFunction,
  AnyActorRef,
  AnyEventObject,
  EventObject,
  MachineContext,
  ParameterizedObject,
} from 'xstate';
import { InputError } from '../base/errors.ts';
import { brief } from '../base/text.ts';
import { running } from '../platform/scope.ts';
import { mistaken } from './chart/validate.ts';
import { enqueueActions, sendTo } from './chart/xstate.ts';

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

/** XState would take a missing recipient for the sender itself, and say nothing. */
function addressOf(to: unknown, { system }: AnyArgs, helper: string): AnyActorRef {
  if (!isRecipient(to)) throw mistaken(new InputError(`${helper}() was given ${brief(to, 60)} for the id of a node.`));
  const address = typeof to === 'string' ? (system.get(to) as AnyActorRef | undefined) : to;
  if (address) return address;
  running.scope?.host?.misaddressed(undefined);
  throw mistaken(new InputError(`${helper}() found no node or actor with the system id ${brief(to, 60)}.`));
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
  return sendTo<Context, Cause, Params, AnyActorRef, Event>(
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
  return enqueueActions<Context, Cause, Params, Event, never, never, never, never, never>((args, params) => {
    const recipients = resolved<unknown>(to, args, params);
    if (!Array.isArray(recipients)) {
      const given = brief(recipients, 60);
      throw mistaken(new InputError(`broadcast() takes a list of nodes, not ${given}. For one, use sendToNode().`));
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
  return sendTo<Context, Cause, Params, AnyActorRef, Event>((args) => {
    const { type, from } = args.event as AnyEventObject;
    if (isRecipient(from)) return addressOf(from, args, 'reply');
    throw mistaken(
      new InputError(`reply() cannot answer ${type}: its \`from\` is ${brief(from, 60)}, not a node's id.`),
    );
  }, event as never);
}
