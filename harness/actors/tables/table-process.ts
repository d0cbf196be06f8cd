import type { AnyActorRef, AnyEventObject, AnyMachineSnapshot } from 'xstate';
import type { DelayedEvent, Host } from '../../model/host.ts';
import type { Outline } from '../../model/outline.ts';
import type { ChildActivity, Engine, Origin, Process, Status } from '../../model/process.ts';
import { clampDelay } from '../../platform/delay.ts';
import { Address, PARENT } from '../chart/address.ts';
import type { StateInfo } from '../chart/chart.ts';
import { LoopCounter } from '../chart/loop.ts';
import { toJson } from '../chart/persist.ts';
import { isDuration } from '../chart/strict.ts';
import { Effect, Timers } from './effect.ts';
import { type Op, Unsupported } from './ops.ts';
import { LOOK_UP } from './program.ts';
import type { Configuration, Move, Table } from './table.ts';
import { TableSelf, TableSystem } from './table-self.ts';

type UserFunction = (args: unknown, params?: unknown) => unknown;

const NONE: readonly never[] = [];

/** A node on the table engine. It does what an XState actor does, in the same order, from precomputed moves. */
export class TableProcess implements Process {
  context: unknown = undefined;
  readonly self: AnyActorRef;
  readonly system: TableSystem = new TableSystem(this);
  private configuration: Configuration | undefined = undefined;
  output: unknown = undefined;
  /** What `self.getSnapshot()` shows, which changes only when an event has been run to completion. */
  private shown: Configuration | undefined = undefined;
  private shownContext: unknown = undefined;
  private busy = true;
  private readonly loop = new LoopCounter();
  private mailbox: AnyEventObject[] | undefined = undefined;
  private raised: AnyEventObject[] | undefined = undefined;
  private firstEffect: Effect | undefined = undefined;
  private lastEffect: Effect | undefined = undefined;
  private postponed: (() => void)[] | undefined = undefined;
  private readonly timers = new Timers();
  private event: AnyEventObject = { type: 'xstate.init' };
  // Bound, not arrow functions: V8 allocates a function literal that is assigned to a property among long-lived
  // objects, from where it would keep its whole run from being collected cheaply.
  readonly spawn: () => never = this.refuse.bind(this, 'it spawns actors');
  readonly check: (guard: unknown) => unknown = this.passes.bind(this);

  constructor(
    private readonly table: Table,
    private readonly host: Host,
    private readonly origin: () => Origin,
    /** Where to note why this machine has to leave the tables. */
    private readonly demoted: Map<Outline, string>,
  ) {
    this.self = new TableSelf(this, host.id) as unknown as AnyActorRef;
  }

  get id(): string {
    return this.host.id;
  }

  get outline(): Outline {
    return this.table.chart;
  }

  /** After an error, the run is made again on stock actors. So is one in which the machine would have children. */
  get error(): undefined {
    return undefined;
  }

  get activity(): Iterable<ChildActivity> {
    return NONE;
  }

  child(): undefined {}

  awaits(): boolean {
    return false;
  }

  settle(): void {}

  rollBack(): void {}

  get state(): StateInfo | undefined {
    return this.configuration?.state;
  }

  get status(): Status {
    return this.configuration?.done ? 'done' : 'active';
  }

  start(): void {
    const { table } = this;
    const origin = this.origin();
    if ('input' in origin) {
      const { machine, literalContext } = table.chart;
      const factory = machine.config.context as UserFunction | undefined;
      this.event = { type: 'xstate.init', input: origin.input };
      this.context = literalContext?.() ?? {
        ...(factory?.({ spawn: this.spawn, input: origin.input, self: this.self }) as object),
      };
      table.initial.program?.(this, this.event);
      this.configuration = table.initial.next;
      this.runToRest();
    } else {
      const snapshot = table.probe.restore(JSON.parse(origin.persisted));
      this.context = snapshot.context;
      this.output = snapshot.output;
      this.configuration = table.configuration(snapshot);
    }
    this.commit();
    this.drain();
  }

  beginStep(): void {
    this.loop.count = 0;
  }

  deliver(event: AnyEventObject): void {
    if (this.busy) {
      (this.mailbox ??= []).push(event);
    } else if (!this.configuration!.done) {
      this.busy = true;
      this.process(event);
      this.drain();
    }
  }

  schedule({ event, to, id }: DelayedEvent, delay: number): void {
    this.carryOut(new Effect(this, event, to, delay, id, this.table.slot(id)));
  }

  fire(effect: Effect): void {
    // Two timers may share an id. Like XState, forget the later one even if it is the earlier that fired.
    this.timers.take(effect);
    this.relay(effect);
  }

  snapshot(): AnyMachineSnapshot {
    if (!this.shown) this.refuse('it reads its own snapshot while it starts');
    return this.table.probe.realSnapshot(
      this.shown.snapshot,
      this.shownContext,
      this.shown.done ? this.output : undefined,
    );
  }

  persist(): string {
    return toJson(this.table.chart.machine.getPersistedSnapshot(this.snapshot()));
  }

  rerunAfter(error: unknown): Engine {
    // What XState does after a throw is intricate and rare, so the tables leave it to XState.
    if (!(error instanceof Unsupported)) return 'xstate';
    this.demoted.set(this.table.chart, error.message);
    return 'tables';
  }

  lookUp(id: string): AnyActorRef | undefined {
    return this.host.address(id);
  }

  refuse(reason: string): never {
    const unsupported = new Unsupported(reason);
    this.host.fail(unsupported);
    throw unsupported;
  }

