// The settings that kinds of fault have in common.

import type { Fault, FaultKind, MessageName } from '../model/fault.ts';
import type { PromiseActorName } from '../model/logic-types.ts';
import type { Plan } from '../model/plan.ts';
import type { Machines, NodeId, World } from '../model/world.ts';
import type { SimPromise } from '../world/promise.ts';

export interface FaultScope<M = Machines> {
  /** The nodes it may strike; for a message, its sender or its receiver. Default: all. */
  readonly nodes?: readonly NodeId<M>[];
  /** It strikes only at moments when this is true. */
  readonly when?: (world: World<M>, fault: Fault) => boolean;
}

export interface CountedScope<M = Machines> extends FaultScope<M> {
  /** The most that one run may have. */
  readonly max: number;
}

export interface MessageFaultScope<M = Machines> extends CountedScope<M> {
  /** The event types it may strike. Default: all. */
  readonly types?: readonly string[];
}

export interface PromiseFaultScope<M = Machines> extends CountedScope<M> {
  /**
   * The promise actors it may strike, at any depth: by name in `setup`, id or system id. Of one that makes requests, it
   * strikes those. Default: all, but for those that wait for a socket, a file, a lock or another page. A node's own
   * logic is never struck as a promise actor.
   */
  readonly actors?: readonly PromiseActorName<M[keyof M]>[];
}

const scopes = new WeakMap<readonly string[], ReadonlySet<string>>();

export function mayStrikeNode({ nodes }: FaultScope, id: string): boolean {
  if (!nodes) return true;
  let scope = scopes.get(nodes);
  if (!scope) scopes.set(nodes, (scope = new Set(nodes)));
  return scope.has(id);
}

export function nodesInScope(plan: Plan, { nodes }: FaultScope): readonly string[] {
  return nodes ?? plan.nodes.map(({ id }) => id);
}

export function mayStrikeMessage(scope: Omit<MessageFaultScope, 'max'>, name: Required<MessageName>): boolean {
  const { from, to, type } = name;
  return (mayStrikeNode(scope, from) || mayStrikeNode(scope, to)) && (scope.types?.includes(type) ?? true);
}

/** `names` are all that a promise actor goes by. */
export function mayStrikePromise(
  scope: Omit<PromiseFaultScope, 'max'>,
  node: string,
  names: readonly string[],
): boolean {
  return mayStrikeNode(scope, node) && names.some((name) => scope.actors?.includes(name) ?? true);
}

/** Why a fault with some scope may not strike a promise actor or a request, if it may not. */
export function promiseOutOfScope(scope: Omit<PromiseFaultScope, 'max'>, promise: SimPromise): string | undefined {
  const { life, scopeNames, waitsFor } = promise;
  if (!mayStrikePromise(scope, life.id, scopeNames)) return 'its settings do not cover that actor';
  // Real code fails only if what it waits for does. To name an actor that makes no request is to say that it can fail.
  const isStub = promise.isRequest || !waitsFor || (waitsFor !== 'a request' && scope.actors !== undefined);
  return isStub ? undefined : 'that actor is no stub: it waits for a request, a socket or a lock';
}

/** Whether a promise actor might turn out to be no stub, if its body ran to its end. */
export function mayTurnOutReal({ nodes }: Plan, { isRequest, outcome }: SimPromise): boolean {
  return !isRequest && !outcome && nodes.some(({ site }) => site);
}

/** How many faults of a kind one run may have. */
export function budgetOf({ faults, nodes }: Pick<Plan, 'faults' | 'nodes'>, kind: FaultKind): number {
  const declared = faults[kind];
  return declared ? (declared.max ?? declared.nodes?.length ?? nodes.length) : 0;
}
