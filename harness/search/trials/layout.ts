// What a report needs to know of a chart, as JSON data, since shards are merged without their machines.

import type { AnyStateNode } from 'xstate';
import { builtInGuard } from '../../actors/chart/adapter.ts';
import { enteredBelow, enteredBy, sentBy, statesIn } from '../../actors/chart/arrows.ts';
import type { Chart } from '../../actors/chart/chart.ts';
import { namesOf } from '../../actors/chart/promise-names.ts';
import { nameOf, pathOf, stateNodesOf } from '../../actors/chart/walk.ts';

/** A transition. */
export interface Way {
  /** As in the coverage. */
  readonly name: string;
  readonly source: string;
  readonly event: string;
  /** Its guard's name, which may be empty. */
  readonly guard: string | undefined;
  readonly enters: readonly string[];
  readonly doesNothing: boolean;
  /** For a state's `onDone`: the final states that lead to it. */
  readonly finals: readonly string[] | undefined;
  /** For an `after`: its delay, if that is a fixed one. */
  readonly delay: number | undefined;
}

export interface Invoked {
  readonly state: string;
  readonly id: string;
  /** What it goes by, the best first. */
  readonly names: readonly string[];
  readonly kind: 'promise' | 'machine' | 'other';
  /** The hash of its outline. */
  readonly chart: number | undefined;
}

export interface Layout {
  /** The states that it starts in, those that a shallow history may lead to, and the parallel ones. */
  readonly first: readonly string[];
  readonly restorable: readonly string[];
  readonly parallel: readonly string[];
  /** The alternatives for one event are in their order. */
  readonly ways: readonly Way[];
  readonly invoked: readonly Invoked[];
  /** The types of the events that its actions can be seen to send or raise. */
  readonly sends: readonly string[];
}

function finalsOf(node: AnyStateNode): AnyStateNode[] {
  return statesIn(node).flatMap((inner) =>
    inner.type === 'final' ? [inner] : node.type === 'parallel' ? finalsOf(inner) : [],
  );
}

function guardName(guard: unknown): string {
  if (typeof guard !== 'function') return nameOf(guard).replace(/^.*\s.*$/s, '"$&"');
  const builtIn = builtInGuard(guard);
  if (!builtIn) return guard.name === 'guard' ? '' : guard.name;
  const parts = builtIn.name === 'stateIn' ? [JSON.stringify(builtIn.state)] : builtIn.guards.map(guardName);
  return builtIn.name ? `${builtIn.name}(${parts.map((part) => part || '…').join(', ')})` : '';
}

function waysOf({ transitions, machine }: Chart): Way[] {
  return [...transitions].map(([transition, { name, source, event }]) => {
    const { guard, target, actions, source: node } = transition;
    const after: unknown = node.after.find(({ eventType }) => eventType === event)?.delay;
    const delay: unknown = typeof after === 'string' ? machine.implementations.delays[after] : after;
    return {
      name,
      source,
      event,
      guard: guard ? guardName(guard) : undefined,
      enters: enteredBy(transition).map(pathOf),
      doesNothing: !target && actions.length === 0,
      finals: event === `xstate.done.state.${node.id}` ? finalsOf(node).map(pathOf) : undefined,
      delay: typeof delay === 'number' ? delay : undefined,
    };
  });
}

function invokedBy({ machine, descendants }: Chart): Invoked[] {
  return stateNodesOf(machine).flatMap((node) =>
    node.invoke.map(({ src, id, systemId }) => {
      const child = descendants.find(({ names }) => names.includes(id) && names.includes(src as string));
      const { isPromise, outline } = child ?? descendants.find(({ names }) => names.includes(id)) ?? {};
      const kind = isPromise ? 'promise' : outline?.isMachine ? 'machine' : 'other';
      const names = namesOf({ src, id, sessionId: '' }, systemId);
      return { state: pathOf(node), id, names, kind, chart: outline?.hash };
    }),
  );
}

export function layoutOf(chart: Chart): Layout {
  const nodes = stateNodesOf(chart.machine);
  const remembering = nodes.filter(({ history }) => history === 'shallow').map(({ parent }) => parent!);
  return {
    first: enteredBelow(chart.machine.root, []).map(pathOf),
    restorable: remembering
      .flatMap(statesIn)
      .flatMap((state) => enteredBelow(state, []))
      .map(pathOf),
    parallel: nodes.filter(({ type }) => type === 'parallel').map(pathOf),
    ways: waysOf(chart),
    invoked: invokedBy(chart),
    sends: sentBy(chart.original),
  };
}
