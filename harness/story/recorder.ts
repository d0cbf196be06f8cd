import { format } from 'node:util';
import type { AnyEventObject } from 'xstate';
import { traced } from '../base/plain.ts';
import { brief } from '../base/text.ts';
import { kindNamed } from '../faults/kinds.ts';
import type { Outline, State, Transition } from '../model/outline.ts';
import type { Actor, ChildActivity } from '../model/process.ts';
import type { PropertyData } from '../model/properties.ts';
import type { System, WorldGraph } from '../model/system.ts';
import { DiskLog } from '../devices/disk/log.ts';
import { StorageLog } from '../devices/storage/log.ts';
import type { Trace, TraceChild, TraceMessage, TraceStep } from '../model/trace.ts';
import type { World } from '../model/world.ts';
import type { Input, Message, Timer } from '../world/due.ts';
import type { FaultLog, Strike } from '../world/fault-log.ts';
import type { SimPromise } from '../world/promise.ts';
import type { RunState } from '../world/state.ts';
import type { Step } from '../world/step.ts';
import { Fingerprint } from '../checks/fingerprint.ts';
import { Histories } from './history.ts';
import { Interludes } from './interludes.ts';
import { ObserverLog } from './observer-log.ts';
import { actsUnseen } from './unseen.ts';

interface SentMessage {
  readonly index: number;
  /** Taken as it leaves, since its receiver may change it. */
  readonly event: AnyEventObject;
  readonly copyOf?: number;
  receivedBy?: number;
  lostAfter?: number;
}

/** How a step's code left its node and the world. */
type StateAfterStep = Pick<TraceStep, 'status' | 'context' | 'children' | 'graph' | 'files'>;

function defined<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}

/** A state that an `always` leaves at once does not count, since the machine never waits in it. */
function passedThrough(transitions: readonly Transition[], end: State | undefined): string[] | undefined {
  const last = transitions.findLastIndex(({ event }) => event !== 'always');
  const transient = new Set(transitions.flatMap(({ event, source }) => (event === 'always' ? [source] : [])));
  const passed = transitions
    .slice(0, Math.max(0, last))
    .flatMap(({ targets, chart }) => targets.filter((path) => chart.statePaths.includes(path)))
    .filter((path) => !transient.has(path) && !end?.paths.includes(path));
  return passed.length > 0 ? [...new Set(passed)] : undefined;
}

/** Records a whole run as a `Trace`. */
export class Recorder extends Fingerprint {
  private readonly steps: TraceStep[] = [];
  private readonly sent = new Map<Message, SentMessage>();
  private readonly contexts = new Map<string, unknown>();
  /** How each child was last listed. */
  private readonly children = new WeakMap<Actor, TraceChild>();
  private readonly promises = new Map<SimPromise, { readonly index: number; receivedBy?: number }>();
  /** The steps that learnt of a fault. */
  private readonly news = new Map<number, Strike>();
  /** Those that have not fired. */
  private readonly timers = new Set<Timer>();
  private readonly missedEvents: Trace['missed'][number][] = [];
  private readonly interludes = new Interludes();
  private readonly storage = new StorageLog();
  private readonly disks = new DiskLog();
  /** Taken before the faults of the present step struck. */
  private stateAfter: StateAfterStep | undefined = undefined;
  private transitions: Transition[] = [];
  private logs: string[] = [];
  private notes: string[] = [];
  private graph: unknown = undefined;
  private readonly graphOf: System['graph'];
  /** The logic of each child in the trace. */
  readonly outlines = new WeakMap<TraceChild, Outline>();
  readonly observers: ObserverLog;
  readonly histories: Histories;

  /** Without a system, it follows no graph, observers or histories. */
  constructor(system: Pick<System, 'graph' | 'observers' | 'properties'> | undefined) {
    super();
    this.graphOf = system?.graph;
    this.observers = new ObserverLog(system?.observers ?? []);
    this.histories = new Histories((system?.properties ?? []) as unknown as PropertyData[]);
  }

  override took(transition: Transition): void {
    this.transitions.push(transition);
  }

  override logged(args: unknown[]): void {
    this.logs.push(format(...args));
  }

  override noted(text: string): void {
    this.notes.push(text);
  }

  override chose(option: unknown): void {
    this.noted(`chooses ${brief(traced(option), 60)}`);
  }

  override timerSet(timer: Timer): void {
    this.timers.add(timer);
  }

