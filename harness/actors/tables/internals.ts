// What the table engine reads of XState's private fields is here. `internalsAreRecognised` guards it, and `strict.ts`.

import {
  and,
  type AnyEventObject,
  type AnyMachineSnapshot,
  type AnyStateMachine,
  type AnyStateNode,
  type AnyTransitionDefinition,
  assign,
  cancel,
  emit,
  enqueueActions,
  log,
  not,
  or,
  raise,
  sendTo,
  stateIn,
} from 'xstate';
import type { ImplementationKind } from '../validate.ts';
import { rebuild, stateNodesOf, transitionsOf } from '../walk.ts';
import { Do, type Guard, type GuardArgs, Op, Unsupported } from './ops.ts';

type Fields = Record<string, unknown>;
type Reference = string | { type: string; params?: unknown };

const nameOf = (reference: Reference): string => (typeof reference === 'string' ? reference : reference.type);
const paramsOf = (reference: unknown): unknown =>
  typeof reference === 'object' ? (reference as Fields).params : undefined;

/** Whether the installed XState keeps built-in actions and guards in the fields that this file reads. */
export function internalsAreRecognised(): boolean {
  const event = { type: 'e' };
  const timing = { id: 'i', delay: 1 };
  const yes = (): boolean => true;
  const expected: [built: unknown, fields: string[]][] = [
    [assign({}), ['type', 'resolve', 'assignment']],
    [sendTo('t', event, timing), ['type', 'resolve', 'retryResolve', 'execute', 'to', 'event', 'id', 'delay']],
    [raise(event, timing), ['type', 'resolve', 'execute', 'event', 'id', 'delay']],
    [cancel('i'), ['type', 'resolve', 'execute', 'sendId']],
    [enqueueActions(yes), ['type', 'resolve', 'collect']],
    [emit(event), ['type', 'resolve', 'execute', 'event']],
    [log('v', 'l'), ['type', 'resolve', 'execute', 'value', 'label']],
    [stateIn('s'), ['check', 'stateValue']],
    ...[and([yes]), or([yes]), not(yes)].map((guard): [unknown, string[]] => [guard, ['check', 'guards']]),
  ];
  return expected.every(
    ([built, fields]) =>
      Object.keys(built as Fields)
        .toSorted()
        .join() === fields.toSorted().join(),
  );
}

/** The named implementations that some actions and guards refer to, directly or through built-in ones. */
export function* namesUsedBy(
  machine: AnyStateMachine,
  actions: readonly unknown[],
  guards: readonly unknown[],
): Generator<[ImplementationKind, string]> {
  for (const action of actions) {
    const name = typeof action === 'function' ? undefined : nameOf(action as Reference);
    if (name !== undefined) yield ['actions', name];
    const { delay, src } = ((name === undefined ? action : machine.implementations.actions[name]) ?? {}) as Fields;
    if (typeof delay === 'string') yield ['delays', delay];
    if (typeof src === 'string') yield ['actors', src];
  }
  for (const guard of guards) {
    if (typeof guard === 'function') yield* namesUsedBy(machine, [], (guard as { guards?: unknown[] }).guards ?? []);
    else if (guard) yield ['guards', nameOf(guard as Reference)];
  }
}

function translate(action: Fields): Op {
  if (!('resolve' in action)) return new Op(Do.custom, action);
  switch (action.type) {
    case 'xstate.assign':
      return new Op(Do.assign, action.assignment);
    case 'xstate.sendTo':
      return new Op(Do.sendTo, action.event, action.to, action.id, action.delay);
    case 'xstate.raise':
      return new Op(Do.raise, action.event, undefined, action.id, action.delay);
    case 'xstate.cancel':
      return new Op(Do.cancel, undefined, undefined, action.sendId);
    case 'xstate.enqueueActions':
      return new Op(Do.enqueue, action.collect);
    case 'xstate.emit':
      return new Op(Do.emit, action.event);
    case 'xstate.log':
      return new Op(Do.log, action.value, action.label);
    default:
      throw new Unsupported(`it uses ${String(action.type).replace('xstate.', '')}`);
  }
}

export function compileAction(machine: AnyStateMachine, action: unknown): Op {
  const resolved: unknown =
    typeof action === 'function' ? action : machine.implementations.actions[nameOf(action as Reference)];
  const op = translate(resolved as Fields);
  op.params = paramsOf(action);
  return op;
}

export function compileGuard(machine: AnyStateMachine, guard: unknown): Guard {
  const resolved: unknown =
    typeof guard === 'function' ? guard : machine.implementations.guards[nameOf(guard as Reference)];
  if (!resolved) throw new Unsupported('it checks a guard that has no implementation');
  if (typeof resolved !== 'function') return compileGuard(machine, resolved);
  if (!('check' in resolved)) {
    const test = resolved as (args: GuardArgs, params: unknown) => unknown;
    const params = paramsOf(guard);
    // Most guards need no wrapper. One that could see the third argument gets one.
    if (params === undefined && test.length === 1) return test;
    if (typeof params !== 'function') return (args) => test(args, params);
    return (args) => test(args, (params as (args: GuardArgs) => unknown)(args));
  }
  const { check, stateValue, guards } = resolved as unknown as Fields;
  if (!guards) return (_, __, active) => active.isIn(stateValue);
  const parts = (guards as unknown[]).map((part) => compileGuard(machine, part));
  const checkOf = (built: unknown): unknown => (built as Fields).check;
  if (check === checkOf(not(() => true))) return (args, _, active) => !parts[0](args, undefined, active);
  if (check === checkOf(and([]))) return (args, _, active) => parts.every((part) => part(args, undefined, active));
  if (check === checkOf(or([]))) return (args, _, active) => parts.some((part) => part(args, undefined, active));
  throw new Unsupported('its guards come from another copy of XState');
}

