import { Address, PARENT } from '../actors/chart/address.ts';
import type { NodeEvent, Ref } from '../base/actor-ref.ts';
import { type Copying, copyMessage, Uncopyable } from '../base/copy.ts';
import { InputError, unknownName } from '../base/errors.ts';
import { hashText, mix } from '../base/hash.ts';
import { type MessageType, messageType } from '../base/message-type.ts';
import type { Alarm, Host } from '../model/host.ts';
import type { Outcome, PendingPromise } from '../model/outcome.ts';
import type { State, Transition } from '../model/outline.ts';
import { type Packet, transportOf } from '../model/packet.ts';
import { DETECTOR_ID } from '../model/plan.ts';
import { EndlessLoop, type Process } from '../model/process.ts';
import { howToReplace, type WebHost } from '../model/web.ts';
import { callerInWords } from '../platform/call-sites.ts';
import { outside } from '../platform/in-scope.ts';
import { missingGlobal } from '../platform/web/missing-globals.ts';
import type { Speaker } from './connection.ts';
import { Detector } from './detector.ts';
import { type ChildActor, Message, Timer } from './due.ts';
import { failureOf } from './ending.ts';
import type { Strike } from './fault-log.ts';
import { type Life, SimNode } from './node.ts';
import { NodeWeb } from './node-web.ts';
import { SimPromise } from './promise.ts';
import { firstProcess } from './starting.ts';
import type { RunState } from './state.ts';
import type { Step } from './step.ts';
import { LANES } from './ties.ts';

const BUSY_WAIT_READS = 1000;
const BUSY_WAIT_MS_PER_READ = 1 / 16;

/**
 * One life of a node, from a start to a crash. All that its code does to the world passes through here, and counts
 * only during one of its own steps: that is what silences the promises and children of a node that has crashed.
 */
export class Incarnation implements Speaker, Copying {
  readonly id: string;
  readonly host: Host = this;
  process: Process;
  modules: Host['modules'] = undefined;
  afterStep: Host['afterStep'] = undefined;
  alive = true;
  endedBy: Strike | undefined = undefined;
  spares: Life['spares'] = undefined;
  /** Those of its actors that it has told others of, in order. */
  childAddresses: Map<Ref, Address<ChildActor>> | undefined = undefined;
  /** What the node's clocks showed when it started. */
  private readonly runningAtStart: number;
  private readonly wallAtStart: number;
  /** The last id that `system.get` did not find. */
  private missed: string | undefined = undefined;
  /** Of the message being copied. */
  private receiver: SimNode | undefined = undefined;
  private mentionsReceiver = false;
  private ownWeb: WebHost | undefined = undefined;
  private cleanUps: (() => void)[] | undefined = undefined;

  constructor(
    private readonly run: RunState,
    readonly node: SimNode,
  ) {
    this.id = node.id;
    this.runningAtStart = node.clock.running;
    this.wallAtStart = node.clock.wall;
    this.process = firstProcess(run.options, this, node.life);
  }

  /** The step that it is in the middle of. */
  private get step(): Step | undefined {
    return this.run.acting === this ? this.run.step : undefined;
  }

  get web(): WebHost {
    return (this.ownWeb ??= new NodeWeb(this.run, this));
  }

  end(): void {
    this.alive = false;
    for (const cleanUp of this.cleanUps?.splice(0) ?? []) cleanUp();
  }

  atEnd(cleanUp: () => void): void {
    (this.cleanUps ??= []).push(cleanUp);
  }

  atRunEnd(cleanUp: () => void): void {
    this.run.cleanUps.push(cleanUp);
  }

  address(id: string): Ref | undefined {
    const node = this.run.nodeById(id);
    if (node) return node === this.node ? this.process.self : node.address.ref;
    if (id === DETECTOR_ID && this.run.detector) return this.run.detector.address.ref;
    this.missed = id;
    return undefined;
  }

