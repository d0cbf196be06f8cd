import type { AnyActorRef, AnyEventObject, StateValue } from 'xstate';

/** An event, a state value and a reference to an actor, for code that needs to know no more of XState than that. */
export type NodeEvent = AnyEventObject;
export type StatePattern = StateValue;
export type Ref = AnyActorRef;

/** Whether a value is an XState actor reference, by the test that XState itself uses. */
export function isActorRef(value: object): value is Ref {
  return 'sessionId' in value && 'send' in value && 'ref' in value;
}
