import type {
  AnyActor,
  AnyActorLogic,
  AnyActorRef,
  AnyEventObject,
  AnyMachineSnapshot,
  AnyTransitionDefinition,
} from 'xstate';
import type { Host } from '../../model/host.ts';
import type { PendingPromise } from '../../model/outcome.ts';
import { type Outline, THROW } from '../../model/outline.ts';
import {
  eventOfOutcome,
  isRunning,
  outcomeOfEvent,
  parentOf,
  promiseLogicKind,
  relay,
  snapshotOf,
  type SystemWatcher,
  watchActor,
  watchSystem,
} from '../chart/actor-adapter.ts';
import { PARENT } from '../chart/address.ts';
import { notingQuestions } from '../chart/asked.ts';
import { Chart } from '../chart/chart.ts';
import { outlineOf } from '../chart/outline-of.ts';
import { isReducer, withOwnContext } from '../chart/own-context.ts';
import { namesOf } from '../chart/promise-names.ts';
import { Snapshots } from '../tree/snapshots.ts';
import type { TreeActor } from '../tree/tree-actor.ts';
import { type PromiseKeeper, timedPromiseLogic } from './promise-logic.ts';
import { StockActor, type StockTree } from './stock-actor.ts';

/** All the actors of one incarnation of a node: those of its own system, and of any that its code makes. */
export class ActorTree implements SystemWatcher, PromiseKeeper, StockTree {
  readonly snapshots: Snapshots<TreeActor>;
  /** The actors that have done something in the present step. */
  readonly active = new Set<StockActor>();
  isRolledBack = false;
  readonly actors = new WeakMap<AnyActorRef, StockActor>();
  /** The roots of the systems that its code has made, and has started. */
  private readonly otherRoots = new Set<AnyActor>();
  private root: AnyActor | undefined = undefined;
  private rootActor: StockActor | undefined = undefined;
  /** How many session ids it has given out. */
  sessions = 0;
  /** Whether something has called `system.inspect`. */
  isInspected = false;

  constructor(private readonly host: Host) {
    this.snapshots = new Snapshots(host);
  }

  /** Takes in a root actor that is being made. The first is the node's own. */
  adopt(root: AnyActor, outline?: Outline): StockActor {
    this.root ??= root;
    watchSystem(root, root === this.root ? this.host.id : this.nextId(), this);
    const inspect = root.system.inspect.bind(root.system);
    root.system.inspect = (observer) => {
      this.isInspected = true;
      return inspect(observer);
    };
    // The ids of delayed events would come from Math.random, which is the node's.
    const { scheduler } = root.system;
    const schedule = scheduler.schedule.bind(scheduler);
    let anonymous = 0;
    scheduler.schedule = (source, target, event, delay, id) =>
      schedule(source, target, event, delay, id ?? `statequake.${++anonymous}`);
    return this.created(root, outline);
  }

  beginStep(): void {
    this.snapshots.beginStep();
    if (this.rootActor) this.active.add(this.rootActor);
    for (const actor of this.active) {
      actor.before = actor.snapshot;
      actor.loop.count = 0;
      if (actor.transitions.length + actor.ignored.length > 0) Object.assign(actor, { transitions: [], ignored: [] });
    }
    this.active.clear();
  }

  nextId(): string {
    return `${this.host.id}:${++this.sessions}`;
  }

  created(ref: AnyActor, outline = outlineOf(ref.logic)): StockActor {
    const logic = ref.logic as AnyActorLogic;
    const promiseKind = !outline.isMachine && promiseLogicKind(logic);
    if (outline instanceof Chart) ref.logic = outline.machine;
    else if (promiseKind) ref.logic = timedPromiseLogic(logic, promiseKind === 'own start', this);
    else if (isReducer(logic)) ref.logic = withOwnContext(logic);
    if (ref !== this.root) {
      const getSnapshot = ref.getSnapshot.bind(ref) as () => AnyMachineSnapshot | undefined;
      ref.getSnapshot = () => notingQuestions(getSnapshot(), outline);
    }
    const parent = this.actors.get(parentOf(ref)!);
    const name = ref.id === ref.sessionId && !parent && outline.isMachine ? outline.name : ref.id;
    const actor = parent
      ? new StockActor(ref, outline, parent.path ? `${parent.path}/${name}` : name, this, parent)
      : new StockActor(ref, outline, ref === this.root ? '' : name, this, this.rootActor, name);
    watchActor(ref, actor);
    actor.kind =
      outline instanceof Chart ? 'machine' : promiseKind ? 'promise' : isReducer(logic) ? 'reducer' : 'other';
    this.actors.set(ref, actor);
    if (ref === this.root) this.rootActor = actor;
    return actor;
  }

