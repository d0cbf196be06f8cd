import type { AnyActorLogic, AnyActorRef, AnyEventObject } from 'xstate';
import type { DelayedEvent, Host } from '../../model/host.ts';
import type { Outcome } from '../../model/outcome.ts';
import type { Outline, State } from '../../model/outline.ts';
import type { Actor, ChildActivity, Engine, Origin, Process, Status } from '../../model/process.ts';
import { eventOfOutcome } from '../chart/actor-adapter.ts';
import { Address, PARENT } from '../chart/address.ts';
import { toJson } from '../chart/persist.ts';
import { Snapshots } from '../tree/snapshots.ts';
import type { TreeActor } from '../tree/tree-actor.ts';
import type { Blueprint, Family } from './family.ts';
import { LogicActor, PromiseActor } from './logic-actor.ts';
import { MachineActor } from './machine-actor.ts';
import { Unsupported } from './ops.ts';
import type { ActorOptions, ActorOwner, TableActor, Target } from './table-actor.ts';
import { TableRef, TableSystem } from './table-ref.ts';

const MANY_CHILDREN = 1000;

/** A node on the table engine: its root actor, and the system that all its actors share. */
export class TableProcess implements Process, ActorOwner {
  readonly system: TableSystem = new TableSystem(this);
  readonly snapshots: Snapshots<TreeActor>;
  isRolledBack = false;
  readonly root: TableActor;
  private sessions = 0;
  private bySystemId: Map<string, TableActor> | undefined = undefined;
  /** The children that have done something in the present step. */
  private active: TableActor[] | undefined = undefined;

  constructor(
    private readonly family: Family,
    readonly host: Host,
    private readonly origin: () => Origin,
  ) {
    this.snapshots = new Snapshots(host);
    this.root = this.make(family.root!, undefined, host.id, { id: host.id, src: family.logic });
  }

  get id(): string {
    return this.host.id;
  }

  get outline(): Outline {
    return this.family.outline;
  }

  get self(): AnyActorRef {
    return this.root.self;
  }

  get hasSnapshot(): boolean {
    return this.root.shown !== undefined;
  }

  // The world reads these three after each step, and keeps its own record for a roll-back.

  get state(): State | undefined {
    return this.root.shown && this.root.state;
  }

  get context(): unknown {
    return this.root.shown?.context;
  }

  get status(): Status {
    return this.root.shown?.status ?? 'error';
  }

  get output(): unknown {
    return this.root.shown && this.root.output;
  }

  /** After an error at the root, the run is made again on stock actors. */
  get error(): undefined {
    return undefined;
  }

  get activity(): Iterable<ChildActivity> {
    return this.active?.filter((actor) => actor.hasStarted) ?? [];
  }

  get hidden(): Actor['hidden'] {
    return this.root.hidden;
  }

  child(id: string): Actor | undefined {
    return this.root.shown && this.root.child(id);
  }

  children(name: string): readonly Actor[] {
    return this.root.shown ? this.root.children(name) : [];
  }

  beginStep(): void {
    this.snapshots.beginStep();
    this.root.beginStep();
    if (!this.active) return;
    for (const actor of this.active) actor.beginStep();
    this.active = undefined;
  }

  start(): void {
    const { root } = this;
    const origin = this.origin();
    try {
      root.initialise('input' in origin ? origin : { snapshot: JSON.parse(origin.persisted) });
      root.start();
    } catch (error) {
      this.giveUp(error);
    }
  }

  deliver(event: AnyEventObject, _from?: AnyActorRef, child?: AnyActorRef): void {
    const target = child ? actorOf(child) : this.root;
    if (target.shown.status === 'active') target.receive(event);
  }

  awaits(promise: AnyActorRef): boolean {
    return actorOf(promise).phase === 'running';
  }

  settle(promise: AnyActorRef, outcome: Outcome): void {
    actorOf(promise).receive(eventOfOutcome(outcome));
  }

