import type { AnyActorLogic, AnyActorRef, AnyEventObject, AnyMachineSnapshot } from 'xstate';
import type { Actor, Status } from '../../model/process.ts';
import { ownLiteral } from '../../modules/state/literals.ts';
import { stopFreesDescendants } from '../chart/actor-adapter.ts';
import { type PersistedMachine, reviveRefs } from '../chart/adapter.ts';
import { Address } from '../chart/address.ts';
import { notingQuestions } from '../chart/asked.ts';
import type { StateInfo } from '../chart/chart.ts';
import { LoopCounter } from '../chart/loop.ts';
import { isDuration } from '../chart/strict.ts';
import { type ChildList, NO_CHILDREN } from './child-list.ts';
import type { Effect } from './effect.ts';
import { Effects } from './effects.ts';
import type { Op, Spawn } from './ops.ts';
import type { Configuration, Move, Table } from './table.ts';
import {
  type ActorOptions,
  type ActorOwner,
  type Beginning,
  NONE,
  type Shown,
  STOP,
  TableActor,
} from './table-actor.ts';
import type { TableSystem } from './table-ref.ts';

type UserFunction = (args: unknown, params?: unknown) => unknown;

interface ShownMachine extends Shown {
  readonly configuration: Configuration;
  readonly children: ChildList;
  readonly revision: number;
  /** The same as XState has it, made when first asked for. */
  snapshot: AnyMachineSnapshot | undefined;
}

/** A machine on the table engine. It does what XState does, in the same order, from precomputed moves. */
export class MachineActor extends TableActor<ShownMachine> {
  readonly system: TableSystem = this.process.system;
  // How it is in the middle of an event.
  data: unknown = undefined;
  result: unknown = undefined;
  private configuration: Configuration | undefined = undefined;
  private refs: ChildList = NO_CHILDREN;
  private event: AnyEventObject = undefined!;
  /** Grows whenever XState would make a new snapshot. */
  private revision = 0;
  private readonly loop = new LoopCounter();
  private raised: AnyEventObject[] | undefined = undefined;
  readonly effects: Effects;
  /** The ids that the state being entered invokes, and the sends that wait for those children. */
  private expected: readonly string[] = NONE;
  private unbound: [Effect, string][] | undefined = undefined;
  // Bound, not an arrow function: V8 allocates a function literal that is assigned to a property among long-lived
  // objects, from where it would keep its whole run from being collected cheaply.
  readonly check: (guard: unknown) => unknown = this.passes.bind(this);

  constructor(
    process: ActorOwner,
    private readonly table: Table,
    parent: TableActor | undefined,
    sessionId: string,
    options: ActorOptions,
  ) {
    super(process, table.chart, parent, sessionId, options);
    this.effects = new Effects(this, table);
  }

  override get state(): StateInfo {
    return this.view.configuration.state;
  }

  override get past(): Actor['hidden'] {
    return this.before && { state: this.before.configuration.state, context: this.before.context };
  }

  override get childList(): ChildList {
    return this.view.children;
  }

  override beginStep(): void {
    super.beginStep();
    this.loop.count = 0;
  }

  initialise({ input, snapshot }: Beginning): void {
    if (snapshot) return this.restore(snapshot as PersistedMachine);
    const { initial, chart } = this.table;
    const factory = chart.machine.config.context as UserFunction | undefined;
    this.event = { type: 'xstate.init', input };
    this.data = ownLiteral(chart.literalContext) ?? {};
    if (typeof factory === 'function') this.assign(factory({ spawn: this.spawner, input, self: this.self }));
    initial.program?.(this, this.event);
    this.configuration = initial.next;
    this.runToRest();
  }

  private restore(persisted: PersistedMachine): void {
    const { table } = this;
    for (const [id, child] of Object.entries(persisted.children))
      this.file(id, this.process.create(this.logicOf(child.src), this, { ...child, id }));
    reviveRefs(persisted.context, this.refs.all);
    this.data = persisted.context;
    this.result = persisted.output;
    this.configuration = table.configuration(table.probe.restore(persisted));
    this.show(persisted.status);
  }

  snapshot(): AnyMachineSnapshot {
    const shown = this.shown ?? this.process.refuse('it reads its own snapshot while it starts');
    shown.snapshot ??= shown.configuration.snapshotWith({ ...shown, children: shown.children.all });
    return this.parent ? notingQuestions(shown.snapshot, this.outline) : shown.snapshot;
  }

  persisted(options?: unknown): unknown {
    return this.table.chart.machine.getPersistedSnapshot(this.snapshot(), options);
  }

  protected begin(): true {
    const refs = this.refs.all;
    for (const key in refs) {
      const child = this.actorOf(refs[key]);
      if (child.shown.status === 'active') child.start();
    }
    return true;
  }

