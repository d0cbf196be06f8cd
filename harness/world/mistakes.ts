// What a node's code may do that is a mistake in the scenario, and not a violation: each with its cause and its cure.

import type { NodeEvent, Ref } from '../base/actor-ref.ts';
import type { Uncopyable } from '../base/copy.ts';
import { InputError, unknownName, UnmetNeed } from '../base/errors.ts';
import { howToReplace } from '../model/site.ts';
import { callerInWords } from '../platform/call-sites.ts';
import type { Life } from './node.ts';
import type { Step } from './step.ts';

export function notAnEvent({ id }: Life, to: Ref): InputError {
  return new InputError(`Node "${id}" sent "${to.id}" something that is not an event. Send { type: … }.`);
}

export function uncopyable({ id }: Life, to: Ref, { type }: NodeEvent, { explanation }: Uncopyable): InputError {
  return new InputError(
    `Node "${id}" sent "${to.id}" a ${type} message that cannot be copied: ${explanation}. ` +
      'Send only data and actor references.',
  );
}

export function sentByName({ id }: Life, target: string): InputError {
  const fix = `sendTo(({ system }) => system.get('${target}'), …)`;
  return new InputError(
    `Node "${id}" sent to "${target}" by name, which XState takes for a child. To reach that node, write ${fix}.`,
  );
}

/** `missed` is the id that `system.get` did not find. */
export function sentToNobody(life: Life, missed: string): InputError {
  const cause = unknownName('node', missed, life.ids());
  return new UnmetNeed(
    { kind: 'node', id: missed },
    `Node "${life.id}" sent a message to nobody: system.get found nothing. ${cause}`,
  );
}

export function touchedRealWorld({ id, node }: Life, what: string, step: Step | undefined): InputError {
  const when = step ? `, in step ${step.index + 1} (${step.event.type})` : '';
  return new InputError(
    `Node "${id}" started ${what}${when}${callerInWords()}. A run cannot wait for the real world: ` +
      `${howToReplace(node.planned.site)}.`,
  );
}

/** `acting` is the node whose step it is, if any. */
export function actedOutsideItsStep({ id, node }: Life, acting: Life | undefined): InputError {
  return new InputError(
    acting
      ? `Node "${acting.id}" called into node "${id}" through shared memory${callerInWords()}. Let it send a message instead.`
      : `Node "${id}" acted between its steps${callerInWords()}. Its code waited for the real world: ${howToReplace(node.planned.site)}.`,
  );
}
