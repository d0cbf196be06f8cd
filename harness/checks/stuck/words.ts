// Says which machine is stuck where, what it waited for, and what became of that.

import { messageOf } from '../../base/errors.ts';
import { eventLabel } from '../../base/event-label.ts';
import { traced } from '../../base/plain.ts';
import { shorten } from '../../base/shorten.ts';
import { brief, some } from '../../base/text.ts';
import { type Arrow, leaves } from '../../actors/chart/layout.ts';
import { type Machine, resultTypesOf } from './machine.ts';
import { isPromise, type Wait } from './waits.ts';

const WIDTH = 100;
const MAX_EVENTS = 4;

const eventsOf = (arrows: readonly Arrow[]): string =>
  some([...new Set(arrows.map(({ eventType }) => eventLabel(eventType)))], MAX_EVENTS);

/** Why a result has not led out of a state. */
function whyStayed(machine: Machine, type: string, handler: string): string {
  const arrows = machine.active.flatMap(({ transitions }) => transitions.get(type) ?? []);
  if (arrows.some(({ guard, target }) => guard && target)) return `No guard of its \`${handler}\` led to another state`;
  if (arrows.some(({ source, target }) => target?.includes(source)))
    return `Its \`${handler}\` leads to the same state, which starts nothing anew without \`reenter: true\``;
  return arrows.some(({ target }) => target) ? 'Nothing has started it again' : `Its \`${handler}\` has no target`;
}

function waitText(machine: Machine, wait: Wait): string {
  const { child, name, doings, arrows } = wait;
  if (!child) return `Its timer "${eventsOf(arrows)}" was lost when it was restored from a snapshot.`;
  const [done, failed] = resultTypesOf(child.id);
  const waited = `It waited for the ${isPromise(child) ? 'promise actor' : 'child'} ${name}`;
  if (child.status === 'done')
    return `${waited}, which ${isPromise(child) ? 'resolved' : 'finished'} with ${brief(traced(child.output), WIDTH)}. ${whyStayed(machine, done, 'onDone')}.`;
  if (child.status !== 'active')
    return `${waited}, which failed: ${shorten(messageOf(child.error), WIDTH)}. ${whyStayed(machine, failed, 'onError')}.`;
  const mishap = machine.place.mishapOf(doings!);
  const held = machine.place.heldRequestOf(doings!);
  if (wait.for === 'a callback')
    return `It waits for ${eventsOf(arrows)} from the callback actor ${name}. ${mishap!.text}.`;
  const fate = mishap
    ? `${mishap.text}${mishap.isLost ? '' : ', and the promise neither resolved nor rejected'}`
    : held
      ? `Its request ${held.type} is never answered, and nothing times it out`
      : 'No timer, request or listener is left that could settle it';
  return `It waits for the promise actor ${name}, which never settles. ${fate}.`;
}

/** `waits` are those of one state. */
export function stuckText(machine: Machine, waits: readonly Wait[]): string {
  const [{ state }] = waits;
  const exits = machine.arrows.filter((arrow) => leaves(arrow, state) && !machine.layout.isAutomatic(arrow));
  const others = exits.filter((arrow) => !waits.some(({ arrows }) => arrows.includes(arrow)));
  const [unsent, barred] = [true, false].map((mayPass) => others.filter((arrow) => machine.mayPass(arrow) === mayPass));
  return [
    `${machine.name} is stuck in "${state.path.join('.') || machine.actor.state!.label}".`,
    ...waits.map((wait) => waitText(machine, wait)),
    ...(barred.length > 0 ? [`A guard no longer lets ${eventsOf(barred)} through.`] : []),
    ...(unsent.length > 0 ? [`${eventsOf(unsent)} would move it, but nothing in the scenario sends that.`] : []),
  ].join(' ');
}