  private passes(guard: unknown): unknown {
    const active = this.configuration ?? { isIn: () => this.refuse('it checks stateIn while it starts') };
    return this.table.guard(guard)({ context: this.context, event: this.event }, undefined, active);
  }

  private drain(): void {
    while (this.mailbox?.length && !this.configuration!.done) this.process(this.mailbox.shift()!);
    this.busy = false;
  }

  private process(event: AnyEventObject): void {
    this.take(event);
    this.runToRest();
    this.commit();
  }

  private take(event: AnyEventObject): void {
    const configuration = this.configuration!;
    this.event = event;
    this.microstep(configuration.select(configuration.rowFor(event.type), { context: this.context, event }));
  }

  /** Takes `always` transitions and raised events until there are none. */
  private runToRest(): void {
    let tryAlways = true;
    for (let from = this.configuration!; !from.done; from = this.configuration!) {
      const { context } = this;
      const move: Move | undefined =
        tryAlways && from.always ? from.select(from.always, { context, event: this.event }) : undefined;
      if (move) {
        this.microstep(move);
        tryAlways = move.changes || this.context !== context;
      } else if (this.raised?.length) {
        this.take(this.raised.shift()!);
        tryAlways = true;
      } else return;
    }
  }

  private microstep(move: Move | undefined): void {
    move?.program?.(this, this.event);
    this.loop.add(move?.transitions ?? NONE);
    if (!move) return;
    this.configuration = move.next;
    for (let i = 0; i < move.transitions.length; i++) this.host.took(move.transitions[i]);
    this.host.reached(move.next.state);
  }

  private commit(): void {
    const { postponed, firstEffect } = this;
    this.shown = this.configuration;
    this.shownContext = this.context;
    this.postponed = this.firstEffect = this.lastEffect = undefined;
    if (postponed) for (const action of postponed) action();
    for (let effect = firstEffect; effect; effect = effect.unlink()) this.carryOut(effect);
    if (this.configuration!.done) for (const { timer } of this.timers.all()) this.host.clearTimer(timer!);
  }

  private carryOut(effect: Effect): void {
    if (effect.event === undefined) {
      const cancelled = this.timers.take(effect);
      if (cancelled) this.host.clearTimer(cancelled.timer!);
    } else if (effect.delay === undefined) {
      this.relay(effect);
    } else {
      effect.timer = this.host.setTimer(effect.delay, effect.alarm);
      this.timers.put(effect);
    }
  }

  private relay({ to, event }: Effect): void {
    if (to) this.host.post(to, event!);
    else this.deliver(event!);
  }

  private defer(event: Effect['event'], to: Effect['to'], delay: unknown, id: string | undefined, slot: number): void {
    // XState puts an id into a text, so 7 and '7' are one id.
    const name = slot !== LOOK_UP || (event && id === undefined) ? id : `${id}`;
    const place = slot === LOOK_UP ? this.table.slot(name) : slot;
    const effect = new Effect(this, event, to, typeof delay === 'number' ? clampDelay(delay) : undefined, name, place);
    if (this.lastEffect) this.lastEffect.next = effect;
    else this.firstEffect = effect;
    this.lastEffect = effect;
  }

  // What follows is called by the programs of moves.

  /** False during the first step, whose custom actions XState runs only once the whole step is resolved. */
  get isRunning(): boolean {
    return this.shown !== undefined;
  }

  get enqueue(): unknown {
    return this.table.collector.enqueue;
  }

  postpone(action: UserFunction, args: unknown, params: unknown): void {
    (this.postponed ??= []).push(() => action(args, params));
  }

  assign(update: unknown): void {
    this.context = this.table.merge(this.context, update);
  }

  sendTo(
    event: AnyEventObject,
    delay: unknown,
    target: AnyActorRef | '#_parent' | undefined,
    id: string | undefined,
    slot: number,
  ): void {
    if (typeof event !== 'object' || event === null) this.refuse('it sends something that is not an event');
    if (target === '#_parent') return this.defer(event, PARENT, delay, id, slot);
    if (target instanceof Address) return this.defer(event, target, delay, id, slot);
    if (!target) this.host.misaddressed(target);
    if (target && target !== this.self) this.refuse('it sends to an actor that is not a node');
    this.defer(event, undefined, delay, id, slot);
  }

  raise(event: AnyEventObject, delay?: unknown, id?: string, slot = -1): void {
    if (typeof event !== 'object' || event === null) this.refuse('it raises something that is not an event');
    if (typeof delay === 'number') this.defer(event, undefined, delay, id, slot);
    else (this.raised ??= []).push(event);
  }

  emit(event: AnyEventObject): void {
    if (typeof event?.type !== 'string') this.refuse('it emits something that is not an event');
    this.defer(event, PARENT, undefined, undefined, -1);
  }

  duration(delay: unknown, named: boolean): unknown {
    // As with every throw, the run is then repeated on stock actors, which say what is wrong.
    if (named && !isDuration(delay)) throw new TypeError('A named delay is not a number.');
    return delay;
  }

  cancel(id: string, slot: number): void {
    this.defer(undefined, undefined, undefined, id, slot);
  }

  log(value: unknown, label: unknown): void {
    const write = (): void => this.host.log(label ? [label, value] : [value]);
    if (this.isRunning) write();
    else this.postpone(write, undefined, undefined);
  }

  collect(): Op[] {
    return (this.table.collector.ops = []);
  }

  runCollected(ops: readonly Op[]): void {
    for (let i = 0; i < ops.length; i++) this.table.programFor(ops[i])(this, this.event, ops[i]);
  }
}
