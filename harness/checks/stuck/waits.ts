// The states in which a machine waits: for the result of a child, for a callback actor to tell how its request
// went, or for a timer that it has lost. A state that only starts such things, and would stay anyway, does not wait.

import { logicNamed } from '../../actors/chart/adapter.ts';
import { type Arrow, arrowsOf, isEarly, isIn, leaves, type StateNode, targetsOf } from '../../actors/chart/layout.ts';
import { isRequest } from '../../devices/connections/packets.ts';
import type { Doings } from '../../model/doings.ts';
import type { Member } from '../../model/process.ts';
import { type Machine, resultTypesOf } from './machine.ts';

export interface Wait {
  readonly for: 'a result' | 'a callback' | 'a lost timer';
  /** The state that waits. */
  readonly state: StateNode;
  /** The transitions that would end the wait. */
  readonly arrows: readonly Arrow[];
  /** The actor that it waits for, and that actor's name. */
  readonly child?: Member;
  readonly name?: string;
  readonly doings?: Doings;
  /** Whether it may be meant to stay where it is, even if all goes well. */
  readonly mayStay: boolean;
}

const DONE = 'xstate.done.actor.';

export const isPromise = ({ outline }: Member): boolean => outline.name === '(promise)';

/** A state whose result leads to one of its own inner states waits only in the inner state that it begins with. */
function waitingState(owner: StateNode, results: readonly Arrow[], { active }: Machine): StateNode | undefined {
  const inner = results.flatMap(targetsOf).filter((target) => target !== owner && isIn(target, owner));
  if (inner.length === 0) return owner;
  if (inner.some((target) => target.type === 'history' || active.includes(target))) return undefined;
  const parent = active.findLast((node) => isIn(inner[0], node));
  return active.find((node) => node.parent === parent && isEarly(node));
}

function nameOf(owner: StateNode, id: string): string {
  const src = owner.invoke.find((invoked) => invoked.id === id)?.src;
  if (typeof src === 'string' && !src.startsWith('xstate.invoke.')) return `"${src}"`;
  return id === `${owner.invoke.findIndex((invoked) => invoked.id === id)}.${owner.id}` ? 'that it invokes' : `"${id}"`;
}

/** While it runs, only a promise actor is waited for in this sense. A machine answers for itself. */
function forResult(machine: Machine, owner: StateNode, id: string): Wait | undefined {
  const { actor, layout, active, place } = machine;
  const child = actor.child(id);
  if (!child || (child.status === 'active' && !isPromise(child))) return undefined;
  const [done, failed] = resultTypesOf(id).map((type) => owner.transitions.get(type) ?? []);
  const state = waitingState(owner, [...done, ...failed], machine);
  if (!state || (state !== owner && !owner.invoke.some((invoked) => invoked.id === id))) return undefined;
  // A result may also lead on by what it assigns or raises.
  const raised = done.flatMap(({ actions }) => layout.raisedBy(actions));
  const indirect = arrowsOf(state).filter(({ eventType }) => !eventType || raised.includes(eventType));
  const isIndirect = state.type === 'atomic' && child.status !== 'done';
  const arrows = [...done, ...(isIndirect ? indirect : [])].filter(({ target }) => target);
  const hasMovedWithin =
    child.status !== 'active' &&
    active.some((node) => node.parent === state && state.type === 'compound' && !isEarly(node));
  if (arrows.length === 0 || hasMovedWithin) return undefined;
  const mayStay = done.every(({ guard }) => guard) || done.some((arrow) => !leaves(arrow, state));
  const doings = place.life.doings!.ofActors.get(child.self);
  return { for: 'a result', state, arrows, child, name: nameOf(owner, id), doings, mayStay };
}

/** Nothing marks an event as a callback's. So only those count that its own code spells out, and others excuse it. */
function forCallback(machine: Machine, state: StateNode, id: string, src: string): Wait | undefined {
  const child = machine.actor.child(id);
  const doings = child?.outline.name === '(actor)' && machine.place.life.doings!.ofActors.get(child.self);
  if (!doings || child.status !== 'active' || !machine.place.mishapOf(doings)) return undefined;
  if (!doings.failure && ![...doings.sent.values()].some(isRequest)) return undefined;
  const code = String(logicNamed(machine.layout.machine, src)?.config);
  const isItsOwn = ({ eventType }: Arrow): boolean =>
    ["'", '"', '`'].some((quote) => code.includes(quote + eventType + quote));
  const arrows = arrowsOf(state).filter((arrow) => arrow.eventType && isItsOwn(arrow));
  if (!arrows.some((arrow) => leaves(arrow, state))) return undefined;
  return { for: 'a callback', state, arrows, child, name: nameOf(state, id), doings, mayStay: true };
}

/** A timer that would have ended its state has not gone off. If it is not set either, a restore has lost it. */
function forLostTimer(machine: Machine, state: StateNode): Wait | undefined {
  if (!machine.mayBeRestored) return undefined;
  const isLost = (arrow: Arrow): boolean =>
    state.transitions.get(arrow.eventType)!.every(({ guard }) => !guard) &&
    leaves(arrow, state) &&
    !machine.isTimed(arrow);
  const arrows = state.after.filter(isLost);
  return arrows.length > 0 ? { for: 'a lost timer', state, arrows, mayStay: true } : undefined;
}

export function waitsOf(machine: Machine): Wait[] {
  const { active } = machine;
  const isFinished = ({ state }: Wait): boolean =>
    active.some((node) => node.type === 'final' && (node === state || node.parent === state));
  return active
    .flatMap((node) => [
      ...[...node.transitions.keys()].map((type) =>
        type.startsWith(DONE) ? forResult(machine, node, type.slice(DONE.length)) : undefined,
      ),
      ...node.invoke.map(({ id, src }) => forCallback(machine, node, id, src as string)),
      forLostTimer(machine, node),
    ])
    .filter((wait): wait is Wait => wait !== undefined && !isFinished(wait));
}
