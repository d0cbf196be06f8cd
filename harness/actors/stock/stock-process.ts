import type { AnyActor, AnyActorLogic, AnyActorRef, AnyEventObject, InspectionEvent, Snapshot } from 'xstate';
import type { Alarm, DelayedEvent, Host } from '../../model/host.ts';
import type { Outcome } from '../../model/outcome.ts';
import type { Outline, State } from '../../model/outline.ts';
import type { Actor, ChildActivity, Origin, Process, Status } from '../../model/process.ts';
import { clampDelay } from '../../platform/delay.ts';
import { outside } from '../../platform/in-scope.ts';
import { eventOfOutcome, giveParent, isRunning, relay, snapshotOf } from '../chart/actor-adapter.ts';
import { Address, PARENT } from '../chart/address.ts';
import { toJson } from '../chart/persist.ts';
import { createActor } from '../chart/xstate.ts';
import { ActorTree, joinBus } from './actor-tree.ts';
import { actorAt, pathTo } from './paths.ts';
import type { StockActor } from './stock-actor.ts';

export type Inspector = (event: InspectionEvent) => void;

/** A node on XState's own actors, in an actor system of its own. This is the reference engine and runs everything. */
export class StockProcess implements Process {
  readonly tree: ActorTree;
  /** Undefined until it starts. */
  root: StockActor | undefined = undefined;
  private isStarting = false;
  /** A timer that is set again after a restart is due when it was due, even if that is now. */
  private isRearming = false;
  private scheduling: Omit<Alarm, 'fire'> | undefined = undefined;

  constructor(
    private readonly logic: AnyActorLogic,
    readonly outline: Outline,
    private readonly host: Host,
    private readonly origin: () => Origin,
    private readonly inspector?: Inspector,
  ) {
    this.tree = new ActorTree(host);
  }

  get id(): string {
    return this.host.id;
  }

  get self(): AnyActor {
    return this.root?.ref as AnyActor;
  }

  get hasSnapshot(): boolean {
    return this.root !== undefined && snapshotOf(this.root.ref) !== undefined;
  }

  get state(): State | undefined {
    return this.root?.state;
  }

  get context(): unknown {
    return this.root?.context;
  }

  get status(): Status {
    return this.root?.status ?? 'error';
  }

  get output(): unknown {
    return this.root?.output;
  }

  get error(): unknown {
    return this.root?.error;
  }

  get activity(): ChildActivity[] {
    return [...this.tree.active].filter((actor) => actor !== this.root && actor.hasStarted);
  }

  get hidden(): Actor['hidden'] {
    return this.root?.hidden;
  }

  child(id: string): Actor | undefined {
    return this.root?.child(id);
  }

  children(name: string): readonly Actor[] {
    return this.root?.children(name) ?? [];
  }

  beginStep(): void {
    this.tree.beginStep();
  }

  start(): void {
    const { host } = this;
    const origin = this.origin();
    this.isStarting = true;
    const actor = createActor(this.logic, {
      id: host.id,
      ...('input' in origin
        ? { input: origin.input }
        : { snapshot: JSON.parse(origin.persisted) as Snapshot<unknown> }),
      clock: {
        setTimeout: (fire: () => void, delay: number) =>
          host.setTimer(this.isRearming ? delay : clampDelay(delay), { ...this.scheduling!, fire }),
        clearTimeout: (timer: object) => host.clearTimer(timer),
      },
      logger: (...args: unknown[]) => host.log(args),
    });
    actor.subscribe({ error: (error) => host.fail(error) });
    actor.on('*', (event: AnyEventObject) => host.emit(event));
    actor.start();
  }

  /** Its code is making a root actor: the node's own, or one that a class keeps to itself. */
  adopt(root: AnyActor): void {
    const isOwn = this.isStarting;
    this.isStarting = false;
    const actor = this.tree.adopt(root, isOwn ? this.outline : undefined);
    if (this.inspector) this.showTo(this.inspector, root);
    if (!isOwn) return;
    this.root = actor;
    giveParent(root, PARENT);
    joinBus(root, this.host);
    const { scheduler } = root.system;
    const schedule = scheduler.schedule.bind(scheduler);
    scheduler.schedule = (source, target, event, delay, id) => {
      const to = target instanceof Address ? target : undefined;
      const [fromPath, toPath] = [pathTo(root, source), to ? [] : pathTo(root, target)];
      this.scheduling = { event, delayed: fromPath && toPath && { event, id, to, fromPath, toPath } };
      // XState notes the time, which is no reading of the clock by the node.
      outside(() => schedule(source, target, event, delay, id));
    };
  }

  private showTo(inspector: Inspector, root: AnyActor): void {
    inspector({ type: '@xstate.actor', actorRef: root, rootId: root.sessionId });
    root.system.inspect((event) => {
      // A message is shown once, when it arrives.
      if (event.actorRef instanceof Address) return;
      inspector(
        event.type === '@xstate.event' && event.sourceRef === PARENT ? { ...event, sourceRef: undefined } : event,
      );
    });
  }

  deliver(event: AnyEventObject, from?: AnyActorRef, child?: AnyActorRef): void {
    const target = child ?? this.self;
    if ((target.getSnapshot() as Snapshot<unknown>).status === 'active') relay(from, target, event);
  }

  awaits(promise: AnyActorRef): boolean {
    return isRunning(promise);
  }

  settle(promise: AnyActorRef, outcome: Outcome): void {
    relay(promise, promise, eventOfOutcome(outcome));
  }

  schedule({ event, id, to, fromPath = [], toPath = [] }: DelayedEvent, delay: number): void {
    const [source, target] = [actorAt(this.self, fromPath), to ?? actorAt(this.self, toPath)];
    if (!source || !target) return;
    this.isRearming = true;
    this.self.system.scheduler.schedule(source, target, event, delay, id);
    this.isRearming = false;
  }

  snapshot(): object {
    return this.self.getSnapshot() as object;
  }

  persist(): string {
    return toJson(this.self.getPersistedSnapshot());
  }

  rollBack(): void {
    this.tree.isRolledBack = true;
  }

  rerunAfter(): undefined {}
}
