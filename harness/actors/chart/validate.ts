import type { AnyActorLogic, AnyStateMachine, AnyStateNode } from 'xstate';
import { InputError, UnmetNeed } from '../../base/errors.ts';
import { running } from '../../platform/scope.ts';
import { builtInAction, builtInGuard } from './adapter.ts';
import { actionsIn, nameOf, stateNodesOf, transitionsOf } from './walk.ts';

export type ImplementationKind = 'actions' | 'guards' | 'delays' | 'actors';

function unimplemented(machine: AnyStateMachine, kind: ImplementationKind, name: string): InputError {
  return new UnmetNeed(
    { kind, name, machine: machine.id },
    `Machine "${machine.id}" uses the ${kind.slice(0, -1)} "${name}", which has no implementation. ` +
      `Add it under \`${kind}\` in setup() or machine.provide().`,
  );
}

/** Ends the run with a mistake, which a parent's `onError` could otherwise swallow. */
export function mistaken(mistake: InputError): InputError {
  running.scope?.host?.fail(mistake);
  return mistake;
}

export function badDelay(machine: AnyStateMachine, name: string, value: unknown): InputError {
  return new InputError(
    `The delay "${name}" of machine "${machine.id}" is ${String(value)}, not a number of milliseconds. Check what it reads from the context, and that \`input\` and \`restart\` supply it.`,
  );
}

/** A machine's implementations, made to throw when a name that only `enqueueActions` knows of is missing. */
export function demanding(machine: AnyStateMachine): AnyStateMachine['implementations'] {
  const guarded = (kind: 'actions' | 'delays'): never => {
    const get = (_: object, name: string | symbol): undefined => {
      if (typeof name === 'string') throw mistaken(unimplemented(machine, kind, name));
    };
    return Object.setPrototypeOf({ ...machine.implementations[kind] }, new Proxy({}, { get })) as never;
  };
  return { ...machine.implementations, actions: guarded('actions'), delays: guarded('delays') };
}

export function isMachine(value: unknown): value is AnyStateMachine {
  return typeof value === 'object' && value !== null && 'root' in value && 'implementations' in value;
}

/** The named implementations that some actions and guards refer to, directly or through built-in ones. */
function* namesUsedBy(
  machine: AnyStateMachine,
  actions: readonly unknown[],
  guards: readonly unknown[],
): Generator<[ImplementationKind, string]> {
  for (const action of actions) {
    const name = typeof action === 'function' ? undefined : nameOf(action);
    if (name !== undefined) yield ['actions', name];
    const { delay, src } = builtInAction(name === undefined ? action : machine.implementations.actions[name]) ?? {};
    if (typeof delay === 'string') yield ['delays', delay];
    if (typeof src === 'string') yield ['actors', src];
  }
  for (const guard of guards) {
    if (typeof guard === 'function') yield* namesUsedBy(machine, [], builtInGuard(guard)?.guards ?? []);
    else if (guard) yield ['guards', nameOf(guard)];
  }
}

const invokedBy = (node: AnyStateNode): unknown[] =>
  ([node.config.invoke ?? []].flat() as { src: unknown }[]).map(({ src }) => src);

/** The named implementations that a machine's chart refers to. A name may come more than once. */
export function namesUsedIn(machine: AnyStateMachine): [ImplementationKind, string][] {
  return stateNodesOf(machine).flatMap((node) => {
    const guards = transitionsOf(node)
      .flat()
      .map((transition): unknown => transition.guard);
    const invoked = invokedBy(node).filter((src) => typeof src === 'string');
    return [
      ...namesUsedBy(machine, actionsIn(node), guards),
      ...invoked.map((src): [ImplementationKind, string] => ['actors', src]),
    ];
  });
}

/** XState ignores an action it cannot find and fires an unknown delay at once; either would make a check meaningless. */
export function requireImplementations(machine: AnyStateMachine, seen = new Set<AnyStateMachine>()): void {
  seen.add(machine);
  for (const [kind, name] of namesUsedIn(machine))
    if (machine.implementations[kind][name] === undefined) throw unimplemented(machine, kind, name);
  const children = [...Object.values(machine.implementations.actors), ...stateNodesOf(machine).flatMap(invokedBy)];
  for (const child of children) if (isMachine(child) && !seen.has(child)) requireImplementations(child, seen);
}

export function isActorLogic(value: unknown): value is AnyActorLogic {
  const { transition, getInitialSnapshot } = (value ?? {}) as Partial<AnyActorLogic>;
  return typeof transition === 'function' && typeof getInitialSnapshot === 'function';
}

export function requireActorLogic(logic: unknown, nodeId: string): asserts logic is AnyActorLogic {
  if (isActorLogic(logic)) return;
  const version4 = typeof logic === 'object' && logic !== null && 'withConfig' in logic;
  throw new InputError(
    version4
      ? `The machine of node "${nodeId}" was made by XState 4. Statequake needs XState 5: see https://stately.ai/docs/migration.`
      : `The machine of node "${nodeId}" is not a state machine or other actor logic. Pass what createMachine(), ` +
          'fromPromise() or fromCallback() returns, not an actor, a config or a function.',
  );
}

/** Throws an `InputError` if a property gives `matches` what no state value could be. `keys` are the states' names. */
export function requirePattern(pattern: unknown, keys: ReadonlySet<string>): void {
  if (typeof pattern === 'string') return;
  if (typeof pattern !== 'object' || pattern === null || Array.isArray(pattern)) {
    const given = Array.isArray(pattern) ? 'a list. Ask about each state by itself' : String(pattern as string);
    throw new InputError(`\`matches\` takes a state, as in 'a.b' or { a: 'b' }, but a property gave it ${given}.`);
  }
  for (const key in pattern) {
    if (key.includes('.') && !keys.has(key)) {
      throw new InputError(
        `A property gave \`matches\` the key "${key}", which XState takes for the name of one state, so it can never ` +
          "match. Write the whole path as one text, as in 'a.b.c', or nest it, as in { a: { b: 'c' } }.",
      );
    }
    requirePattern(Reflect.get(pattern, key), keys);
  }
}