  ids(): string[] {
    return this.run.nodes.map(({ id }) => id);
  }

  addressOf(ref: Ref): Ref {
    if (ref === this.process.self) return this.node.address.ref;
    if (ref instanceof Address) {
      this.mentionsReceiver ||= Address.targetOf(ref) === this.receiver;
      return ref;
    }
    const known = (this.childAddresses ??= new Map<Ref, Address<ChildActor>>());
    if (!known.has(ref)) known.set(ref, new Address(ref.id, { life: this, ref }));
    return known.get(ref)!.ref;
  }

  withSelf(event: NodeEvent): NodeEvent {
    return copyMessage(event, { addressOf: (ref) => (ref === this.node.address.ref ? this.process.self : ref) });
  }

  post(to: Ref, event: NodeEvent): void {
    const { step } = this;
    if (!step) return this.actedBetweenSteps();
    if (typeof event?.type !== 'string') {
      return this.fail(
        new InputError(`Node "${this.id}" sent "${to.id}" something that is not an event. Send { type: … }.`),
      );
    }
    if (to === PARENT) return step.emit(event);
    const target = Address.targetOf(to as unknown as Address<SimNode | ChildActor | Detector>);
    if (target instanceof Detector) return target.request(this, event);
    const type = messageType(event.type);
    const receiver = (this.receiver = target instanceof SimNode ? target : target.life.node);
    this.mentionsReceiver = false;
    const message = new Message(this, receiver, this.copy(type, event, to), type.key, step.index);
    message.mentionsReceiver = this.mentionsReceiver;
    if (!(target instanceof SimNode)) message.child = target;
    step.send(message);
    this.requireEnd(step.sent.length);
  }

  transmit(to: SimNode, packet: Packet): Message | undefined {
    const { step } = this;
    if (!step) {
      this.actedBetweenSteps();
      return undefined;
    }
    const message = new Message(this, to, packet, hashText(packet.type), step.index);
    message.transport = transportOf(packet);
    step.send(message);
    this.requireEnd(step.sent.length);
    return message;
  }