  microstep(ref: AnyActor, event: AnyEventObject, taken: AnyTransitionDefinition[], after: AnyMachineSnapshot): void {
    const { host } = this;
    const actor = this.actors.get(ref);
    if (!(actor?.outline instanceof Chart)) return;
    const chart = actor.outline;
    const transitions = taken
      .map((transition) => chart.transitions.get(transition))
      .filter((known) => known !== undefined);
    const byChild = ref !== this.root;
    this.active.add(actor);
    try {
      actor.loop.add(transitions, byChild ? actor.path : undefined);
    } catch (loop) {
      host.fail(loop);
      throw loop;
    }
    for (const transition of transitions) host.took(transition, byChild);
    const state = chart.stateOf(after);
    // A machine that is being made has no snapshot. An `always` goes by the event that came before it.
    const before = taken.length === 0 ? state : (actor.latest ?? (snapshotOf(ref) && actor.state));
    if (before && taken[0]?.eventType !== '') host.given(before, event, state);
    actor.latest = state;
    if (transitions.length > 0) host.reached(state);
    if (byChild) actor.transitions.push(...transitions);
    if (byChild && taken.length === 0 && !event.type.startsWith('xstate.')) actor.ignored.push(event.type);
  }

  updated(ref: AnyActor): void {
    const actor = this.actors.get(ref);
    if (!actor || ref === this.root) return;
    this.active.add(actor);
    actor.hasStarted = true;
    if (actor.state) this.host.reached(actor.state);
    const failedIn = actor.status === 'error' && (actor.latest ?? actor.state);
    if (failedIn) this.host.given(failedIn, { type: THROW, error: actor.error }, failedIn);
    if (!parentOf(ref)) this.otherRoots[actor.status === 'active' ? 'add' : 'delete'](ref);
  }

  dismissed(child: AnyActor): void {
    const actor = this.actors.get(child);
    if (actor) actor.isDismissed = true;
  }

  starts(ref: AnyActor): PendingPromise | undefined {
    const promise = this.host.promiseStarts(
      ref,
      parentOf(ref) && ref !== this.root ? namesOf(ref, ref.options.systemId) : [],
    );
    return promise.outcome ? undefined : (this.actors.get(ref)!.promise = promise);
  }

  intercepts(from: AnyActorRef | undefined, to: AnyActorRef, event: AnyEventObject): boolean {
    // A root that has no parent tells nobody that it has ended.
    if (to === PARENT) return /^xstate\.(done|error)\.actor\./.test(event.type) && !isRunning(from!);
    // A throw makes no snapshot, so this event is the only sign that a child has failed.
    if (from && from !== to && event.type.startsWith('xstate.error.actor.')) this.updated(from as AnyActor);
    const outcome = from === to && outcomeOfEvent(event);
    const actor = outcome && this.actors.get(to);
    if (!actor || !actor.promise) return false;
    const atOnce = this.host.promiseSettles(actor.promise, outcome);
    actor.promise = undefined;
    if (atOnce) relay(to, to, eventOfOutcome(atOnce));
    return true;
  }

  /** The node's root also looks in the systems that its code has made. */
  withSystemId(from: AnyActor, id: string): StockActor | undefined {
    const systems = from === this.root ? [from, ...this.otherRoots] : [from];
    const found = systems.map((actor) => localActor(actor, id)).find(Boolean);
    return found && this.actors.get(found);
  }
}

/** How a system finds its own actors, before `joinBus` lets it find other nodes too. */
const localLookUps = new WeakMap<object, (id: string) => AnyActorRef | undefined>();

function localActor({ system }: AnyActor, id: string): AnyActorRef | undefined {
  return (localLookUps.get(system) ?? system.get)(id) as AnyActorRef | undefined;
}

/** Lets a system find other nodes by their ids. */
export function joinBus({ system }: AnyActor, host: Host): void {
  const getLocal = system.get.bind(system) as (id: string) => AnyActorRef | undefined;
  // Older versions of XState lack `getAll`.
  const listing = system as { getAll?(): object };
  const getAllLocal = listing.getAll?.bind(system);
  localLookUps.set(system, getLocal);
  system.get = ((id: string) => getLocal(id) ?? host.address(id)) as typeof system.get;
  if (getAllLocal)
    listing.getAll = () => ({
      ...Object.fromEntries(host.ids().map((id) => [id, host.address(id)])),
      ...getAllLocal(),
    });
}
