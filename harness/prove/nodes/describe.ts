// Puts the state of a running node into keys. Some state cannot be seen, such as the variables of a callback actor. While
// a node has any, two of its states are the same only if it came to them by the same steps.

import { getEventListeners } from 'node:events';
import { types } from 'node:util';
import type { AnyActor, AnyMachineSnapshot } from 'xstate';
import { isRunning, parentOf, scheduledIn } from '../../actors/chart/actor-adapter.ts';
import type { StockActor } from '../../actors/stock/stock-actor.ts';
import type { StockProcess } from '../../actors/stock/stock-process.ts';
import type { Ref } from '../../base/actor-ref.ts';
import { urgentAmong } from '../../schedulers/rules.ts';
import type { Timer } from '../../world/due.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import type { SimNode } from '../../world/node.ts';
import { type Refinements, StartOver } from '../refinements.ts';
import { identityOf, type StandIn, tryKeyOf, Writer } from './key.ts';
import type { MessageTable } from './message-table.ts';
import type { Saved, Stepper } from './stepper.ts';

export interface Description {
  /** The keys of its actors, of its timers and the results that it waits for, and of the timers' lengths if those count. */
  readonly actors: string;
  readonly pending: string;
  readonly lengths: string;
  /** Its actors' session ids, and how many it has given out. The keys leave those out. */
  readonly sessions: string;
  /** What it has whose state cannot be seen. */
  readonly hidden: string | undefined;
  /** Whether any of that is in a snapshot or a module, where guards, properties and a restart can get at it. */
  readonly isUnseen: boolean;
  readonly hasSubscribers: boolean;
  /** Whether it is one running machine, which a snapshot and its timers would bring back. */
  readonly isPlain: boolean;
}

const PATH_SHOWN = 8;

export class Describer {
  /** Of the description in progress. */
  private process!: StockProcess;
  private readonly met = new Set<StockActor>();
  private hidden: string | undefined;
  private hasRefs = false;
  private hasSubscribers = false;

  constructor(
    private readonly stepper: Stepper,
    private readonly messageTable: MessageTable,
    private readonly refinements: Refinements,
  ) {}

  /** For what properties and observers have been shown. */
  readonly standIn: StandIn = (value) =>
    this.stepper.constants.isSettled(value) ? identityOf(value) : this.messageTable.standIn(value);

  keyOfSaved({ snapshot, timers }: Saved): string | undefined {
    return tryKeyOf([snapshot.context, timers], this.messageTable.standIn);
  }

  /** As much as can be seen of some data of the node that was last described. */
  seenOf(data: unknown): string {
    return new Writer(this.inNode).keyOf(data);
  }

  private begin(node: SimNode): Writer {
    this.process = node.life!.process as StockProcess;
    this.met.clear();
    this.hidden = undefined;
    this.hasRefs = this.hasSubscribers = false;
    return new Writer(this.inNode);
  }

  describe(node: SimNode): Description {
    const { stepper, met } = this;
    const life = node.life as Incarnation;
    const writer = this.begin(node);
    const { self, tree, outline } = this.process;
    const [timers, results] = [stepper.timersOf(node), stepper.resultsOf(node)];
    const lengths = this.lengthsOf(node, timers);
    const isInModules = stepper.loads.keepsState(life);
    if (isInModules) this.hide('state in its modules');
    if (tree.isInspected) this.hideSubscriber('an inspector');
    const actors = writer.keyOf(this.partsOf(self)) + writer.keyOf([...(life.addresses.ofChildren?.keys() ?? [])]);
    const { unseen } = writer;
    if (unseen) this.hide(`${unseen.what} at ${unseen.path.slice(0, PATH_SHOWN).join('.')}`);
    const urgent = urgentAmong(stepper.plan, results).length;
    const pending = writer.keyOf([
      this.partsOfTimers(timers),
      results.map(({ detail }, place) => [detail.receiver, detail.outcome, place < urgent]),
    ]);
    if (writer.unseen) this.hide(`${writer.unseen.what} in a result or a delayed event`);
    for (const actor of stepper.actors[node.index]) {
      if (!isRunning(actor.ref)) stepper.actors[node.index].delete(actor);
      else if (!met.has(actor)) this.hide(`the actor "${actor.id}", which is nobody's child`);
    }
    const { hidden, hasRefs, hasSubscribers } = this;
    const sessions = `${tree.sessions} ${[...met].map(({ ref }) => ref.sessionId).join()}`;
    const isPlain = outline.isMachine && isRunning(self) && !hidden && !hasRefs;
    return { actors, pending, lengths, sessions, hidden, isUnseen: isInModules || !!unseen, hasSubscribers, isPlain };
  }

