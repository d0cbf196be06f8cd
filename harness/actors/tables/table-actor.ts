import type { AnyActorLogic, AnyActorRef, AnyEventObject, Subscription } from 'xstate';
import type { Host } from '../../model/host.ts';
import type { Outline, State, Transition } from '../../model/outline.ts';
import type { Actor, ChildActivity, Status } from '../../model/process.ts';
import { type Address, PARENT } from '../chart/address.ts';
import { type Tree, TreeActor } from '../tree/tree-actor.ts';
import { type ChildList, type Children, NO_CHILDREN } from './child-list.ts';
import { Listeners } from './listeners.ts';
import { type RefOwner, type SystemOwner, TableRef } from './table-ref.ts';

/** Whom an event can be for. */
export type Target = TableActor | Address;

export const NONE: readonly never[] = [];

/** What an actor needs of its node. */
export interface ActorOwner extends SystemOwner, Tree {
  readonly host: Host;
  /** Makes a child, from `options.snapshot` if there is one. */
  create(logic: AnyActorLogic, parent: TableActor, options: ActorOptions): TableActor;
  /** What a reference stands for. */
  targetOf(ref: unknown): Target;
  register(actor: TableActor): void;
  unregister(actor: TableActor): void;
  /** The actor with a system id. */
  registered(id: string): TableActor | undefined;
  /** A machine has so many children. */
  noteChildren(count: number): void;
  /** A child has done something in this step. */
  noteActive(child: TableActor): void;
  /** Has this one run made again on stock actors. What XState does after a throw is intricate and rare. */
  giveUp(cause?: unknown): never;
}

/** What an actor starts from: a persisted snapshot if there is one, or else an input. */
export interface Beginning {
  readonly input?: unknown;
  readonly snapshot?: unknown;
}

export interface ActorOptions extends Beginning {
  readonly src: unknown;
  readonly id: string | undefined;
  readonly systemId?: string;
  readonly syncSnapshot?: boolean;
}

/** An actor as others see it. It is replaced, never changed, and only when an event has been run to completion. */
export interface Shown {
  readonly status: Status;
  readonly context?: unknown;
  readonly output?: unknown;
  readonly error?: unknown;
}

export const STOP = 'xstate.stop';

/** The life of an actor on the table engine, whatever its logic: all that XState's `Actor` does, in the same order. */
export abstract class TableActor<S extends Shown = Shown> extends TreeActor implements ChildActivity, RefOwner {
  // As in its base class, these are only declared.
  declare readonly process: ActorOwner;
  declare readonly outline: Outline;
  declare readonly parent: TableActor | undefined;
  declare readonly id: string;
  declare readonly self: AnyActorRef;
  declare readonly src: unknown;
  declare readonly systemId: string | undefined;
  declare readonly syncSnapshot: boolean | undefined;
  declare phase: 'new' | 'running' | 'stopped';
  /** Undefined until `initialise` has returned. */
  declare shown: S;
  /** How it was shown when the present step began. */
  declare protected before: S | undefined;
  /** Whether it has done something in the present step, and whether it ever has as a running actor. */
  declare isActive: boolean;
  declare hasStarted: boolean;
  declare transitions: readonly Transition[];
  declare ignored: readonly string[];
  /** Events wait in the mailbox until it has started, and while it handles another. */
  declare private isBusy: boolean;
  declare private mailbox: AnyEventObject[] | undefined;
  declare private listeners: Listeners | undefined;

  constructor(
    process: ActorOwner,
    outline: Outline,
    parent: TableActor | undefined,
    sessionId: string,
    options: ActorOptions,
  ) {
    super(process, parent);
    this.process = process;
    this.outline = outline;
    this.id = options.id ?? sessionId;
    this.self = new TableRef(this, this.id, sessionId) as unknown as AnyActorRef;
    this.src = options.src;
    this.systemId = options.systemId;
    this.syncSnapshot = options.syncSnapshot;
    this.phase = 'new';
    this.shown = undefined!;
    this.before = undefined;
    this.isActive = this.hasStarted = false;
    this.transitions = this.ignored = NONE;
    this.isBusy = true;
    this.mailbox = this.listeners = undefined;
  }

  /** Gives it its first state. */
  abstract initialise(origin: Beginning): void;
  /** Sets its logic going. Returns false if that threw. */
  protected abstract begin(): boolean;
  /** Runs an event to completion. Returns false if that threw. */
  protected abstract transition(event: AnyEventObject): boolean;
  /** Does what the last transition has put off. */
  protected flush(): void {}
  protected clearTimers(): void {}
  abstract snapshot(): object;
  abstract persisted(options?: unknown): unknown;

  // What properties and traces see

  protected get view(): S {
    return this.process.isRolledBack ? (this.before ?? this.shown) : this.shown;
  }

  get actor(): Actor {
    return this;
  }

  get state(): State | undefined {
    return undefined;
  }

  get past(): Actor['hidden'] {
    return undefined;
  }

  get childList(): ChildList {
    return NO_CHILDREN;
  }

