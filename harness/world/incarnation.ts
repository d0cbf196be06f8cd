import { Address, PARENT } from '../actors/chart/address.ts';
import type { NodeEvent, Ref } from '../base/actor-ref.ts';
import { Uncopyable } from '../base/copy.ts';
import { isInputError } from '../base/errors.ts';
import { hashText, mix } from '../base/hash.ts';
import { type MessageType, messageType } from '../base/message-type.ts';
import { brief } from '../base/text.ts';
import type { Alarm, Host } from '../model/host.ts';
import type { Outcome, PendingPromise } from '../model/outcome.ts';
import { type State, THROW, type Transition } from '../model/outline.ts';
import { DETECTOR_ID } from '../model/plan.ts';
import { EndlessLoop, type Process } from '../model/process.ts';
import type { Site } from '../model/site.ts';
import { outside } from '../platform/in-scope.ts';
import { notAPage } from '../platform/not-a-page.ts';
import { running } from '../platform/scope.ts';
import { Addresses } from './addresses.ts';
import { Detector } from './detector.ts';
import { type ChildActor, Message, Timer } from './due.ts';
import { failureOf } from './ending.ts';
import type { Strike } from './fault-log.ts';
import { takeDown } from './lifecycle.ts';
import * as mistakes from './mistakes.ts';
import { type Life, SimNode } from './node.ts';
import { SimPromise } from './promise.ts';
import { randomNumber } from './random.ts';
import { firstProcess } from './starting.ts';
import type { RunState } from './state.ts';
import type { Step } from './step.ts';
import { LANES } from './ties.ts';

const PIDS_OF_A_NODE = 1000;

/**
 * One life of a node, from a start to a crash. All that its code does to the world passes through here, and counts
 * only during one of its own steps: that is what silences the promises and children of a node that has crashed.
 */
export class Incarnation implements Life {
  readonly id: string;
  readonly host: Host = this;
  process: Process;
  modules: Host['modules'] = undefined;
  readonly promises: Life['promises'];
  beforeStep: Host['beforeStep'] = undefined;
  afterStep: Host['afterStep'] = undefined;
  handlesUncaught: Host['handlesUncaught'] = undefined;
  alive = true;
  hasExited = false;
  endedBy: Strike | undefined = undefined;
  spares: Life['spares'] = undefined;
  globals: Host['globals'] = undefined;
  readonly addresses: Addresses = new Addresses(this);
  /** What the node's clocks showed when it started. */
  readonly runningAtStart: number;
  private readonly wallAtStart: number;
  /** The last id that `system.get` did not find. */
  private missed: string | undefined = undefined;
  private jobs = 0;
  private cleanUps: (() => void)[] | undefined = undefined;

  constructor(
    readonly run: RunState,
    readonly node: SimNode,
  ) {
    this.id = node.id;
    this.promises = run.plan.properties.some(({ suspects }) => suspects) ? new WeakMap() : undefined;
    this.runningAtStart = node.clock.running;
    this.wallAtStart = node.clock.wall;
    this.process = firstProcess(run.options, this, node.life);
  }

  get step(): Step | undefined {
    return this.run.acting === this ? this.run.step : undefined;
  }

  get page(): URL | undefined {
    return this.node.page;
  }

  end(): void {
    this.alive = false;
    for (const cleanUp of this.cleanUps?.splice(0) ?? []) cleanUp();
  }

  get pid(): number {
    return PIDS_OF_A_NODE * (this.node.index + 1) + this.node.incarnation;
  }

  get hostname(): string {
    const { disk } = this.node.planned.spec;
    return disk === undefined ? this.id : this.run.plan.nodes.find(({ spec }) => spec.disk === disk)!.id;
  }

  isRunning(pid: number): boolean {
    const isRunning = this.run.nodes.some(({ life }) => life?.alive && life.pid === pid);
    if (!isRunning && this.step) this.step.isUpToDate = true;
    return isRunning;
  }

  get mayExit(): boolean {
    return this.node.planned.spec.mayExit === true;
  }

