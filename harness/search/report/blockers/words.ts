// A transition that no run took: what it needs, what became of that, and the cure.

import { eventLabel } from '../../../base/event-label.ts';
import { ms, some } from '../../../base/text.ts';
import { fits, THROW } from '../../../model/outline.ts';
import type { Invoked, Way } from '../../trials/layout.ts';
import { doneOf, failureOf, isWithin, type Machine } from './machine.ts';

const isTimer = (event: string): boolean => event.startsWith('xstate.after.');
const innermost = (paths: readonly string[]): string[] =>
  paths.filter((path) => !paths.some((other) => other !== path && isWithin(other, path)));

/** XState makes up the id of an actor that has neither a name nor an id. */
export function childText({ names: [name], kind, state }: Invoked): string {
  if (!/^\d+\./.test(name)) return name;
  return `the ${kind === 'other' ? 'actor' : kind} of ${state || 'the root'}`;
}

/** Such as `PAY in ready`, or `charge to fail in paying`. */
export function needText({ event, source, finals }: Way, machine: Machine): string {
  const child = machine.childOf(event);
  const where = source && ` in ${source}`;
  if (child) {
    const name = childText(child);
    return `${name} to ${event === doneOf(child.id) ? 'finish' : 'fail'}${name === child.names[0] ? where : ''}`;
  }
  if (finals) return `${source || 'the root'} to be done`;
  if (event === 'always') return `an \`always\`${where}`;
  return `${isTimer(event) ? `the timer "${eventLabel(event)}"` : eventLabel(event)}${where}`;
}

/** What could make a guard give another answer. */
function guardCure({ event }: Way, machine: Machine): string {
  const child = machine.childOf(event);
  if (child?.kind === 'promise' && event === doneOf(child.id))
    return 'Have its stub or its service give other results, or change what the guard reads.';
  if (child?.kind === 'promise') return 'Give `reject` an `error`, or change what the guard reads.';
  if (machine.isListed(event)) return 'Try another payload or input, or more events before it.';
  return 'Change what the guard reads, by the input or the events.';
}

/** Whether a transition of another region may have overruled it. For an event, both count as taken. */
function mayBeOverruled({ event, source }: Way, machine: Machine): boolean {
  const { ways, parallel } = machine.layout;
  const isBeside = (other: string): boolean =>
    !isWithin(other, source) &&
    !isWithin(source, other) &&
    parallel.some((path) => isWithin(other, path) && isWithin(source, path));
  return (
    event === 'always' &&
    ways.some((way) => way.event === event && way.enters.length > 0 && machine.isTaken(way) && isBeside(way.source))
  );
}

/** Its event came in its state. */
function refusalText(way: Way, machine: Machine): string {
  const { guard, event, source } = way;
  const { ways } = machine.layout;
  const rivals = machine.rivalsOf(way);
  const isPassedOver = ways
    .slice(ways.indexOf(way) + 1)
    .some((later) => later.source === source && later.event === event && machine.isTaken(later));
  const own = guard ? `the guard ${guard}` : 'its guard';
  const guards = [...new Set(rivals.flatMap((rival) => rival.guard || []))];
  const first = `an earlier or inner transition was taken instead${guards.length > 0 ? `, by the guard ${some(guards, 3)}` : ''}`;
  const causes = [
    ...(rivals.length > 0 && !isPassedOver ? [first] : []),
    ...(mayBeOverruled(way, machine) ? ['a transition of another region overruled it'] : []),
  ];
  if (guard !== undefined) causes.unshift(causes.length > 0 ? `${own} was false` : `${own} never passed`);
  if (causes.length === 0) return 'It was never taken.';
  const opening = event === 'always' ? 'The state was reached' : machine.childOf(event) ? 'It did' : 'It came';
  const hasGuard = [way, ...rivals].some((one) => one.guard !== undefined);
  return `${opening}, but ${causes.join(', or ')}.${hasGuard ? ` ${guardCure(way, machine)}` : ''}`;
}

function leavingText({ source }: Way, machine: Machine): string {
  const causes = machine.leftOn(source).map((type) => {
    const child = machine.childOf(type);
    return child ? `the ${type === doneOf(child.id) ? 'result' : 'failure'} of ${childText(child)}` : eventLabel(type);
  });
  return causes.length > 0 ? ` The state was left on ${some(causes, 3)}.` : '';
}

function unfinishedText(way: Way, child: Invoked, machine: Machine): string {
  const error = machine.errorOf(failureOf(child.id), false);
  if (error !== undefined)
    return `It never did, and failed with ${error}. Give it what it lacks, or replace it with machine.provide().`;
  const late = machine.errorOf(failureOf(child.id), true);
  const cure = child.kind === 'promise' ? ' If it waits for the real world, replace it with machine.provide().' : '';
  return `It never did.${late === undefined ? leavingText(way, machine) : ` After a fault, it failed with ${late}.`}${cure}`;
}