  override missed({ at, target, detail }: Input): void {
    const step = this.steps.length - 1;
    this.interludes.all.push({ kind: 'missed', subject: this.missedEvents.length, at, step });
    this.missedEvents.push({ at, node: target.id, event: traced(detail) as AnyEventObject, step });
  }

  override duplicated(copy: Message, original: Message): void {
    const copyOf = this.post(original);
    this.sent.set(copy, { index: this.sent.size, event: this.sent.get(original)!.event, copyOf });
  }

  private post(message: Message): number {
    if (!this.sent.has(message)) {
      this.sent.set(message, { index: this.sent.size, event: traced(message.event) as AnyEventObject });
    }
    return this.sent.get(message)!.index;
  }

  private childOf({ actor, path, transitions, ignored }: ChildActivity): TraceChild {
    const last = this.children.get(actor);
    const { state, status } = actor;
    const context = traced(actor.context, last?.context);
    const child = defined({
      path,
      transitions: transitions.map(({ name }) => name),
      through: passedThrough(transitions, state),
      ignored: ignored.length > 0 ? ignored : undefined,
      value: state?.value,
      state: state?.label,
      status,
      context,
      error: status === 'error' ? traced(actor.error) : undefined,
      changed: state?.label !== last?.state || status !== last?.status || context !== last.context,
    });
    this.children.set(actor, child);
    this.outlines.set(child, actor.outline);
    return child;
  }

  /** The scenario's graph, if it is not what it last was. */
  private nextGraph(world: World): WorldGraph | undefined {
    const last = this.graph;
    this.graph = this.graphOf && traced(this.graphOf(world), last);
    return this.graph === last ? undefined : (this.graph as WorldGraph);
  }

  private dataOf({ node, target }: Step): Omit<StateAfterStep, 'graph' | 'files'> {
    const all = [...target.life!.process.activity].map((activity) => this.childOf(activity));
    // A child that has ended comes before the one that has taken its id.
    const running = new Set(all.flatMap(({ path, status }) => (status === 'active' ? [path] : [])));
    const isReplaced = ({ path, status }: TraceChild): boolean => status !== 'active' && running.has(path);
    const children = all.toSorted((a, b) => Number(isReplaced(b)) - Number(isReplaced(a)));
    const context = traced(target.context, this.contexts.get(node));
    this.contexts.set(node, context);
    return { status: target.status, context, children: children.length > 0 ? children : undefined };
  }

  private resultsIn({ promises, index }: Step): TraceStep['results'] {
    const results = promises
      .filter(
        ({ settledIn, cause, dueAt, delay }) =>
          settledIn === index && cause < index && dueAt === undefined && delay === 0,
      )
      .filter(({ isRequest }) => !isRequest)
      .map((promise) => {
        const known = this.promises.get(promise)!;
        known.receivedBy = index;
        return { promise: known.index, event: traced(promise.event) as AnyEventObject };
      });
    return results.length > 0 ? results : undefined;
  }

  private stateAfterCode(step: Step, world: World): StateAfterStep {
    return { ...this.dataOf(step), graph: this.nextGraph(world), files: this.disks.after(step) };
  }

  override ran(step: Step, world: World): void {
    this.stateAfter = this.stateAfterCode(step, world);
  }

  override faultActed(log: FaultLog, world: World): void {
    const step = this.steps.length - (this.stateAfter ? 0 : 1);
    // Before the first step no node has a context to make a graph from.
    this.interludes.noteFaults(log, step, () =>
      step < 0 ? {} : { graph: this.nextGraph(world), files: this.disks.changes() },
    );
  }

  override lost(message: Message): void {
    const sent = this.sent.get(message);
    if (sent) sent.lostAfter = this.steps.length + this.interludes.all.length;
  }

