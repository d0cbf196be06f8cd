// What the kinds that strike a message share.

import { is } from '../base/schema.ts';
import { ordinal } from '../base/text.ts';
import type { MessageName } from '../model/fault.ts';
import type { Place } from './aim.ts';
import { mayStrikeMessage, type MessageFaultScope } from './scope.ts';

export const messageFields = { from: is.name, to: is.name.optional(), type: is.name.optional(), nth: is.nth };

export const onMessage = {
  setting: { types: is.names.optional() },
  fields: messageFields,
  victims: ({ from, to }: MessageName): string[] => (to === undefined ? [from] : [to, from]),
} as const;

/** The messages of a place's step that a fault may strike. With `undelayed`, only those that no fault has delayed. */
export function placeOnMessages({ run, step }: Place, scope: MessageFaultScope, undelayed: boolean): MessageName[] {
  return (step < 0 ? [] : run.sentBy(step))
    .filter((message) => !(undelayed && run.isDelayed(message)))
    .map((message) => run.nameMessage(message))
    .filter((name) => name.nth > 0 && mayStrikeMessage(scope, name));
}

export function describeMessage({ from, to, type, nth }: MessageName): string {
  return `the ${ordinal(nth)} ${type ?? 'message'} from ${from}${to === undefined ? '' : ` to ${to}`}`;
}