function unfailedText(child: Invoked, machine: Machine): string {
  if (child.kind !== 'promise') return 'It never did. It is no promise, so it fails only if its code does.';
  if (machine.faultsFor('reject', child).length > 0)
    return 'It never did, even with `reject`. It may catch its errors, or lie outside the limits of that fault.';
  return machine.known('reject').length > 0
    ? `It never did. Add "${child.names[0]}" to faults.reject.actors.`
    : 'It never did. Declare faults: { reject: { max: 1 } }.';
}

function timerText(way: Way, machine: Machine): string {
  const { source, delay } = way;
  const left = machine.leftOn(source);
  const promises = machine.layout.invoked.filter(({ kind }) => kind === 'promise');
  const child =
    promises.find(({ id }) => left.includes(doneOf(id))) ??
    promises.find(({ id }) => left.includes(failureOf(id))) ??
    promises.find(({ state }) => isWithin(state, source) && left.some((type) => type.startsWith('xstate.done.state.')));
  const facts = `No run stayed there for that long.${leavingText(way, machine)}`;
  if (!child) return `${facts} ${left.length > 0 ? 'Hold that back, or shorten' : 'Shorten'} the delay.`;
  const stalls = machine.faultsFor('stall', child);
  const length = delay === undefined ? 'longer than the timer' : `over ${ms(delay)}`;
  if (stalls.length === 0) return `${facts} Declare \`stall\` for ${childText(child)}, with a \`by\` ${length}.`;
  return stalls.some(({ by }) => by! > (delay ?? Infinity))
    ? `${facts} The \`stall\` is long enough, so look at its other limits.`
    : `${facts} Give \`stall\` a \`by\` ${length}.`;
}

/** Why a generated workload did not send an event that it lists. */
export function unsentText(way: Way, machine: Machine): string {
  switch (machine.chanceOf(way)) {
    case 'max was used up':
      return "The workload's `max` was always used up by then. Raise it.";
    case 'it was outside at':
      return 'While the workload had events left, the node was there only outside its `at`. Widen that.';
    case 'it could':
      return 'The workload could send it there, but no run got it taken. Make more runs, or make the state last longer.';
    case undefined:
      return 'The node never waited there for it within `at`: the state is left at once, comes later, or has a state that blocks the event.';
  }
}

/** An event that is not XState's own, and never came in the state. */
function absenceText({ event, source }: Way, machine: Machine): string {
  const isNode = machine.known('node').length > 0;
  const elsewhere = innermost(machine.cameIn(event));
  const senders = machine.all.filter(({ layout }) => layout.sends.some((type) => fits(type, event)));
  const others = machine.all.filter((other) => other !== machine && other.cameIn(event).length > 0);
  const names = (machines: readonly Machine[]): string => some([...new Set(machines.map(({ name }) => name))], 3);
  const fate =
    elsewhere.length > 0
      ? `It came only in ${some(elsewhere, 3)}.`
      : others.length > 0 && !event.endsWith('*')
        ? `It never came, but ${names(others)} got one.`
        : 'It never came.';
  if (senders.length > 0) return `${fate} An action of ${names(senders)} sends it.`;
  if (!isNode) return `${fate} A workload reaches only nodes, so other code has to send it.`;
  const child = machine.layout.invoked.find(({ kind, state }) => kind !== 'promise' && isWithin(source, state));
  const condition = child ? `If a user sends it, and not ${childText(child)}` : 'If a user sends it';
  return `${fate} ${condition}, add it to the workload's \`events\`.`;
}

/** Why no run got to where a transition leads. */
export function fateText(way: Way, machine: Machine): string {
  const { event, source } = way;
  if (machine.isTaken(way)) return 'It was chosen, but a history or a transition of another region led elsewhere.';
  if (machine.cameIn(THROW).includes(source)) {
    const error = machine.errorOf(THROW, false) ?? machine.errorOf(THROW, true);
    return `It was never taken, and the machine has failed in that state. Its first error was ${error}.`;
  }
  if (machine.hadTurn(way)) return refusalText(way, machine);
  const child = machine.childOf(event);
  if (child) return event === doneOf(child.id) ? unfinishedText(way, child, machine) : unfailedText(child, machine);
  if (isTimer(event)) return timerText(way, machine);
  if (way.finals) return way.finals.length > 0 ? 'Its regions were never all done at once.' : 'It has no final state.';
  if (machine.isListed(event)) return unsentText(way, machine);
  return event.startsWith('xstate.') ? 'It never came there.' : absenceText(way, machine);
}