  override stepped(step: Step, world?: World): void {
    super.stepped(step);
    // The observers have yet to see this step.
    this.observers.note(world!, step.index - 1);
    this.histories.note(world!, step.index);
    const { node, target, due, message } = step;
    if (due.kind === 'timer') this.timers.delete(due);
    const delivery = message && this.sent.get(message);
    if (delivery) delivery.receivedBy = step.index;
    for (const promise of step.promises)
      if (!this.promises.has(promise) && (!promise.isRequest || promise.isTargeted))
        this.promises.set(promise, { index: this.promises.size });
    const result = due.kind === 'promise' ? this.promises.get(due.detail) : undefined;
    if (result) result.receivedBy = step.index;
    if (due.kind === 'platform' && due.detail.strike) this.news.set(step.index, due.detail.strike);
    const { status, context, children, graph, files } = this.stateAfter ?? this.stateAfterCode(step, world!);
    const isUndone = step.saved !== undefined && !target.up;
    this.steps.push(
      defined({
        at: step.at,
        node,
        kind: step.kind,
        event: delivery?.event ?? (traced(step.event) as AnyEventObject),
        message: delivery?.index,
        isPacket: step.isPacket || undefined,
        promise: result?.index,
        results: this.resultsIn(step),
        cause: due.cause < 0 ? undefined : due.cause,
        child: message?.child?.ref.id,
        transitions: this.transitions.map(({ name }) => name),
        through: passedThrough(this.transitions, step.after),
        value: step.after?.value,
        state: step.after?.label ?? '',
        status,
        context,
        sent: [...step.sent, ...step.unsent].map((sent) => this.post(sent)),
        children,
        kept: isUndone
          ? defined({ value: target.state?.value, state: target.state?.label ?? '', ...this.dataOf(step) })
          : undefined,
        storage: this.storage.after(step, this.notes.length > 0),
        files,
        emitted: step.emitted.length > 0 ? (traced(step.emitted) as AnyEventObject[]) : undefined,
        localNow: target.clock.wall,
        readsClock: step.clockReads > 0 || undefined,
        actsUnseen: actsUnseen(step, this.transitions) || undefined,
        isMinor: (due.kind === 'platform' && due.detail.isMinor) || undefined,
        notes: this.notes.length > 0 ? this.notes : undefined,
        logs: this.logs.length > 0 ? this.logs : undefined,
        graph,
      }),
    );
    this.stateAfter = undefined;
    this.transitions = [];
    this.logs = [];
    this.notes = [];
  }

  trace({ faultLog, plan, now }: RunState): Trace {
    const indexes = new Map<Strike | undefined, number>(faultLog.strikes.map((strike, index) => [strike, index]));
    const messages = [...this.sent].map(([message, { event, copyOf, receivedBy, lostAfter }]): TraceMessage => {
      const { from, to, fate, cause, strike, stoppedBy, heldBy, order, port } = message;
      return defined({
        from,
        to,
        event,
        isPacket: port && (true as const),
        sentBy: cause,
        arrivesAt: order === 0 ? undefined : message.at,
        receivedBy,
        fate,
        lostAfter,
        copyOf,
        fault: indexes.get(stoppedBy ?? strike ?? heldBy),
        delayedBy: copyOf === undefined && (strike ?? heldBy) !== stoppedBy ? indexes.get(strike ?? heldBy) : undefined,
      });
    });
    const promises = [...this.promises].map(([{ names, id, cause, strikes, settledIn, isRequest }, { receivedBy }]) =>
      defined({
        actor: names[0] ?? id,
        startedBy: cause,
        settledBy: settledIn,
        isRequest: isRequest || undefined,
        receivedBy,
        faults: strikes.map((strike) => indexes.get(strike)!),
      }),
    );
    const lostTimers = new Map<Strike | undefined, string[]>();
    for (const { owner, alarm, cleared, target } of this.timers) {
      const { endedBy } = owner;
      const lost = endedBy && !cleared && !(alarm.delayed && target.planned.spec.rearmTimers);
      if (lost) lostTimers.set(endedBy, [...(lostTimers.get(endedBy) ?? []), alarm.event.type]);
    }
    const faults = faultLog.strikes.map((strike) => {
      const { fault, at, endedAt, step } = strike;
      const kind = kindNamed(fault.kind);
      return defined({
        fault,
        text: kind.describe(fault, strike),
        episode: kind.strikes === 'at a moment' ? kind.episode(fault, strike) : undefined,
        effect: kind.strikes === 'a promise' ? kind.effect(fault) : undefined,
        at,
        endedAt,
        step,
        lostTimers: lostTimers.get(strike),
      });
    });
    return {
      nodes: plan.nodes.map(({ id }) => id),
      steps: this.steps.map((step, i) => (this.news.has(i) ? { ...step, fault: indexes.get(this.news.get(i)) } : step)),
      messages,
      promises,
      faults,
      missed: this.missedEvents,
      interludes: this.interludes.all,
      endedAt: now,
    };
  }
}