  protected transition(event: AnyEventObject): true {
    if (this.parent && event.type === STOP) {
      this.event = event;
      for (const child of Object.values(this.refs.all)) this.stopChild(child);
      this.revision++;
      this.microstep(undefined);
      this.show('stopped');
    } else {
      // A child's error that no transition takes is this machine's own.
      if (!this.take(event) && event.type.startsWith('xstate.error.actor')) this.process.giveUp();
      this.runToRest();
    }
    return true;
  }

  private passes(guard: unknown): unknown {
    const active = this.configuration ?? { isIn: () => this.process.refuse('it checks stateIn while it starts') };
    return this.table.guard(guard)({ context: this.data, event: this.event }, undefined, active);
  }

  /** Returns whether a transition took the event. */
  private take(event: AnyEventObject): boolean {
    const configuration = this.configuration!;
    this.event = event;
    const move = configuration.select(configuration.rowFor(event.type), { context: this.data, event });
    this.microstep(move);
    this.process.host.given(configuration.state, event, this.configuration!.state);
    return move !== undefined;
  }

  /** Takes `always` transitions and raised events until there are none. */
  private runToRest(): void {
    let tryAlways = true;
    for (let from = this.configuration!; !from.done; from = this.configuration!) {
      const { revision } = this;
      const move: Move | undefined =
        tryAlways && from.always ? from.select(from.always, { context: this.data, event: this.event }) : undefined;
      if (move) {
        this.microstep(move);
        tryAlways = this.revision !== revision;
      } else if (this.raised?.length) {
        this.take(this.raised.shift()!);
        tryAlways = true;
      } else return this.show('active');
    }
    // The children of a machine that has finished are stopped, but stay in its snapshot.
    const { refs } = this;
    for (const child of Object.values(refs.all)) this.stopChild(child);
    this.refs = refs;
    this.show('done');
  }

  private microstep(move: Move | undefined): void {
    const { host } = this.process;
    const isChild = this.parent !== undefined;
    move?.program?.(this, this.event);
    this.loop.add(move?.transitions ?? NONE);
    if (isChild) this.noteMicrostep(move);
    if (!move) return;
    this.configuration = move.next;
    if (move.changes) this.revision++;
    for (let i = 0; i < move.transitions.length; i++) host.took(move.transitions[i], isChild);
    host.reached(move.next.state);
  }

  private noteMicrostep(move: Move | undefined): void {
    const { type } = this.event;
    this.process.noteActive(this);
    if (move)
      this.transitions = this.transitions === NONE ? move.transitions : [...this.transitions, ...move.transitions];
    else if (!type.startsWith('xstate.')) this.ignored = [...this.ignored, type];
  }

  private show(status: Status): void {
    const { revision, data: context, result: output, refs: children } = this;
    if (this.shown?.revision === revision) return;
    const configuration = this.configuration!;
    this.shown = { status, context, output, error: undefined, configuration, children, revision, snapshot: undefined };
  }

  protected override flush(): void {
    this.effects.flush();
  }

  protected override clearTimers(): void {
    this.effects.clearTimers();
  }

  // Children

  private actorOf(ref: unknown): TableActor {
    const target = this.process.targetOf(ref);
    return target instanceof Address ? this.process.giveUp() : target;
  }

  private logicOf(src: unknown): AnyActorLogic {
    return (typeof src === 'string' ? this.table.logic(src) : (src as AnyActorLogic)) ?? this.process.giveUp();
  }

  private create({ src, systemId, syncSnapshot, input: given }: Spawn, id: unknown): TableActor {
    // Versions differ in how they free and persist a system id.
    if (systemId && this.table.isForeign)
      this.process.refuse('it gives a system id, and comes from another copy of XState');
    const logic = this.logicOf(src);
    const input: unknown =
      typeof given === 'function' ? given({ context: this.data, event: this.event, self: this.self }) : given;
    return this.process.create(logic, this, {
      src,
      id,
      systemId,
      syncSnapshot,
      input,
      snapshot: undefined,
    } as ActorOptions);
  }

  private file(key: unknown, child: TableActor): void {
    this.refs = this.refs.with(String(key), child.self);
    this.process.noteChildren(this.refs.size);
  }

  private spawn(revision: number, src: unknown, options?: Omit<Spawn, 'src'>): AnyActorRef {
    if (revision !== this.revision) this.process.refuse('it keeps `spawn` for later');
    // XState calls an input that is a function only if the logic goes by a name.
    const input = typeof src === 'string' ? options?.input : () => options?.input;
    const child = this.create({ ...options, src, input }, options?.id);
    this.file(child.id, child);
    if (this.isRunning) this.effects.add('start', child);
    else this.effects.postpone(() => child.startUnlessStopped());
    return child.self;
  }

