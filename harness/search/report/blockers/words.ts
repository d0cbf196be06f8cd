// A transition that no run took, and what became of its event, in words.

import { namesOf } from '../../../actors/chart/promise-names.ts';
import { stateNodesOf } from '../../../actors/chart/walk.ts';
import { eventLabel } from '../../../base/event-label.ts';
import { ms, some } from '../../../base/text.ts';
import type { Transition } from '../../../model/outline.ts';
import type { Arrival, Arrivals, SeenMachine } from './arrivals.ts';

export const END_OF_CHILD = /^xstate\.(done|error)\.actor\.(.*)/s;

const fits = (type: string, descriptor: string): boolean =>
  type === descriptor || (descriptor.endsWith('*') && type.startsWith(descriptor.slice(0, -1)));

function childName({ chart }: SeenMachine, id: string): string {
  const { src } =
    stateNodesOf(chart.machine)
      .flatMap(({ invoke }) => invoke)
      .find((one) => one.id === id) ?? {};
  const [name] = namesOf({ src, id, sessionId: '' }, undefined);
  return name;
}

/** What made a machine leave a state, such as `at 6 ms, save failed with Error: full, and a went to failed`. */
export function leavingText({ type, at, before, after, error }: Arrival, machine: SeenMachine): string {
  const [, how, id] = END_OF_CHILD.exec(type) ?? [];
  const child = how && `${childName(machine, id)} ${error === undefined ? 'finished' : `failed with ${error}`}`;
  const went = after.label === before.label ? ` in ${machine.name}` : `, and ${machine.name} went to ${after.label}`;
  return `At ${ms(at)}, ${child || `${eventLabel(type)} came`}${went}.`;
}

export function needText({ event, source, targets }: Transition, machine: SeenMachine): string {
  const [, how, id] = END_OF_CHILD.exec(event) ?? [];
  const what = how
    ? `${childName(machine, id)} to ${how === 'done' ? 'finish' : 'fail'}`
    : event === 'always'
      ? 'the guard of an `always` to pass'
      : event.startsWith('xstate.after.')
        ? `the timer "${eventLabel(event)}"`
        : eventLabel(event);
  return `${what}${source && ` in ${source}`}${targets.length > 0 ? `, to go to ${targets.join(' + ')}` : ''}.`;
}

/** What became of the event of a transition that was not taken. */
export function fateText({ event, source }: Transition, machine: SeenMachine, { sent }: Arrivals): string {
  const arrivals = [...machine.arrivals.values()];
  const isThere = ({ paths }: Arrival['before']): boolean => source === '' || paths.includes(source);
  const came = arrivals.filter(({ type }) => fits(type, event));
  const inTime = came.find(({ before }) => isThere(before));
  if (inTime)
    return `It came at ${ms(inTime.at)}, but ${inTime.isTaken ? 'another transition took it' : 'its guard was false'}.`;
  if (came.length > 0)
    return `It came ${some(
      came.map(({ at, before }) => `at ${ms(at)} in ${before.label}`),
      3,
    )}.`;
  if (event === 'always') return 'It never did.';
  if (event.startsWith('xstate.')) {
    const failure = arrivals.find(({ type }) => type === event.replace('done', 'error'));
    const left = failure ?? arrivals.find(({ before, after }) => isThere(before) && !isThere(after));
    return left ? leavingText(left, machine) : 'That never happened.';
  }
  if ([...machine.given].some((type) => fits(type, event))) return 'It came, but the machine failed or had ended.';
  const messages = [...sent.values()].filter((message) => fits(message.event.type, event));
  const own = messages.find(({ to }) => to === machine.node);
  if (own && own.fate !== 'delivered') return `${own.from} sent it, but it never arrived.`;
  return messages.length > 0
    ? `It was sent only to ${some(
        messages.map(({ to }) => to),
        3,
      )}.`
    : 'Nothing sent it.';
}
