import type { AnyActorRef, AnyEventObject } from 'xstate';
import { Address } from '../actors/address.ts';
import type { StateInfo, TransitionInfo } from '../actors/chart.ts';
import type { Alarm, Host, Origin, Runner } from '../actors/runner.ts';
import { StockRunner } from '../actors/stock.ts';
import { tableOf } from '../actors/tables/table.ts';
import { TableRunner } from '../actors/tables/table-runner.ts';
import { type Copying, copyMessage, Uncopyable } from '../base/copy.ts';
import { InputError, unknownName } from '../base/errors.ts';
import { mix } from '../base/hash.ts';
import { type MessageType, messageType } from '../base/message-type.ts';
import { GlobalTimer } from '../platform/global-timer.ts';
import type { Scope } from '../platform/scope.ts';
import { DETECTOR_ID } from '../run/scenario/validate.ts';
import { Detector } from './detector.ts';
import { failureOf } from './ending.ts';
import type { Strike } from './fault-log.ts';
import { SimNode } from './node.ts';
import type { Simulation } from './simulation.ts';
import { type ChildActor, NO_TASKS, Task } from './task.ts';

/**
 * One life of a node, from a start to a crash. All that its code does to the world passes through here, and counts
 * only during one of its own steps: that is what silences the promises and children of a node that has crashed.
 */
export class Incarnation implements Host, Scope, Copying {
  readonly id: string;
  readonly runner: Runner;
  readonly onTables: boolean;
  alive = true;
  /** What ended it. */
  crash: Strike | undefined = undefined;
  /** The step that it is in the middle of. */
  step: Task | undefined = undefined;
  /** The last id that `system.get` did not find. */
  private missed: string | undefined = undefined;
  /** Of the message being copied. */
  private receiver: SimNode | undefined = undefined;
  private mentionsReceiver = false;
  private childAddresses: Map<AnyActorRef, Address<ChildActor>> | undefined = undefined;

  constructor(
    private readonly sim: Simulation,
    readonly node: SimNode,
    origin: Origin,
  ) {
    const { chart } = node.planned;
    const table = sim.options.engine === 'tables' ? tableOf(chart) : 'asked for';
    this.id = node.id;
    this.onTables = typeof table !== 'string';
    this.runner =
      typeof table === 'string'
        ? new StockRunner(chart, this, origin, sim.options.inspect)
        : new TableRunner(table, this, origin);
  }

  address(id: string): AnyActorRef | undefined {
    const node = this.sim.nodeById(id);
    if (node) return node === this.node ? this.runner.self : node.address.ref;
    if (id === DETECTOR_ID && this.sim.detector) return this.sim.detector.address.ref;
    this.missed = id;
    return undefined;
  }

  ids(): string[] {
    return Object.keys(this.sim.nodes);
  }

  isAddress(ref: unknown): boolean {
    return ref instanceof Address;
  }

  addressOf(ref: AnyActorRef): Address {
    if (ref === this.runner.self) return this.node.address;
    if (ref instanceof Address) {
      this.mentionsReceiver ||= Address.targetOf(ref) === this.receiver;
      return ref;
    }
    const known = (this.childAddresses ??= new Map());
    if (!known.has(ref)) known.set(ref, new Address(ref.id, { life: this, ref }));
    return known.get(ref) as Address;
  }

  /** The event of a message as this node's machine gets it: its own address is `self` again. */
  received({ event, mentionsReceiver }: Task): AnyEventObject {
    if (!mentionsReceiver) return event;
    return copyMessage(event, { addressOf: (ref) => (ref === this.node.address.ref ? this.runner.self : ref) });
  }

  post(to: AnyActorRef, event: AnyEventObject): void {
    const { step } = this;
    if (!step) return this.actedBetweenSteps();
    if (typeof event?.type !== 'string') {
      return this.fail(
        new InputError(`Node "${this.id}" sent "${to.id}" something that is not an event. Send { type: … }.`),
      );
    }
    const target = Address.targetOf(to as unknown as Address<SimNode | ChildActor | Detector>);
    if (target instanceof Detector) return target.request(this, event);
    const type = messageType(event.type);
    const receiver = (this.receiver = target instanceof SimNode ? target : target.life.node);
    this.mentionsReceiver = false;
    const message = new Task('message', 0, receiver, this.copy(type, event, to));
    message.typeKey = type.key;
    message.owner = this;
    message.cause = step.index;
    message.mentionsReceiver = this.mentionsReceiver;
    if (!(target instanceof SimNode)) message.child = target;
    if (step.sent === NO_TASKS) step.sent = [message];
    else (step.sent as Task[]).push(message);
  }