  /** What `stopChild` does at once: it frees the system ids, and stops a child that has not started. */
  private release(child: TableActor): void {
    const free = (actor: TableActor): void => {
      const { listed } = actor;
      for (const key in listed) if (stopFreesDescendants()) free(this.actorOf(listed[key]));
      this.process.unregister(actor);
    };
    free(child);
    child.isDismissed = true;
    if (child.phase === 'new') child.stop();
  }

  // What follows is called by the programs of moves.

  /** False during the first step, whose custom actions XState runs only when the actor starts. */
  get isRunning(): boolean {
    return this.phase === 'running';
  }

  get enqueue(): unknown {
    return this.table.collector.enqueue;
  }

  /** The `spawn` of one `assign`. */
  get spawner(): unknown {
    return this.spawn.bind(this, this.revision);
  }

  postpone(action: UserFunction, args: unknown, params: unknown): void {
    this.effects.postpone(() => action(args, params));
  }

  assign(update: unknown): void {
    // A spread would give contexts several hidden classes, which slows all the code that reads them.
    this.data = Object.assign({}, this.data, update);
    this.revision++;
  }

  spawnChild(spawn: Spawn, args: unknown): void {
    const id: unknown = typeof spawn.id === 'function' ? spawn.id(args) : spawn.id;
    const child = this.create(spawn, id);
    // XState files a child that was given no id under "undefined".
    this.file(id, child);
    this.revision++;
    this.effects.add('start', child);
  }

  stopChild(which: unknown): void {
    const ref = typeof which === 'string' ? this.refs.get(which) : which;
    this.revision++;
    if (!ref) return;
    const child = this.actorOf(ref);
    if (child.parent !== this) this.process.giveUp();
    this.refs = this.refs.with(String(child.id), undefined);
    if (this.isRunning) this.release(child);
    else this.effects.postpone(() => this.release(child));
    this.effects.add('stop', child);
  }

  expect(ids: readonly string[]): void {
    this.expected = ids;
  }

  bind(): void {
    for (const [effect, id] of this.unbound ?? NONE)
      effect.to = this.actorOf(this.refs.get(id) ?? this.process.giveUp());
    this.expected = NONE;
    this.unbound = undefined;
  }

  sendTo(event: AnyEventObject, delay: unknown, target: unknown, id: string | undefined, slot: number): void {
    if (typeof event !== 'object' || event === null) this.process.refuse('it sends something that is not an event');
    if (event.type === 'xstate.error') this.process.refuse('it sends xstate.error');
    const effect = this.effects.addTimed(event, undefined, delay, id, slot);
    if (target instanceof Address) effect.to = target;
    else if (typeof target === 'string') this.address(effect, target);
    else if (target) effect.to = this.process.targetOf(target);
    else {
      this.process.host.misaddressed(target);
      effect.to = this;
    }
  }

  private address(effect: Effect, name: string): void {
    if (!this.refs.get(name)) this.process.host.misaddressed(name);
    if (name === '#_parent') effect.to = this.process.targetOf(this.parentRef);
    else if (name === '#_internal') effect.to = this;
    else if (!name.startsWith('#_') && this.expected.includes(name)) (this.unbound ??= []).push([effect, name]);
    else effect.to = this.actorOf(this.refs.get(name.startsWith('#_') ? name.slice(2) : name) ?? this.process.giveUp());
  }

  raise(event: AnyEventObject, delay?: unknown, id?: string, slot = -1): void {
    if (typeof event !== 'object' || event === null) this.process.refuse('it raises something that is not an event');
    if (typeof delay === 'number') this.effects.addTimed(event, this, delay, id, slot);
    else (this.raised ??= []).push(event);
  }

  emit(event: AnyEventObject): void {
    if (typeof event?.type !== 'string') this.process.refuse('it emits something that is not an event');
    this.effects.add('emit', undefined, event);
  }

  duration(delay: unknown, named: boolean): unknown {
    // Stock actors say what is wrong.
    return named && !isDuration(delay) ? this.process.giveUp() : delay;
  }

  cancel(id: string, slot: number): void {
    this.effects.addTimed(undefined, undefined, undefined, id, slot);
  }

  log(value: unknown, label: unknown): void {
    const write = (): void => this.process.host.log(label ? [label, value] : [value]);
    if (this.isRunning) write();
    else this.effects.postpone(write);
  }

  /** Returns what another actor of this table was collecting when it sent this one an event. */
  collect(): Op[] | undefined {
    const { collector } = this.table;
    const outer = collector.ops;
    collector.ops = [];
    return outer;
  }

  runCollected(outer: Op[] | undefined): void {
    const { collector } = this.table;
    const ops = collector.ops!;
    collector.ops = outer;
    for (let i = 0; i < ops.length; i++) this.table.programFor(ops[i])(this, this.event, ops[i]);
  }
}
