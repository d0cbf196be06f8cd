import type { AnyActorRef, AnyEventObject, AnyMachineSnapshot } from 'xstate';
import type { StateInfo } from './chart.ts';
import { type ActiveStates, Do, type Op, Unsupported } from './ops.ts';
import {
  type Alarm,
  type DelayedEvent,
  EndlessLoop,
  type Host,
  MAX_MICROSTEPS,
  type Origin,
  type Runner,
} from './runner.ts';
import type { Configuration, Move, Table } from './table.ts';
import { TableSelf, TableSystem } from './table-self.ts';
import { unimplemented } from './validate.ts';

type UserFunction = (args: unknown, params?: unknown) => unknown;

function resolve(value: unknown, args: unknown, params?: unknown): unknown {
  return typeof value === 'function' ? (value as UserFunction)(args, params) : value;
}

/** A send, a delayed event or a cancellation. XState resolves these in place and carries them out after the step. */
class Effect implements Alarm, DelayedEvent {
  timer: object | undefined = undefined;

  constructor(
    private readonly runner: TableRunner,
    /** Undefined for a cancellation. */
    readonly event: AnyEventObject,
    readonly to: AnyActorRef | undefined,
    readonly id: string | undefined,
    readonly delay: number | undefined,
  ) {}

  get delayed(): DelayedEvent {
    return this;
  }

  fire(): void {
    this.runner.fire(this);
  }
}

/** A node on the table engine. It does what an XState actor does, in the same order, from precomputed moves. */
export class TableRunner implements Runner {
  context: unknown = undefined;
  readonly self: AnyActorRef;
  readonly system: TableSystem = new TableSystem(this);
  private configuration: Configuration | undefined = undefined;
  private output: unknown = undefined;
  /** What `self.getSnapshot()` shows, which changes only when an event has been run to completion. */
  private shown: Configuration | undefined = undefined;
  private shownContext: unknown = undefined;
  private busy = true;
  private microsteps = 0;
  private missed: string | undefined = undefined;
  private mailbox: AnyEventObject[] | undefined = undefined;
  private raised: AnyEventObject[] | undefined = undefined;
  private effects: Effect[] | undefined = undefined;
  /** The custom actions of the first step, which XState runs only once the whole step is resolved. */
  private postponed: (() => void)[] | undefined = undefined;
  /** By id; a delayed event without one is its own key. */
  private timers: Map<unknown, Effect> | undefined = undefined;
  private event!: AnyEventObject;
  private readonly spawn = (): never => this.refuse('it spawns actors');
  private readonly check = (guard: unknown): unknown =>
    this.table.guard(guard)({ context: this.context, event: this.event }, this.activeStates());

  constructor(
    private readonly table: Table,
    private readonly host: Host,
    private readonly origin: Origin,
  ) {
    this.self = new TableSelf(this, host.id) as unknown as AnyActorRef;
  }

  get state(): StateInfo | undefined {
    return this.configuration?.state;
  }

  get status(): Runner['status'] {
    return this.configuration?.done ? 'done' : 'active';
  }

  start(): void {
    const { table, origin } = this;
    if ('input' in origin) {
      const factory: unknown = table.chart.machine.config.context;
      this.event = { type: 'xstate.init', input: origin.input };
      this.context = { ...(resolve(factory, { spawn: this.spawn, input: origin.input, self: this.self }) as object) };
      this.run(table.initial.ops);
      this.configuration = table.initial.next;
      this.settle();
    } else {
      const snapshot = table.probe.restore(origin.persisted);
      this.context = snapshot.context;
      this.output = snapshot.output;
      this.configuration = table.configuration(snapshot);
    }
    this.commit();
    this.drain();
  }

  beginStep(): void {
    this.microsteps = 0;
    this.missed = undefined;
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
    this.carryOut(new Effect(this, event, to, id, delay));
  }

