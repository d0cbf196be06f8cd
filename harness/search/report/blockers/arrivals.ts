// Which events the machines of a run were given, and what came of each. XState's inspection shows those within a node too.

import type { AnyActor, AnyMachineSnapshot, InspectionEvent } from 'xstate';
import { Chart } from '../../../actors/chart/chart.ts';
import { outlineOf } from '../../../actors/chart/outline-of.ts';
import { traced } from '../../../base/plain.ts';
import { brief } from '../../../base/text.ts';
import type { State } from '../../../model/outline.ts';
import type { Message } from '../../../world/due.ts';
import { Watcher } from '../../../world/hooks.ts';
import type { Step } from '../../../world/step.ts';

const ERROR_WIDTH = 160;

/** The first time that a machine was given one type of event in one state. */
export interface Arrival {
  readonly type: string;
  at: number;
  readonly before: State;
  readonly after: State;
  readonly isTaken: boolean;
  /** What a child failed with, if that is the event. */
  readonly error: string | undefined;
}

export interface SeenMachine {
  readonly chart: Chart;
  /** Its node, and its own name, which for a child is `node/id`. */
  node: string;
  name: string;
  readonly arrivals: Map<string, Arrival>;
  state: State | undefined;
  /** The types of all the events that were sent to it, even if it did not live to finish with them. */
  readonly given: Set<string>;
}

export class Arrivals extends Watcher {
  readonly machines = new Map<AnyActor, SeenMachine>();
  /** The first message of each type to each node. */
  readonly sent = new Map<string, Message>();
  /** What has yet to learn which step it was in. */
  private unplaced: ((step: Step) => void)[] = [];

  override stepped(step: Step): void {
    for (const place of this.unplaced.splice(0)) place(step);
    for (const message of step.sent) {
      const key = `${message.to}\n${message.event.type}`;
      if (!this.sent.has(key)) this.sent.set(key, message);
    }
  }

  see(seen: InspectionEvent): void {
    if (seen.type === '@xstate.event') this.machines.get(seen.actorRef as AnyActor)?.given.add(seen.event.type);
    if (seen.type !== '@xstate.microstep' && seen.type !== '@xstate.snapshot') return;
    const machine = this.machineOf(seen.actorRef as AnyActor);
    const snapshot = seen.snapshot as AnyMachineSnapshot;
    if (!machine || snapshot.value === undefined) return;
    const after = machine.chart.stateOf(snapshot);
    const before = machine.state ?? after;
    machine.state = after;
    if (seen.type !== '@xstate.microstep') return;
    const { event, _transitions: taken } = seen;
    const key = `${event.type}\n${before.label}`;
    // An `always` goes by the event that came before it.
    if (machine.arrivals.has(key) || taken.some(({ eventType }) => eventType === '')) return;
    const error = event.type.startsWith('xstate.error.actor.') ? brief(traced(event.error), ERROR_WIDTH) : undefined;
    const arrival = { type: event.type, at: 0, before, after, isTaken: taken.length > 0, error };
    machine.arrivals.set(key, arrival);
    this.unplaced.push(({ at }) => (arrival.at = at));
  }

  private machineOf(actor: AnyActor): SeenMachine | undefined {
    if (this.machines.has(actor)) return this.machines.get(actor);
    const chart = actor.logic && outlineOf(actor.logic);
    if (!(chart instanceof Chart)) return undefined;
    const machine: SeenMachine = { chart, node: '', name: '', arrivals: new Map(), state: undefined, given: new Set() };
    this.machines.set(actor, machine);
    this.unplaced.push(({ node }) => {
      Object.assign(machine, { node, name: actor.sessionId === node ? node : `${node}/${actor.id}` });
    });
    return machine;
  }
}
