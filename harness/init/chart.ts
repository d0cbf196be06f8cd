// What can be told of a machine without running it.

import type { AnyActorLogic, AnyStateMachine } from 'xstate';
import { promiseLogicKind } from '../actors/chart/actor-adapter.ts';
import { builtInAction } from '../actors/chart/adapter.ts';
import { childrenOf } from '../actors/chart/outline-of.ts';
import { type ImplementationKind, isMachine, namesUsedIn } from '../actors/chart/validate.ts';
import { actionsIn, stateNodesOf } from '../actors/chart/walk.ts';
import { escaped } from './hints.ts';

/** The same for a machine and for what `provide` makes of it, in any load of its module. */
export function keyOf(machine: AnyStateMachine): string {
  return JSON.stringify(stateNodesOf(machine).map(({ id, config }) => [id, Object.keys(config.on ?? {})]));
}

const actionsOf = (machine: AnyStateMachine): unknown[] => [
  ...stateNodesOf(machine).flatMap(actionsIn),
  ...Object.values(machine.implementations.actions),
];

const invokesOf = (machine: AnyStateMachine): { src: unknown; onDone?: unknown; onError?: unknown }[] =>
  stateNodesOf(machine).flatMap((node) => node.config.invoke ?? []);

/** The logic of all the actors that it is known to have below it. */
export function descendantsOf(root: AnyStateMachine): AnyActorLogic[] {
  const found = new Set<unknown>([root]);
  for (const machine of found) {
    if (!isMachine(machine)) continue;
    for (const { logic } of childrenOf(machine)) if (typeof logic === 'object') found.add(logic);
  }
  return [...found].slice(1) as AnyActorLogic[];
}

export const hasPromiseActors = (root: AnyStateMachine): boolean => descendantsOf(root).some(promiseLogicKind);

/** A machine and those below it that `provide` can reach, each with the names that lead to it. */
export function familyOf(root: AnyStateMachine): Map<AnyStateMachine, readonly string[]> {
  const family = new Map<AnyStateMachine, readonly string[]>([[root, []]]);
  for (const [machine, path] of family)
    for (const [name, child] of Object.entries(machine.implementations.actors))
      if (isMachine(child) && !family.has(child)) family.set(child, [...path, name]);
  return family;
}

const codeOf = (part: unknown): string => {
  const code = typeof part === 'function' ? part : (part as AnyActorLogic | undefined)?.config;
  return typeof code === 'function' ? String(code) : '';
};

const ONLY_THROWS = /^[^{}()]*(\([^()]*\))?[^{}()]*\{\s*throw\b/;

/**
 * The names that have no implementation, or one that only throws until it is replaced. An action may also throw because
 * it must never run, so there only its own words can tell.
 */
export function lackingIn(machine: AnyStateMachine): [ImplementationKind, string][] {
  return namesUsedIn(machine).filter(([kind, name]) => {
    const given: unknown = machine.implementations[kind][name];
    const code = codeOf(given);
    const isPlaceholder = kind !== 'actions' || /implement|provide|inject|overrid/i.test(code);
    return given === undefined || (ONLY_THROWS.test(code) && isPlaceholder);
  });
}

/** How a machine treats the end of an actor that it invokes. */
export function endOf(machine: AnyStateMachine, name: string): 'ignored' | 'awaited' | 'tested' {
  const invokes = invokesOf(machine).filter(({ src }) => src === name);
  if (invokes.some(({ onDone }) => [onDone].flat().some((transition) => 'guard' in Object(transition))))
    return 'tested';
  return invokes.some(({ onDone, onError }) => onDone ?? onError) ? 'awaited' : 'ignored';
}

/** The types of the events that it has transitions for, but for XState's own. */
export function eventsOf(machine: AnyStateMachine): string[] {
  const types = stateNodesOf(machine).flatMap((node) =>
    [...node.transitions].flatMap(([type, all]) => (all.some((it) => it.target ?? it.actions.length) ? type : [])),
  );
  return [...new Set(types)].filter((type) => !type.startsWith('xstate.'));
}

/** Whether the code of a machine, or of an actor below it, shows that it sends the machine an event. */
export function isSentWithin(root: AnyStateMachine, type: string): boolean {
  const literal = String.raw`\btype:\s*['"]${escaped(type)}['"]`;
  const calls = (callees: string, code: unknown): boolean =>
    new RegExp(String.raw`(${callees})\((?:[^()]|\([^()]*\))*?${literal}`).test(codeOf(code));
  const sends = (action: unknown, isRoot: boolean): boolean => {
    const { name, what = action, to } = builtInAction(action) ?? {};
    if (isRoot ? name === 'raise' : name === 'sendTo' && (to === '#_parent' || typeof to === 'function'))
      return typeof what === 'function' ? new RegExp(literal).test(String(what)) : Object(what).type === type;
    return calls(isRoot ? String.raw`\braise|\bself\.send` : String.raw`\bsendParent|\b[pP]arent\w*\??\.send`, what);
  };
  return (
    actionsOf(root).some((action) => sends(action, true)) ||
    descendantsOf(root).some((logic) =>
      isMachine(logic)
        ? actionsOf(logic).some((action) => sends(action, false))
        : calls(String.raw`\bsendBack|\b[pP]arent\w*\??\.send`, logic),
    )
  );
}

/** By the type of their events: the delays of its `after` transitions that are plain numbers. */
export function delaysOf(root: AnyStateMachine): [string, number][] {
  return [root, ...descendantsOf(root).filter(isMachine)].flatMap((machine) =>
    stateNodesOf(machine)
      .flatMap((node) => node.after)
      .map(({ eventType, delay }): [string, unknown] => [
        eventType,
        machine.implementations.delays[delay as string] ?? delay,
      ])
      .filter((entry): entry is [string, number] => typeof entry[1] === 'number'),
  );
}

/** Whether guards can keep it, or a machine below it, in a state whose promise has settled. */
export function mayIgnoreResult(root: AnyStateMachine): boolean {
  return [root, ...descendantsOf(root).filter(isMachine)]
    .flatMap(stateNodesOf)
    .filter((node) => node.invoke.length > 0)
    .flatMap((node) => [...node.transitions.values(), node.always ?? []])
    .some((all) => all.length > 0 && !/^(?!xstate\.)./.test(all[0].eventType) && all.every(({ guard }) => guard));
}