  /** The key of what a node that has crashed gets back, beside its context, and whether that could be seen whole. */
  describeRemains(node: SimNode): [key: string, isSeen: boolean] {
    const { json, snapshot, timers } = node.remains ?? {};
    const writer = this.begin(node);
    const { children = {} } = (snapshot ?? {}) as Partial<AnyMachineSnapshot>;
    const key = writer.keyOf([json, Object.values(children), timers]);
    return [key, !writer.unseen];
  }

  /** The length of a lone timer makes no difference, unless a restart sets it again. */
  private lengthsOf(node: SimNode, timers: readonly Timer[]): string {
    const { racingTimers } = this.refinements;
    if (racingTimers.has(node.index) || node.planned.spec.rearmTimers) return timers.map(({ wait }) => wait).join();
    if (timers.length < 2) return '';
    racingTimers.add(node.index);
    throw new StartOver();
  }

  private partsOfTimers(timers: readonly Timer[]): unknown {
    const { self } = this.process;
    const scheduled = timers.length > 0 ? scheduledIn(self) : [];
    if (timers.some(({ alarm }) => !alarm.delayed)) this.hide('a timer that calls a function');
    else if (scheduled.length !== timers.length) this.hide('delayed events that share an id');
    return [
      timers.map(({ alarm: { delayed }, cause }) => [
        timers.findIndex((other) => other.cause === cause),
        delayed?.event,
        delayed?.id,
      ]),
      scheduled.map(({ source, target }) => [source !== self && source, target !== self && target]),
    ];
  }

  private hide(what: string): undefined {
    this.hidden ??= what;
  }

  private hideSubscriber(what: string): void {
    this.hasSubscribers = true;
    this.hide(what);
  }

  private readonly inNode = (value: object): unknown => {
    const { messageTable } = this;
    if (types.isProxy(value) || !messageTable.isFleeting(value)) return messageTable.standIn(value);
    this.hasRefs = true;
    if (value === this.process.self) return 'self';
    return this.process.tree.actors.has(value as Ref) ? this.partsOf(value as AnyActor) : messageTable.standIn(value);
  };

  private partsOf(ref: AnyActor): unknown {
    const actor = this.process.tree.actors.get(ref)!;
    const { id, src, options } = ref;
    const isRoot = ref === this.process.self;
    const runs = isRunning(ref);
    const snapshot = ref.getSnapshot() as AnyMachineSnapshot;
    this.met.add(actor);
    if (runs) this.hideVariables(actor, isRoot);
    if (!isRoot && !parentOf(ref) && snapshot.status === 'active') this.hide(`the actor "${id}", which it has made`);
    const logic = isRoot ? '' : typeof src === 'string' ? src : this.logicKey(src, id, runs);
    const facts = [id === ref.sessionId ? '' : id, logic, options.systemId, Reflect.get(options, 'syncSnapshot'), runs];
    // That of an observable is gone with its actor.
    if (actor.kind !== 'machine') return { facts, ...snapshot, _subscription: undefined };
    const { status, output, error, context, value, children = {}, historyValue } = snapshot;
    const history = Object.entries({ ...historyValue }).map(([state, nodes]) => [state, nodes.map((left) => left.id)]);
    const listed = Object.entries(children as Record<string, Ref | undefined>).map(([key, child], place) => [
      key === child?.sessionId ? `(${place})` : key,
      child,
    ]);
    facts.push(status, JSON.stringify([value, history]));
    return { facts, context, output, error, children: Object.fromEntries(listed) as object };
  }

  private hideVariables({ id, kind, promise, signal, isWatched }: StockActor, isRoot: boolean): void {
    if (kind === 'other') this.hide(isRoot ? 'logic that is not a machine' : `the actor "${id}"`);
    if (promise) this.hide(`the promise actor "${id}", while its body runs`);
    if (signal && getEventListeners(signal, 'abort').length > 0) this.hide(`a listener to the signal of "${id}"`);
    if (isWatched) this.hideSubscriber(`a subscription to "${id}"`);
  }

  /** Logic that is made in a step may hold that step's variables. */
  private logicKey(logic: object, id: string, runs: boolean): number | undefined {
    if (this.stepper.constants.has(logic)) return identityOf(logic);
    return runs ? this.hide(`the actor "${id}", whose logic it makes itself`) : undefined;
  }
}