  get listed(): Children {
    return this.childList.all;
  }

  get context(): unknown {
    return this.view.context;
  }

  get status(): Status {
    return this.view.status;
  }

  get output(): unknown {
    return this.view.output;
  }

  get error(): unknown {
    return this.view.error;
  }

  get isWatched(): boolean {
    return (this.listeners?.count ?? 0) > (this.syncSnapshot ? 1 : 0);
  }

  /** The ids that lead to it from the root. */
  get ids(): string[] {
    return this.parent ? [...this.parent.ids, this.id] : [];
  }

  get path(): string {
    return this.ids.join('/');
  }

  protected override listedAs(key: string): AnyActorRef | undefined {
    return this.childList.get(key);
  }

  protected actorFor(ref: AnyActorRef): TableActor {
    return TableRef.ownerOf(ref as unknown as TableRef) as TableActor;
  }

  protected withSystemId(id: string): TableActor | undefined {
    return this.process.registered(id);
  }

  beginStep(): void {
    this.before = this.shown;
    this.isActive = false;
    this.transitions = this.ignored = NONE;
  }

  // What its reference offers

  get parentRef(): AnyActorRef {
    return this.parent?.self ?? PARENT;
  }

  get isStopped(): boolean {
    return this.phase === 'stopped';
  }

  send(event: AnyEventObject): void {
    if (typeof event?.type !== 'string') this.process.giveUp();
    this.receive(event);
  }

  subscribe(...observer: Parameters<Listeners['subscribe']>): Subscription {
    return (this.listeners ??= new Listeners(this, this.process)).subscribe(...observer);
  }

  on(...listener: Parameters<Listeners['on']>): Subscription {
    if (!this.parent) this.process.refuse('it uses self.on');
    return (this.listeners ??= new Listeners(this, this.process)).on(...listener);
  }

  // Its life

  start(): void {
    if (this.phase === 'running') return;
    if (this.syncSnapshot) this.subscribe(this.report.bind(this), () => {});
    if (this.systemId) this.process.register(this);
    this.phase = 'running';
    const { status } = this.shown;
    if (status === 'error' || (status !== 'done' && !this.begin())) return this.fail();
    this.changed();
    this.update();
    if (status !== 'done') this.read(this.mailbox?.shift());
  }

  startUnlessStopped(): void {
    if (this.phase !== 'stopped') this.start();
  }

  receive(event: AnyEventObject): void {
    if (this.phase === 'stopped') return;
    if (this.isBusy) (this.mailbox ??= []).push(event);
    else this.read(event);
  }

  stop(): void {
    if (this.phase === 'stopped') return;
    this.mailbox = undefined;
    if (this.phase === 'new') this.phase = 'stopped';
    else this.receive({ type: STOP });
  }

  /** Emits an event. */
  announce(event: AnyEventObject): void {
    if (this.parent) return this.listeners?.emit(event);
    if (this.phase === 'stopped') this.process.giveUp();
    this.process.host.emit(event);
  }

  private read(first: AnyEventObject | undefined): void {
    const { snapshots } = this.process;
    this.isBusy = true;
    try {
      for (let event = first; event !== undefined && snapshots.beforeEvent(this); event = this.mailbox?.shift()) {
        const { shown } = this;
        this.isChanging = true;
        const isTaken = this.transition(event);
        this.isChanging = false;
        if (snapshots.isHalted) this.shown = shown;
        else if (isTaken) {
          if (this.shown !== shown) this.changed();
          this.update();
          if (this.parent && event.type === STOP) this.complete();
        } else this.fail();
      }
    } catch (error) {
      // Its sender might catch this, and on stock actors would never have seen it.
      this.process.giveUp(error);
    }
    this.isBusy = false;
  }

  private update(): void {
    this.flush();
    this.isChanging = false;
    const { parent, id, shown } = this;
    const { status } = shown;
    if (this.listeners && (status === 'active' || status === 'done')) this.listeners.next();
    if (status === 'done') {
      this.complete();
      parent?.receive({ type: `xstate.done.actor.${id}`, output: shown.output, actorId: id });
    } else if (status === 'error') this.fail();
    if (parent) this.noteActive();
  }

  private noteActive(): void {
    this.process.noteActive(this);
    this.hasStarted = true;
    const { state } = this;
    if (state) this.process.host.reached(state);
  }

  private report(snapshot: object): void {
    if ((snapshot as Shown).status === 'active') this.parent!.receive({ type: `xstate.snapshot.${this.id}`, snapshot });
  }

  private complete(): void {
    this.end();
    this.listeners?.complete();
  }

  private fail(): void {
    const { parent = this.process.giveUp(), id } = this;
    const { error } = this.shown;
    this.end();
    this.listeners?.error(error);
    this.noteActive();
    parent.receive({ type: `xstate.error.actor.${id}`, error, actorId: id });
  }

  private end(): void {
    if (this.phase !== 'running') return;
    this.ends(this.shown.status);
    this.clearTimers();
    this.mailbox = undefined;
    this.phase = 'stopped';
    this.process.unregister(this);
  }
}