/** What XState does in one microstep, whatever the context and the event are. */
export interface Recording {
  readonly ops: Op[];
  readonly snapshot: AnyMachineSnapshot;
  /** The transitions that were not pre-empted by others. */
  readonly taken: AnyTransitionDefinition[];
}

/**
 * Asks XState's own algorithm what a microstep does. It works on a copy of the machine in which every action is a
 * marker that records itself, every guard records itself and fails, and nothing follows from `always` or done events.
 * Its methods take and return the state nodes and transitions of the real machine, and snapshots of the copy.
 */
export class Probe {
  private readonly copy: AnyStateMachine;
  private readonly twins = new Map<object, object>();
  private ops: Op[] = [];
  private seen: AnyTransitionDefinition[] = [];
  private queue: AnyEventObject[] = [];
  private chosen: AnyTransitionDefinition[] | undefined;
  private readonly scope = {
    self: {},
    system: { _sendInspectionEvent: (): void => {} },
    actionExecutor: (): void => {},
  } as never;

  constructor(private readonly machine: AnyStateMachine) {
    this.copy = rebuild(machine, {});
    const copies = stateNodesOf(this.copy);
    stateNodesOf(machine).forEach((node, index) => this.instrument(node, copies[index]));
    this.copy.getTransitionData = (_, event: AnyEventObject) => {
      const { chosen } = this;
      this.chosen = undefined;
      if (!chosen) this.ops.push(doneState(event), ...this.queue.splice(0).map(doneState));
      return chosen ?? [];
    };
  }

  private instrument(node: AnyStateNode, copy: AnyStateNode): void {
    if (node.invoke.length > 0) throw new Unsupported('it invokes actors');
    this.twins.set(node, copy).set(copy, node);
    const mark = (actions: readonly unknown[], also?: () => void): never[] => [
      this.marker(() => {
        also?.();
        for (const action of actions) this.ops.push(compileAction(this.machine, action));
      }),
    ];
    copy.entry = mark(node.entry);
    copy.exit = mark(node.exit);
    copy.initial.actions = mark(node.initial.actions);
    const copies = transitionsOf(copy).flat();
    for (const [index, transition] of transitionsOf(node).flat().entries()) {
      const see = (): void => void this.seen.push(transition);
      this.twins.set(transition, Object.assign(copies[index], { actions: mark(transition.actions, see), guard: see }));
    }
    copy.always = undefined;
    const output: unknown = node.output;
    if (output === undefined) return;
    copy.output = node.parent
      ? () => ({ of: output })
      : ({ event }: { event: AnyEventObject }) =>
          this.ops.push(new Op(Do.finish, output, doneState(event).what, event.type));
  }

  /** A built-in action, since only those see the queue of raised events and so where done events fall among actions. */
  private marker(record: () => void): never {
    const resolve = (
      ...args: [unknown, unknown, unknown, unknown, unknown, { internalQueue: AnyEventObject[] }]
    ): unknown[] => {
      this.queue = args[5].internalQueue;
      this.ops.push(...this.queue.splice(0).map(doneState));
      record();
      return [args[1]];
    };
    return Object.assign(() => {}, { resolve }) as never;
  }

  private record(run: () => AnyMachineSnapshot): Recording {
    this.ops = [];
    this.seen = [];
    const snapshot = run();
    if (snapshot.status === 'error') throw snapshot.error;
    return { ops: this.ops, snapshot, taken: this.seen };
  }

  initial(): Recording {
    return this.record(() => this.copy.getInitialSnapshot(this.scope, undefined));
  }

  microstep(from: AnyMachineSnapshot, transitions: readonly AnyTransitionDefinition[]): Recording {
    this.chosen = transitions.map((transition) => this.twins.get(transition) as AnyTransitionDefinition);
    return this.record(() => this.copy.transition(from, { type: 'probe' }, this.scope));
  }

  restore(persisted: unknown): AnyMachineSnapshot {
    return this.copy.restoreSnapshot(persisted as never, this.scope);
  }

  /** The transitions that one state node tries for an event type, in order. */
  candidates(node: AnyStateNode, from: AnyMachineSnapshot, type: string): AnyTransitionDefinition[] {
    this.seen = [];
    (this.twins.get(node) as AnyStateNode & { next(from: unknown, event: unknown): void }).next(from, { type });
    return this.seen;
  }

  /** The active state nodes, in the order in which XState holds them. The order decides among `always` transitions. */
  activeNodes(snapshot: AnyMachineSnapshot): AnyStateNode[] {
    return snapshot._nodes.map((node) => this.twins.get(node) as AnyStateNode);
  }

  /** Tells apart the snapshots that can behave differently: by active nodes, their order, and history. */
  keyOf(snapshot: AnyMachineSnapshot): string {
    const orders = (nodes: AnyStateNode[]): number[] => nodes.map((node) => node.order);
    const history = Object.entries(snapshot.historyValue).map(([id, nodes]) => [id, orders(nodes)]);
    return JSON.stringify([snapshot.status, orders(snapshot._nodes), history]);
  }

  /** A snapshot of the real machine. */
  realSnapshot(snapshot: AnyMachineSnapshot, context: unknown, output: unknown): AnyMachineSnapshot {
    return {
      ...snapshot,
      machine: this.machine,
      _nodes: this.activeNodes(snapshot),
      context,
      output,
    } as AnyMachineSnapshot;
  }
}

function doneState({ type, output }: AnyEventObject): Op {
  return new Op(Do.doneState, (output as { of: unknown } | undefined)?.of, undefined, type);
}
