import type { AnyActorLogic, AnyStateMachine } from 'xstate';
import { hashText } from '../../base/hash.ts';
import type { Descendant, Outline } from '../../model/outline.ts';
import { isProgramLogic } from '../../model/program.ts';
import { isServiceLogic } from '../../model/service.ts';
import { promiseLogicKind } from './actor-adapter.ts';
import { builtInAction } from './adapter.ts';
import { Chart } from './chart.ts';
import { isActorLogic, isMachine, requireImplementations } from './validate.ts';
import { actionsIn, stateNodesOf } from './walk.ts';

/** The outline of logic that is not a machine. */
function outlineOfOther(logic: AnyActorLogic): Outline {
  const name = isServiceLogic(logic)
    ? '(service)'
    : isProgramLogic(logic)
      ? '(program)'
      : promiseLogicKind(logic)
        ? '(promise)'
        : '(actor)';
  const hash = hashText(name + String(logic.config));
  const noStates = { statePaths: [], shownPaths: [], tags: new Set<string>(), transient: [], transitionNames: [] };
  return { name, isMachine: false, hash, ...noStates, descendants: [] };
}

/** The actors that a machine has in its `setup`, invokes or spawns by an action that can be seen. */
export function childrenOf(machine: AnyStateMachine): { logic: unknown; names: unknown[] }[] {
  const { actors, actions } = machine.implementations;
  const nodes = stateNodesOf(machine);
  const invoked = nodes.flatMap((node) =>
    ([node.config.invoke ?? []].flat() as { src: unknown }[]).map(({ src }, index) => ({ ...node.invoke[index], src })),
  );
  const spawned = [...nodes.flatMap(actionsIn), ...Object.values(actions)]
    .map(builtInAction)
    .filter((action) => action?.src !== undefined);
  return [
    ...Object.entries(actors).map(([name, logic]) => ({ logic, names: [name] })),
    ...[...invoked, ...spawned].map((child) => {
      const { src, id, systemId } = child!;
      return { logic: typeof src === 'string' ? actors[src] : src, names: [src, id, systemId] };
    }),
  ];
}

function descendantsOf(root: AnyStateMachine): Descendant[] {
  const found: Descendant[] = [];
  const machines = new Set([root]);
  for (const machine of machines) {
    for (const { logic, names } of childrenOf(machine)) {
      if (!isActorLogic(logic)) continue;
      if (isMachine(logic)) machines.add(logic);
      found.push({
        names: names.filter((name) => typeof name === 'string'),
        outline: outlineOf(logic),
        isPromise: promiseLogicKind(logic) !== undefined,
      });
    }
  }
  return found;
}

// An outline follows from its logic alone, and no run leaves a mark on it, so checks can share it. A test may put a spy
// among a machine's implementations, so it is kept with those that it was made from.
const outlines = new WeakMap<AnyActorLogic, { outline: Outline; implementations: unknown[] }>();

function implementationsOf(logic: AnyActorLogic): unknown[] {
  return isMachine(logic) ? Object.values(logic.implementations).flatMap((named) => Object.values(named)) : [];
}

/** The outline of some logic. Throws an `InputError` if it is a machine that lacks an implementation. */
export function outlineOf(logic: AnyActorLogic): Outline {
  const known = outlines.get(logic);
  const implementations = implementationsOf(logic);
  const isCurrent = known?.implementations.every((part, index) => part === implementations[index]);
  if (known && isCurrent) return known.outline;
  if (isMachine(logic)) requireImplementations(logic);
  const outline = isMachine(logic) ? new Chart(logic) : outlineOfOther(logic);
  outlines.set(logic, { outline, implementations });
  if (outline instanceof Chart) outline.descendants = descendantsOf(logic as AnyStateMachine);
  return outline;
}
