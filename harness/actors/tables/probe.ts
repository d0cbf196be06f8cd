import type {
  AnyEventObject,
  AnyMachineSnapshot,
  AnyStateMachine,
  AnyStateNode,
  AnyTransitionDefinition,
} from 'xstate';
import {
  activeNodesOf,
  chooseTransitionsBy,
  IDLE_SCOPE,
  markerAction,
  tryTransitions,
  withActiveNodes,
} from '../chart/adapter.ts';
import { rebuild, stateNodesOf, transitionsOf } from '../chart/walk.ts';
import { Do, Op, Unsupported } from './ops.ts';
import { compileAction } from './translate.ts';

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

  constructor(private readonly machine: AnyStateMachine) {
    this.copy = rebuild(machine, {});
    const copies = stateNodesOf(this.copy);
    stateNodesOf(machine).forEach((node, index) => this.instrument(node, copies[index]));
    chooseTransitionsBy(this.copy, (event) => {
      const { chosen } = this;
      this.chosen = undefined;
      if (!chosen) this.ops.push(doneState(event), ...this.queue.splice(0).map(doneState));
      return chosen ?? [];
    });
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
    return markerAction((raised) => {
      this.queue = raised;
      this.ops.push(...raised.splice(0).map(doneState));
      record();
    });
  }

  private record(run: () => AnyMachineSnapshot): Recording {
    this.ops = [];
    this.seen = [];
    const snapshot = run();
    if (snapshot.status === 'error') throw snapshot.error;
    return { ops: this.ops, snapshot, taken: this.seen };
  }

  initial(): Recording {
    return this.record(() => this.copy.getInitialSnapshot(IDLE_SCOPE, undefined));
  }

  microstep(from: AnyMachineSnapshot, transitions: readonly AnyTransitionDefinition[]): Recording {
    this.chosen = transitions.map((transition) => this.twins.get(transition) as AnyTransitionDefinition);
    return this.record(() => this.copy.transition(from, { type: 'probe' }, IDLE_SCOPE));
  }

  restore(persisted: unknown): AnyMachineSnapshot {
    return this.copy.restoreSnapshot(persisted as never, IDLE_SCOPE);
  }

  /** The transitions that one state node tries for an event type, in order. */
  candidates(node: AnyStateNode, from: AnyMachineSnapshot, type: string): AnyTransitionDefinition[] {
    this.seen = [];
    tryTransitions(this.twins.get(node) as AnyStateNode, from, type);
    return this.seen;
  }

  /** The active state nodes, in the order in which XState holds them. The order decides among `always` transitions. */
  activeNodes(snapshot: AnyMachineSnapshot): AnyStateNode[] {
    return activeNodesOf(snapshot).map((node) => this.twins.get(node) as AnyStateNode);
  }

  /** Tells apart the snapshots that can behave differently: by active nodes, their order, and history. */
  keyOf(snapshot: AnyMachineSnapshot): string {
    const orders = (nodes: AnyStateNode[]): number[] => nodes.map((node) => node.order);
    const history = Object.entries(snapshot.historyValue).map(([id, nodes]) => [id, orders(nodes)]);
    return JSON.stringify([snapshot.status, orders(activeNodesOf(snapshot)), history]);
  }

  /** A snapshot of the real machine. */
  realSnapshot(snapshot: AnyMachineSnapshot, context: unknown, output: unknown): AnyMachineSnapshot {
    return {
      ...withActiveNodes(snapshot, this.activeNodes(snapshot)),
      machine: this.machine,
      context,
      output,
    } as AnyMachineSnapshot;
  }
}

function doneState({ type, output }: AnyEventObject): Op {
  return new Op(Do.doneState, (output as { of: unknown } | undefined)?.of, undefined, type);
}