  exit(): void {
    const { run } = this;
    this.note('and its process ends');
    this.hasExited = true;
    const { state } = this.node;
    if (state) this.given(state, { type: THROW, error: new Error('It called process.exit.') }, state);
    // The promise callbacks that it has queued will still be called.
    run.acting = undefined;
    outside(() => takeDown(run, this));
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

  siteOf(id: string): Site | undefined {
    return this.run.plan.byId.get(id)?.site;
  }

  addressOf(ref: Ref): Ref {
    return this.addresses.addressOf(ref);
  }

  withSelf(event: NodeEvent): NodeEvent {
    return this.addresses.incoming(event);
  }

  post(to: Ref, event: NodeEvent): void {
    const { step } = this;
    if (!step) return this.actedBetweenSteps();
    if (typeof event?.type !== 'string') return this.fail(mistakes.notAnEvent(this, to));
    if (to === PARENT) return step.emit(event);
    const target = Address.targetOf(to as unknown as Address<SimNode | ChildActor | Detector>);
    if (target instanceof Detector) return target.request(this, event);
    const type = messageType(event.type);
    const receiver = target instanceof SimNode ? target : target.life.node;
    const message = new Message(this, receiver, this.copy(type, event, receiver, to), type.key, step.index);
    message.mentionsReceiver = this.addresses.mentionsReceiver;
    if (!(target instanceof SimNode)) message.child = target;
    step.send(message);
    this.requireEnd(step.sent.length);
  }

  private copy(type: MessageType, event: NodeEvent, receiver: SimNode, to: Ref): NodeEvent {
    try {
      return this.addresses.outgoing(type, event, receiver);
    } catch (error) {
      if (!(error instanceof Uncopyable)) throw error;
      const mistake = mistakes.uncopyable(this, to, event, error);
      this.fail(mistake);
      throw mistake;
    }
  }

  /** For a device: adds a packet to what the step in progress sends. A crash may fall between any two of those. */
  transmit(to: SimNode, packet: NodeEvent): Message | undefined {
    const { step } = this;
    if (!step) {
      this.actedBetweenSteps();
      return undefined;
    }
    const message = new Message(this, to, packet, hashText(packet.type), step.index);
    step.send(message);
    this.requireEnd(step.sent.length);
    return message;
  }

  emit(event: NodeEvent): void {
    this.post(PARENT, event);
  }

  promiseStarts(receiver: Ref | ((outcome: Outcome) => void), names: readonly string[]): SimPromise {
    const { run, step } = this;
    const actor = running.actor as SimPromise | undefined;
    const isMaker = typeof receiver === 'function' && actor?.life === this && !actor.outcome;
    const waits = (run.promiseWaits ??= new Map());
    const promise = new SimPromise(this, receiver, names, step?.index ?? -1, waits, isMaker ? actor : undefined);
    if (!step) this.actedBetweenSteps();
    else step.involve(promise);
    if (step && this.node.promisesWatched) outside(() => run.injector.promiseStarts(promise));
    if (promise.outcome) run.settled.push(promise);
    return promise;
  }

  promiseSettles(pending: PendingPromise, outcome: Outcome): Outcome | undefined {
    const { run, step } = this;
    if (!step) {
      this.actedBetweenSteps();
      return undefined;
    }
    const missing = outcome.failed && notAPage(this, outcome.value);
    if (missing) this.fail(missing);
    const promise = pending as SimPromise;
    promise.outcome = outcome;
    if (promise.cause !== step.index) {
      step.involve(promise);
      promise.settledIn = step.index;
      if (this.node.promisesWatched && !run.ending) outside(() => run.injector.promiseSettled(promise));
      // A run without time has no stalls. Instead, a result that one could hold up may come after any other step.
      const mayWait = promise.delay > 0 || (run.schedule.order !== undefined && run.plan.kinds.includes('stall'));
      if (!promise.isRequest && !mayWait) return promise.outcome;
    }
    run.settled.push(promise);
    return undefined;
  }

  setTimer(delay: number, alarm: Alarm): Timer {
    const { node, run, step } = this;
    const wait = delay > 0 ? delay : 0;
    const timer = new Timer(this, node, alarm, wait, node.clock.running + wait, step?.index ?? -1);
    if (step) {
      const at = node.clock.timeAfter(wait, step);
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

  given(before: State, event: NodeEvent, after: State): void {
    const { options, faultLog } = this.run;
    options.coverage?.arrivals?.given(before.arrival(event.type, after), event, faultLog.strikes.length > 0);
  }

  get areChildrenRead(): boolean {
    return this.run.judge.readsChildren;
  }

  passes(): boolean {
    const { run, step, node, process } = this;
    if (!step || run.ending) return true;
    // A root that is still being made has no snapshot.
    if (!process.hidden || process.hidden.state) node.show(process);
    return run.judge.judgePassing(step);
  }

  log(args: unknown[]): void {
    // XState's development build warns of each event for a finished actor, which here is routine.
    const routine = typeof args[0] === 'string' && args[0].includes('was sent to stopped actor');
    if (this.step && !routine) this.run.watcher?.logged(args);
  }

  note(text: string): void {
    if (this.step) this.run.watcher?.noted(text);
  }

  wallNow(): number {
    this.node.clock.wasRead = true;
    return this.node.clock.read(this.step).wholeWall;
  }

  monotonicNow(): number {
    return this.node.clock.read(this.step).running - this.runningAtStart;
  }

  timeOrigin(): number {
    this.node.clock.read(this.step);
    return this.wallAtStart;
  }

  random(purpose?: 'bytes' | 'choice'): number {
    const { node, run, step } = this;
    const nth = ++node.randomDraws;
    // In a proof and its paths, an id depends only on how many the node has made.
    if (purpose === 'bytes') return randomNumber(run.seedKey, node, run.schedule.order ? -++node.byteDraws : nth);
    if (step) run.watcher?.drew(step, nth, purpose === 'choice');
    return node.pinnedDraws?.get(nth) ?? randomNumber(run.seedKey, node, nth);
  }

  chose(option: unknown, options: number): void {
    if (!this.step) return;
    this.run.watcher?.chose(option, options);
    this.run.onChoice?.(this.node, options);
  }

  wentAsync(): void {
    if (this.step) this.run.unsettled = true;
  }

  waitFor(work: Promise<unknown>): void {
    this.run.awaited.push(work);
  }

  isNextJobSlow(): boolean {
    const { schedule, seedKey } = this.run;
    return (schedule.jitter ?? 'even') !== 'even' && mix(mix(~seedKey, this.pid), ++this.jobs) < 0;
  }

  outlived(): void {
    if (!this.endedBy || !this.run.acting) return;
    this.run.unreal ??=
      `code of node "${this.id}" ran in it after its crash, which real code would not. Something that outlives a ` +
      'crash, such as an object from `globals` or `state`, had kept its callbacks.';
  }

  touchedRealWorld(what: string): void {
    this.fail(mistakes.touchedRealWorld(this, what, this.step));
  }

  handlerThrew(error: unknown): void {
    if (!this.alive) return;
    if (isInputError(error)) this.fail(error);
    else this.run.handlerErrors.set(this.id, error instanceof Error ? String(error) : brief(error, 200));
  }

  fail(error: unknown): void {
    // As from system.get('misspelt').send(…).
    if (error instanceof TypeError && /undefined \(reading 'send'\)/.test(error.message)) this.misaddressed(undefined);
    if (this.alive && !this.run.ending) this.run.end(failureOf(this, error, this.run.now));
  }

  misaddressed(target: unknown): void {
    if (typeof target === 'string' && this.run.nodeById(target)) this.fail(mistakes.sentByName(this, target));
    else if (!target && this.missed !== undefined) this.fail(mistakes.sentToNobody(this, this.missed));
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
    if (this.alive) this.fail(mistakes.actedOutsideItsStep(this, this.run.acting));
  }
}