  private copy(type: MessageType, event: AnyEventObject, to: AnyActorRef): AnyEventObject {
    try {
      return type.copy(event, this);
    } catch (error) {
      if (!(error instanceof Uncopyable)) throw error;
      const mistake = new InputError(
        `Node "${this.id}" sent "${to.id}" a ${event.type} message that cannot be copied: ` +
          `${error.explanation}. Send only data and actor references.`,
      );
      this.fail(mistake);
      throw mistake;
    }
  }

  setTimer(delay: number, alarm: Alarm): Task {
    const { node, sim, step } = this;
    const wait = delay > 0 ? delay : 0;
    const timer = new Task('timer', sim.now + wait / node.rate, node, alarm.event);
    timer.owner = this;
    timer.alarm = alarm;
    timer.localDue = node.localNow + wait;
    if (step) {
      timer.cause = step.index;
      sim.queue.push(timer);
      sim.watcher?.timerSet(timer);
    } else this.actedBetweenSteps();
    return timer;
  }

  clearTimer(timer: object): void {
    // Without its alarm it will not fire even if a pause is holding it.
    (timer as Task).alarm = undefined;
    this.sim.queue.remove(timer as Task);
  }

  setGlobalTimer(name: string, callback: () => void, delay: number, repeats: boolean): object {
    return new GlobalTimer(this, name, callback, delay, repeats);
  }

  took(transition: TransitionInfo): void {
    if (!this.step) return this.actedBetweenSteps();
    this.step.signature = mix(this.step.signature, transition.hash);
    this.sim.options.coverage?.add(transition);
    this.sim.watcher?.took(transition);
  }

  reached(state: StateInfo): void {
    this.sim.options.coverage?.add(state);
  }

  log(args: unknown[]): void {
    // XState's development build warns of each event for a finished actor, which here is routine.
    const routine = typeof args[0] === 'string' && args[0].includes('was sent to stopped actor');
    if (this.step && !routine) this.sim.watcher?.logged(args);
  }

  localNow(): number {
    return this.node.localNow;
  }

  random(): number {
    const { node } = this;
    const key = mix(this.sim.seedKey, node.planned.key);
    const draw = ++node.randomDraws;
    return ((mix(key, draw) >>> 5) * 2 ** 26 + (mix(mix(draw, node.planned.key), this.sim.seedKey) >>> 6)) / 2 ** 53;
  }

  wentAsync(): void {
    if (this.step) this.sim.unsettled = true;
  }

  touchedRealWorld(what: string): void {
    const step = this.step ? `, in step ${this.step.index + 1} (${this.step.event.type})` : '';
    this.fail(
      new InputError(
        `Node "${this.id}" started ${what}${step}. A run cannot wait for the real world: ` +
          'replace that actor or action with machine.provide().',
      ),
    );
  }

  fail(error: unknown): void {
    // As from system.get('misspelt').send(…).
    if (error instanceof TypeError && /undefined \(reading 'send'\)/.test(error.message)) this.misaddressed(undefined);
    if (this.alive && !this.sim.ending) this.sim.end(failureOf(this, error, this.sim.now));
  }

  misaddressed(target: unknown): void {
    if (typeof target === 'string' && this.sim.nodeById(target)) {
      const fix = `sendTo(({ system }) => system.get('${target}'), …)`;
      this.fail(
        new InputError(
          `Node "${this.id}" sent to "${target}" by name, which XState takes for a child. To reach that node, write ${fix}.`,
        ),
      );
    } else if (!target && this.missed !== undefined) {
      const cause = unknownName('node', this.missed, this.ids());
      this.fail(new InputError(`Node "${this.id}" sent a message to nobody: system.get found nothing. ${cause}`));
    }
  }

  private actedBetweenSteps(): void {
    this.fail(
      new InputError(
        `Node "${this.id}" acted between its steps. One of its promises waited for the real world, or another node ` +
          'called into it through shared memory. Replace that actor or action with machine.provide().',
      ),
    );
  }
}
