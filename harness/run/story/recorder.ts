import { format } from 'node:util';
import type { AnyEventObject } from 'xstate';
import type { TransitionInfo } from '../../actors/chart.ts';
import { plain } from '../../base/plain.ts';
import { describeFault } from '../../faults/describe.ts';
import type { System, WorldGraph } from '../../model/system.ts';
import type { Trace, TraceMessage, TraceStep } from '../../model/trace.ts';
import type { World } from '../../model/world.ts';
import type { Strike } from '../../world/fault-log.ts';
import type { Simulation } from '../../world/simulation.ts';
import type { Task } from '../../world/task.ts';
import { Fingerprint } from './fingerprint.ts';

interface Posted {
  readonly index: number;
  /** Taken as it leaves, since its receiver may change it. */
  readonly event: AnyEventObject;
  readonly copyOf?: number;
}

function defined<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}

/** Records a whole run as a `Trace`. */
export class Recorder extends Fingerprint {
  private readonly steps: TraceStep[] = [];
  private readonly posted = new Map<Task, Posted>();
  private readonly contexts = new Map<string, unknown>();
  /** Those that have not fired. */
  private readonly timers = new Set<Task>();
  private readonly missedEvents: Trace['missed'][number][] = [];
  private transitions: string[] = [];
  private logs: string[] = [];
  private graph: unknown = undefined;

  constructor(private readonly graphOf: System['graph']) {
    super();
  }

  override took(transition: TransitionInfo): void {
    this.transitions.push(transition.name);
  }

  override logged(args: unknown[]): void {
    this.logs.push(format(...args));
  }

  override timerSet(timer: Task): void {
    this.timers.add(timer);
  }

  override missed({ at, node, event }: Task): void {
    this.missedEvents.push({ at, node, event: plain(event) as AnyEventObject, step: this.steps.length - 1 });
  }

  override duplicated(copy: Task, original: Task): void {
    const copyOf = this.post(original);
    this.posted.set(copy, { index: this.posted.size, event: this.posted.get(original)!.event, copyOf });
  }

  private post(message: Task): number {
    if (!this.posted.has(message)) {
      this.posted.set(message, { index: this.posted.size, event: plain(message.event) as AnyEventObject });
    }
    return this.posted.get(message)!.index;
  }

  override stepped(step: Task, world?: World): void {
    super.stepped(step);
    const { node, target } = step;
    this.timers.delete(step);
    const delivery = this.posted.get(step);
    const context = plain(target.context, this.contexts.get(node));
    const graph = this.graphOf && plain(this.graphOf(world!), this.graph);
    this.steps.push(
      defined({
        at: step.at,
        node,
        kind: step.kind,
        event: delivery?.event ?? (plain(step.event) as AnyEventObject),
        message: delivery?.index,
        cause: step.cause < 0 ? undefined : step.cause,
        child: step.child?.ref.id,
        transitions: this.transitions,
        value: step.after?.value,
        state: step.after?.label ?? '',
        status: target.status,
        context,
        sent: [...step.sent, ...step.unsent].map((message) => this.post(message)),
        logs: this.logs.length > 0 ? this.logs : undefined,
        graph: graph === this.graph ? undefined : (graph as WorldGraph),
      }),
    );
    this.contexts.set(node, context);
    this.graph = graph;
    this.transitions = [];
    this.logs = [];
  }

  trace({ faultLog, plan, now }: Simulation): Trace {
    const indexes = new Map<Strike | undefined, number>(faultLog.strikes.map((strike, index) => [strike, index]));
    const messages = [...this.posted].map(([message, { event, copyOf }]): TraceMessage => {
      const { from, to, fate, cause, index, strike, stoppedBy, order } = message;
      return defined({
        from,
        to,
        event,
        sentBy: cause,
        arrivesAt: order === 0 ? undefined : message.at,
        receivedBy: index < 0 ? undefined : index,
        fate,
        copyOf,
        fault: indexes.get(stoppedBy ?? strike),
        delayedBy: strike?.fault.kind === 'delay' ? indexes.get(strike) : undefined,
      });
    });
    const lostTimers = new Map<Strike | undefined, string[]>();
    for (const { owner, alarm, event, target } of this.timers) {
      const lost = owner!.crash && alarm && !(alarm.delayed && target.planned.spec.rearmTimers);
      if (lost) lostTimers.set(owner!.crash, [...(lostTimers.get(owner!.crash) ?? []), event.type]);
    }
    const faults = faultLog.strikes.map((strike) => {
      const { fault, at, endedAt, step, sendsInStep } = strike;
      return defined({
        fault,
        text: describeFault(fault, sendsInStep),
        at,
        endedAt,
        step,
        lostTimers: lostTimers.get(strike),
      });
    });
    return {
      nodes: plan.nodes.map(({ id }) => id),
      steps: this.steps,
      messages,
      faults,
      missed: this.missedEvents,
      endedAt: now,
    };
  }
}