  private copy(type: MessageType, event: NodeEvent, to: Ref): NodeEvent {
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

  emit(event: NodeEvent): void {
    this.post(PARENT, event);
  }

  promiseStarts(receiver: Ref | ((outcome: Outcome) => void), names: readonly string[]): SimPromise {
    const { run, step } = this;
    const promise = new SimPromise(this, receiver, names, step?.index ?? -1);
    if (!step) this.actedBetweenSteps();
    else step.involve(promise);
    if (step && this.node.promisesWatched) outside(() => run.injector.promiseStarts(promise));
    if (promise.outcome) run.settled.push(promise);
    return promise;
  }

  promiseSettles(pending: PendingPromise, outcome: Outcome): void {
    const { step } = this;
    if (!step) return this.actedBetweenSteps();
    const missing = outcome.failed && missingGlobal(this, outcome.value);
    if (missing) this.fail(missing);
    const promise = pending as SimPromise;
    promise.outcome = outcome;
    this.run.settled.push(promise);
  }

  setTimer(delay: number, alarm: Alarm): Timer {
    const { node, run, step } = this;
    const wait = delay > 0 ? delay : 0;
    const timer = new Timer(this, node, alarm, wait, node.clock.running + wait, step?.index ?? -1);
    if (step) {
      const at =
        step.clockReads > BUSY_WAIT_READS ? timer.localDue / node.clock.rate : run.now + wait / node.clock.rate;
      run.queue.push(timer, at, run.ties.rank(node.planned.key + LANES.timers, at));
      this.requireEnd(run.queue.entries.length);
      run.watcher?.timerSet(timer);
    } else this.actedBetweenSteps();
    return timer;
  }

  clearTimer(timer: object): void {
    (timer as Timer).cleared = true;
    this.run.queue.remove(timer as Timer);
  }

  took(transition: Transition, byChild?: boolean): void {
    if (!this.step) return this.actedBetweenSteps();
    this.step.signature = mix(this.step.signature, transition.hash);
    this.run.options.coverage?.add(transition);
    if (byChild) this.step.childMoved = true;
    else this.run.watcher?.took(transition);
  }

  reached(state: State): void {
    this.run.options.coverage?.add(state);
  }

  log(args: unknown[]): void {
    // XState's development build warns of each event for a finished actor, which here is routine.
    const routine = typeof args[0] === 'string' && args[0].includes('was sent to stopped actor');
    if (this.step && !routine) this.run.watcher?.logged(args);
  }

  wallNow(): number {
    this.node.clock.wasRead = true;
    this.readClock();
    return this.node.clock.wholeWall;
  }

  monotonicNow(): number {
    this.readClock();
    return this.node.clock.running - this.runningAtStart;
  }

  /** A step takes no time, unless it is waiting for the clock in a loop. Then this node's clock goes on ahead. */
  private readClock(): void {
    const { step, node } = this;
    if (step && ++step.clockReads > BUSY_WAIT_READS) node.clock.reach(node.clock.running + BUSY_WAIT_MS_PER_READ);
  }

  timeOrigin(): number {
    return this.wallAtStart;
  }

  random(isForBytes?: boolean): number {
    const { node } = this;
    const key = mix(this.run.seedKey, node.planned.key);
    const draw = ++node.randomDraws;
    if (!isForBytes) {
      if (this.step) this.run.watcher?.drew(this.step, draw);
      const pinned = node.pinnedDraws?.get(draw);
      if (pinned !== undefined) return pinned;
    }
    return ((mix(key, draw) >>> 5) * 2 ** 26 + (mix(mix(draw, node.planned.key), this.run.seedKey) >>> 6)) / 2 ** 53;
  }

  chose(option: unknown, options: number): void {
    if (this.step) this.run.watcher?.chose(option, options);
  }

  wentAsync(): void {
    if (this.step) this.run.unsettled = true;
  }

  waitFor(work: Promise<unknown>): void {
    this.run.awaited.push(work);
  }

  outlived(): void {
    if (this.endedBy && this.run.acting) this.run.outlived ??= this.id;
  }

  touchedRealWorld(what: string): void {
    const step = this.step ? `, in step ${this.step.index + 1} (${this.step.event.type})` : '';
    const network = what === 'network I/O' ? ', or have it use the global fetch or WebSocket' : '';
    this.fail(
      new InputError(
        `Node "${this.id}" started ${what}${step}${callerInWords()}. A run cannot wait for the real world: ` +
          `${howToReplace(this.node.planned.site)}${network}.`,
      ),
    );
  }

  fail(error: unknown): void {
    // As from system.get('misspelt').send(…).
    if (error instanceof TypeError && /undefined \(reading 'send'\)/.test(error.message)) this.misaddressed(undefined);
    if (this.alive && !this.run.ending) this.run.end(failureOf(this, error, this.run.now));
  }

  misaddressed(target: unknown): void {
    if (typeof target === 'string' && this.run.nodeById(target)) {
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

  /** Stops a loop that sends or sets timers before it has used up the memory. */
  private requireEnd(pending: number): void {
    if (pending < 1000 || pending <= 5 * this.run.plan.limits.pending) return;
    const loop = new EndlessLoop(
      `was still sending messages or setting timers after ${pending - 1} of them in one step`,
    );
    this.fail(loop);
    throw loop;
  }

  private actedBetweenSteps(): void {
    const { acting } = this.run;
    const problem = acting
      ? `Node "${acting.id}" called into node "${this.id}" through shared memory${callerInWords()}. Let it send a message instead.`
      : `Node "${this.id}" acted between its steps${callerInWords()}. Its code waited for the real world: ${howToReplace(this.node.planned.site)}.`;
    this.fail(new InputError(problem));
  }
}
