import type { Fault, FaultKind, MessageName, Moment, PromiseName } from '../model/fault.ts';
import { Entry, type FaultEnd, type FaultStart, type Message } from '../world/due.ts';
import type { Strike } from '../world/fault-log.ts';
import type { Injector } from '../world/hooks.ts';
import { MessageRule } from '../world/message-rule.ts';
import type { SimPromise } from '../world/promise.ts';
import type { RunState } from '../world/state.ts';
import type { Effect, Step } from '../world/step.ts';
import { LANES } from '../world/ties.ts';
import { Admission } from './admission.ts';
import { kindNamed, objectionTo } from './kinds.ts';
import { mayStrikeMessage, mayTurnOutReal, type MessageFaultScope, promiseOutOfScope } from './scope.ts';
import { StepTrigger } from './trigger.ts';

/** Sets faults to wait for their moments, and has each kind strike when one comes. */
export class FaultInjector implements Injector {
  readonly admission: Admission;
  /** The messages that are held until a script says. */
  readonly held = new Set<Message>();
  /** For a script in progress: the fault under which to hold a message that is leaving, if it is to be held. */
  holds: ((message: Message) => Fault | undefined) | undefined = undefined;
  /** By the index of the node whose steps, messages or promise actors they wait for. */
  private readonly triggers: StepTrigger[][] = [];
  private readonly rules: MessageRule<Fault & MessageName>[][] = [];
  private readonly promiseFaults: (Fault & PromiseName)[][] = [];

  constructor(private readonly run: RunState) {
    this.admission = new Admission(run);
  }

  arm(fault: Fault): void {
    const { run, admission } = this;
    const kind = kindNamed(fault.kind);
    const objection = objectionTo(run.plan, fault);
    if (objection) return void admission.refusals.set(fault, objection);
    // A cue starts it.
    if (fault.script?.start) return;
    switch (kind.strikes) {
      case 'from the start':
        if (!admission.admits(fault, kind.obstacle(run, fault))) return;
        kind.start(run, fault);
        return void run.faultLog.note(fault);
      case 'a message': {
        const rule = new MessageRule(fault as Fault & MessageName);
        const sender = run.nodeById(rule.name.from)!;
        sender.messagesWatched = true;
        return void (this.rules[sender.index] ??= []).push(rule);
      }
      case 'a promise': {
        const node = run.nodeById(kind.victims(fault)[0])!;
        node.promisesWatched = true;
        return void (this.promiseFaults[node.index] ??= []).push(fault as Fault & PromiseName);
      }
      case 'at a moment':
        return this.armAt((fault as Fault & { at: Moment }).at, fault, kind.victims(fault)[0]);
    }
  }

  private armAt(at: Moment, fault: Fault, victim: string): void {
    const { run } = this;
    if (typeof at !== 'number') {
      const node = run.nodeById(at.node ?? victim);
      if (!node) return;
      node.stepsWatched = true;
      (this.triggers[node.index] ??= []).push(new StepTrigger(fault, at));
    } else if (at <= run.plan.until)
      run.queue.push(new Entry('fault starts', undefined, fault), at, this.rankOf(fault, at));
    else this.admission.refusals.set(fault, 'it comes after faults.until');
  }

  private rankOf(fault: Fault, at: number): number {
    const victim = this.run.nodeById(kindNamed(fault.kind).victims(fault)[0])!;
    return this.run.ties.rank(victim.planned.key + LANES.faults, at);
  }

  afterStep(step: Step): void {
    for (const trigger of this.triggers[step.target.index]) if (trigger.isFor(step)) this.start(trigger.fault, step);
  }

  atEffect(step: Step, effect: Effect, side: 'before' | 'after'): void {
    for (const trigger of this.triggers[step.target.index])
      if (trigger.isAt(effect, side)) this.start(trigger.fault, step);
  }

  leaving(message: Message): void {
    const isCut = message.fate !== 'in flight';
    const rules = this.rules[message.sender.node.index];
    for (let i = 0; i < rules?.length; i++) if (rules[i].isFor(message) && !isCut) this.strike(rules[i].name, message);
    const hold = message.fate === 'in flight' && !message.strike && this.holds?.(message);
    if (hold) this.strike(hold, message);
  }