  fire(effect: Effect): void {
    // Two timers may share an id. Like XState, forget the later one even if it is the earlier that fired.
    this.timers!.delete(effect.id ?? effect);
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

  persist(): unknown {
    return this.table.chart.machine.getPersistedSnapshot(this.snapshot());
  }

  lookUp(id: string): AnyActorRef | undefined {
    const found = this.host.address(id) ?? (id === this.host.id ? this.self : undefined);
    this.missed = found ? undefined : id;
    return found;
  }

  refuse(reason: string): never {
    const unsupported = new Unsupported(reason);
    this.host.fail(unsupported);
    throw unsupported;
  }

  private activeStates(): ActiveStates {
    return this.configuration ?? { isIn: () => this.refuse('it checks stateIn while it starts') };
  }

  private drain(): void {
    while (this.mailbox?.length && !this.configuration!.done) this.process(this.mailbox.shift()!);
    this.busy = false;
  }

  private process(event: AnyEventObject): void {
    this.take(event);
    this.settle();
    this.commit();
  }

  private take(event: AnyEventObject): void {
    const configuration = this.configuration!;
    this.event = event;
    this.microstep(configuration.select(configuration.rowFor(event.type), { context: this.context, event }));
  }

  /** Takes `always` transitions and raised events until there are none. */
  private settle(): void {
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
    if (move) this.run(move.ops);
    if (++this.microsteps > MAX_MICROSTEPS) throw new EndlessLoop();
    if (!move) return;
    this.configuration = move.next;
    for (let i = 0; i < move.transitions.length; i++) this.host.took(move.transitions[i]);
    this.host.reached(move.next.state);
  }

  private commit(): void {
    const { postponed, effects } = this;
    this.shown = this.configuration;
    this.shownContext = this.context;
    this.postponed = this.effects = undefined;
    if (postponed) for (const action of postponed) action();
    if (effects) for (let i = 0; i < effects.length; i++) this.carryOut(effects[i]);
    if (this.configuration!.done && this.timers) {
      for (const { timer } of this.timers.values()) this.host.clearTimer(timer!);
    }
  }

  private carryOut(effect: Effect): void {
    if (effect.event === undefined) {
      const cancelled = this.timers?.get(effect.id);
      if (!cancelled) return;
      this.timers!.delete(effect.id);
      this.host.clearTimer(cancelled.timer!);
    } else if (effect.delay === undefined) {
      this.relay(effect);
    } else {
      effect.timer = this.host.setTimer(effect.delay, effect);
      (this.timers ??= new Map()).set(effect.id ?? effect, effect);
    }
  }

  private relay({ to, event }: Effect): void {
    if (to) this.host.post(to, event);
    else this.deliver(event);
  }

  private defer(event: unknown, to: AnyActorRef | undefined, id: string | undefined, delay: number | undefined): void {
    const effect = new Effect(this, event as AnyEventObject, to, id, delay);
    if (this.effects) this.effects.push(effect);
    else this.effects = [effect];
  }

  private run(ops: readonly Op[]): void {
    const { event, self, system } = this;
    for (let i = 0; i < ops.length; i++) {
      const op = ops[i];
      const { context } = this;
      const params = op.params === undefined ? undefined : resolve(op.params, { context, event });
      if (op.kind === Do.assign) {
        this.assign(op.what, params);
      } else if (op.kind === Do.enqueue) {
        const { collector } = this.table;
        const collected: Op[] = (collector.ops = []);
        (op.what as UserFunction)(
          { context, event, enqueue: collector.enqueue, check: this.check, self, system },
          params,
        );
        this.run(collected);
      } else {
        this.perform(op, { context, event, self, system }, params);
      }
    }
  }

  private assign(assignment: unknown, params: unknown): void {
    const { context, event, spawn, self, system } = this;
    const args = { context, event, spawn, self, system };
    let update: Record<string, unknown>;
    if (typeof assignment === 'function') {
      update = (assignment as UserFunction)(args, params) as Record<string, unknown>;
    } else {
      update = { ...(assignment as object) };
      for (const key in update) update[key] = resolve(update[key], args, params);
    }
    this.context = Object.assign({ ...(context as object) }, update);
  }

  private perform(op: Op, args: object, params: unknown): void {
    switch (op.kind) {
      case Do.sendTo: {
        const event = this.eventOf(op, args, params);
        const delay = this.delayOf(op, args, params);
        this.defer(event, this.targetOf(op, args, params), op.id, delay);
        return;
      }
      case Do.raise: {
        const event = this.eventOf(op, args, params);
        const delay = this.delayOf(op, args, params);
        if (delay === undefined) (this.raised ??= []).push(event);
        else this.defer(event, undefined, op.id, delay);
        return;
      }
      case Do.cancel:
        return this.defer(undefined, undefined, resolve(op.what, args, params) as string, undefined);
      case Do.custom:
        return this.execute(op.what as UserFunction, args, params);
      case Do.log: {
        const value = resolve(op.what, args, params);
        return this.execute(() => this.host.log(op.to ? [op.to, value] : [value]), args, params);
      }
      case Do.emit:
        return void resolve(op.what, args, params);
      case Do.doneState:
        return void (this.raised ??= []).push(this.doneEvent(op));
      case Do.finish:
        this.output = resolve(op.what, { context: this.context, event: this.doneEvent(op.to as Op), self: this.self });
    }
  }

  private execute(action: UserFunction, args: object, params: unknown): void {
    if (this.shown) action(args, params);
    else (this.postponed ??= []).push(() => action(args, params));
  }

  private doneEvent(op: Op): AnyEventObject {
    return { type: op.id!, output: resolve(op.what, { context: this.context, event: this.event, self: this.self }) };
  }

  private eventOf(op: Op, args: object, params: unknown): AnyEventObject {
    const event = resolve(op.what, args, params) as AnyEventObject | undefined;
    if (typeof event?.type !== 'string' || event.type === 'xstate.error') this.refuse('it sends an irregular event');
    return event;
  }

  private delayOf({ delay }: Op, args: object, params: unknown): number | undefined {
    if (delay === undefined) return undefined;
    const { machine } = this.table.chart;
    const source: unknown = typeof delay === 'string' ? machine.implementations.delays[delay] : delay;
    if (source === undefined) throw unimplemented(machine, 'delays', delay as string);
    const resolved = resolve(source, args, params);
    return typeof resolved === 'number' ? resolved : undefined;
  }

  /** The address to send to, or undefined for the machine itself. */
  private targetOf(op: Op, args: object, params: unknown): AnyActorRef | undefined {
    const target = resolve(op.to, args, params);
    if (this.host.isAddress(target)) return target as AnyActorRef;
    if (!target && this.missed !== undefined) this.host.failUnknownNode(this.missed);
    if (target && target !== this.self) this.refuse('it sends to an actor that is not a node');
    return undefined;
  }
}