  schedule({ event, id, to, fromPath = [], toPath = [] }: DelayedEvent, delay: number): void {
    const at = (path: readonly string[]): TableActor | undefined =>
      path.reduce<TableActor | undefined>((parent, child) => {
        const ref = parent && Object.values(parent.listed).find((listed) => listed.id === child);
        return ref && actorOf(ref);
      }, this.root);
    const [source, target] = [at(fromPath), to ? this.targetOf(to) : at(toPath)];
    if (!source || !target) return;
    if (source instanceof MachineActor) source.effects.rearm(target, event, delay, id);
    else this.giveUp();
  }

  snapshot(): object {
    return this.root.snapshot();
  }

  persist(): string {
    return toJson(this.root.persisted());
  }

  rollBack(): void {
    this.isRolledBack = true;
  }

  rerunAfter(error: unknown): Engine {
    if (!(error instanceof Unsupported)) return 'xstate';
    this.family.reasonForStock = error.message;
    return 'tables';
  }

  // What follows is called by its actors.

  create(logic: AnyActorLogic, parent: TableActor, options: ActorOptions): TableActor {
    try {
      const child = this.make(this.family.child(logic), parent, `${this.id}:${++this.sessions}`, options);
      if (child.systemId) this.register(child);
      child.initialise(options);
      if (child.systemId && child.shown.status !== 'active') this.unregister(child);
      return child;
    } catch (error) {
      return this.giveUp(error);
    }
  }

  private make(
    blueprint: Blueprint,
    parent: TableActor | undefined,
    sessionId: string,
    options: ActorOptions,
  ): TableActor {
    if (blueprint.kind === 'machine') return new MachineActor(this, blueprint.table, parent, sessionId, options);
    if (blueprint.kind === 'other') return new LogicActor(this, blueprint, parent, sessionId, options);
    const actor = new PromiseActor(this, blueprint, parent, sessionId, options);
    actor.needsSignal = blueprint.mayReadSignal;
    return actor;
  }

  register(actor: TableActor): void {
    if ((this.registered(actor.systemId!) ?? actor) !== actor) this.giveUp();
    (this.bySystemId ??= new Map()).set(actor.systemId!, actor);
  }

  unregister(actor: TableActor): void {
    if (actor.systemId && this.registered(actor.systemId) === actor) this.bySystemId!.delete(actor.systemId);
  }

  registered(id: string): TableActor | undefined {
    return this.bySystemId?.get(id);
  }

  lookUp(id: string): AnyActorRef | undefined {
    return this.registered(id)?.self ?? this.host.address(id);
  }

  targetOf(ref: unknown): Target {
    if (ref instanceof Address) return ref;
    const actor = ref instanceof TableRef ? actorOf(ref) : undefined;
    return actor?.process === this ? actor : this.refuse('it addresses an actor that is neither its own nor a node');
  }

  relay(to: AnyActorRef, event: AnyEventObject): void {
    // Stock actors hold back some of what a root says after its end.
    if (to === PARENT && this.root.isStopped) this.giveUp();
    this.targetOf(to).send(event);
  }

  noteChildren(count: number): void {
    if (count > MANY_CHILDREN) this.family.hasManyChildren = true;
  }

  noteActive(child: TableActor): void {
    if (child.isActive) return;
    child.isActive = true;
    (this.active ??= []).push(child);
  }

  refuse(reason: string): never {
    return this.giveUp(new Unsupported(reason));
  }

  giveUp(cause: unknown = new Error('This run needs stock actors.')): never {
    // The cause itself could pass for a mistake, though on stock actors a parent might handle it.
    this.host.fail(cause instanceof Unsupported ? cause : undefined);
    throw cause;
  }
}

function actorOf(ref: AnyActorRef | TableRef): TableActor {
  return TableRef.ownerOf(ref as TableRef) as TableActor;
}