  promiseStarts(promise: SimPromise): void {
    const { names, life, maker, awaitedBy } = promise;
    // What waits for an actor strikes its request, unless the actor is done before that.
    if (maker) awaitedBy.push(...maker.awaitedBy);
    for (const fault of this.promiseFaults[life.node.index]) {
      const fits = names.some((name) => name === (fault.actor ?? name));
      if (fits && life.node.promiseCounts!.get(fault.actor) === fault.nth) awaitedBy.push(fault);
    }
    this.strikePromise(promise, true);
  }

  promiseSettled(promise: SimPromise): void {
    this.strikePromise(promise, false);
  }

  private strikePromise(promise: SimPromise, atStart: boolean): void {
    const { run } = this;
    const { plan } = run;
    for (const fault of promise.awaitedBy as (Fault & PromiseName)[]) {
      const kind = kindNamed(fault.kind);
      if (kind.strikes !== 'a promise' || kind.strikesAtStart(fault) !== atStart) continue;
      // A body that does not run cannot show that it makes a request. Whoever names an actor has seen it run.
      const isInDoubt = atStart && !fault.script && fault.actor === undefined && mayTurnOutReal(plan, promise);
      if (isInDoubt || (!promise.isRequest && promise.waitsFor === 'a request')) continue;
      if (run.faultLog.strikes.some((strike) => strike.fault === fault)) continue;
      const obstacle =
        (!fault.script && promiseOutOfScope(plan.faults[fault.kind]!, promise)) || kind.obstacle(promise);
      if (this.admission.admits(fault, obstacle)) promise.strikes.push(kind.strike(run, fault, promise));
    }
  }

  act(due: FaultStart | FaultEnd): void {
    if (due.kind === 'fault starts') this.start(due.detail);
    else this.end(due.detail);
  }

  private strike(fault: Fault, message: Message): void {
    const { run } = this;
    const kind = kindNamed(fault.kind);
    if (kind.strikes !== 'a message') return;
    const isTaken = !kind.stacks && (message.strike !== undefined || message.stoppedBy !== undefined);
    const obstacle = isTaken
      ? 'another fault had struck that message'
      : fault.script
        ? undefined
        : this.outOfScope(fault.kind, kind.needsNetwork, message);
    if (!this.admission.admits(fault, obstacle)) return;
    if (!fault.script?.end) return kind.strike(run, fault, message);
    message.strike = run.faultLog.begin(fault);
    message.delay = Infinity;
    this.held.add(message);
  }

  private outOfScope(kind: FaultKind, needsNetwork: boolean | undefined, message: Message): string | undefined {
    const { faults, nodes } = this.run.plan;
    const scope: Omit<MessageFaultScope, 'max'> = faults[kind]!;
    if (!mayStrikeMessage(scope, message)) return `faults.${kind} does not cover that message`;
    if (!needsNetwork || message.transport !== 'browser' || scope.types) return undefined;
    // Among pages alone, nothing else can be meant.
    if (nodes.every(({ site }) => site?.kind === 'page')) return undefined;
    return `a browser does not ${kind} messages between pages, unless faults.${kind}.types names them`;
  }

  /** Starts a fault that strikes at a moment, and arranges its end. `step` is the one that it strikes in, if any. */
  start(fault: Fault, step?: Step): void {
    const { run } = this;
    const kind = kindNamed(fault.kind);
    if (kind.strikes !== 'at a moment' || !this.admission.admits(fault, kind.obstacle(run, fault))) return;
    const strike = run.faultLog.begin(fault);
    kind.start(run, fault, strike, step);
    run.watcher?.faultActed(run.faultLog, run.world);
    if ('node' in fault && fault.node !== step?.node) run.judge.touch(run.nodeById(fault.node)!);
    if (fault.script?.end) return;
    const duration = kind.duration?.(fault);
    if (duration === undefined) run.faultLog.end(strike);
    else
      run.queue.push(
        new Entry('fault ends', undefined, strike),
        run.now + duration,
        this.rankOf(fault, run.now + duration),
      );
  }

  end(strike: Strike): void {
    const { run } = this;
    const kind = kindNamed(strike.fault.kind);
    if (kind.strikes !== 'at a moment') return;
    kind.end?.(run, strike.fault, strike);
    run.watcher?.faultActed(run.faultLog, run.world);
  }
}
