import type { SeenConnection, SeenPromise, SeenRun } from '../../faults/aim.ts';
import { mayTurnOutReal, promiseOutOfScope, type PromiseFaultScope } from '../../faults/scope.ts';
import type { MessageName, StepName } from '../../model/fault.ts';
import { enters } from '../../model/outline.ts';
import type { Plan } from '../../model/plan.ts';
import type { Effect } from '../../world/step.ts';
import type { Log } from './log.ts';

/** How far on either side of a message its siblings are looked for. */
const SIBLINGS_WITHIN = 24;
/** How far back messages that are still in flight are looked for. */
const IN_FLIGHT_WITHIN = 2000;

/** The steps and messages of a finished run, and the names by which a fault can refer to them. */
export class LoggedRun implements SeenRun {
  /** The first step at which a fault may start, and the index just past the last. */
  readonly windowStart: number;
  readonly windowEnd: number;
  /** The index just past the last message of those steps. */
  readonly windowEndMessage: number;

  constructor(
    readonly log: Log,
    readonly plan: Plan,
  ) {
    this.windowEnd = log.firstStepAfter(plan.until);
    this.windowStart = 0;
    while (this.windowStart < this.windowEnd && log.stepAt[this.windowStart] < plan.from) this.windowStart++;
    this.windowEndMessage = log.stepSentUpTo[this.windowEnd - 1] ?? 0;
  }

  /** The other messages of the same broadcast, or else the other nodes' like replies to the same receiver. */
  siblingsOf(message: number): number[] {
    const { messageStep, messageTo, messageType, messageNth, stepNode } = this.log;
    const isLike = (m: number): boolean =>
      m !== message && messageNth[m] > 0 && messageType[m] === messageType[message];
    const broadcast = this.sentBy(messageStep[message]).filter(isLike);
    if (broadcast.length > 0) return broadcast;
    const bySender = new Map([[stepNode[messageStep[message]], message]]);
    for (let distance = 1; distance <= SIBLINGS_WITHIN; distance++) {
      for (const m of [message - distance, message + distance]) {
        if (m < 0 || m >= this.windowEndMessage || !isLike(m) || messageTo[m] !== messageTo[message]) continue;
        if (!bySender.has(stepNode[messageStep[m]])) bySender.set(stepNode[messageStep[m]], m);
      }
    }
    return [...bySender.values()].slice(1);
  }

  nodeOf(step: number): string {
    return this.plan.nodes[this.log.stepNode[step]].id;
  }

  sendsOf(step: number): number {
    return this.log.stepSentUpTo[step] - (step === 0 ? 0 : this.log.stepSentUpTo[step - 1]);
  }

  sentBy(step: number): number[] {
    const sent = [];
    for (let end = this.log.stepSentUpTo[step], m = end - this.sendsOf(step); m < end; m++) sent.push(m);
    return sent;
  }

  get hasEffects(): boolean {
    return this.log.effects.size > 0;
  }

  effectsOf(step: number): readonly Effect[] {
    return this.log.effects.get(step) ?? [];
  }

  /** The other nodes that a step heard from or sent to. */
  concernedBy(step: number): string[] {
    const { stepMessage, stepNode, messageStep, messageTo } = this.log;
    const indexes = [
      stepNode[messageStep[stepMessage[step]]] ?? -1,
      ...this.sentBy(step).map((message) => messageTo[message]),
    ];
    return indexes.filter((index) => index >= 0).map((index) => this.plan.nodes[index].id);
  }

  /** The messages that a step's node handled after that step, up to a time. */
  arrivalsAfter(step: number, until: number): number[] {
    const { steps, stepAt, stepNode, stepMessage } = this.log;
    const arrivals = [];
    for (let i = step + 1; i < steps && stepAt[i] <= until; i++)
      if (stepNode[i] === stepNode[step] && stepMessage[i] >= 0) arrivals.push(stepMessage[i]);
    return arrivals;
  }

  isDelayed(message: number): boolean {
    return this.log.messageDelay[message] > 0;
  }

  inFlightFrom(node: string, step: number, time = this.log.stepAt[step] ?? this.plan.from): MessageName[] {
    const { messageAt, messageNth, messageStep, stepAt, stepSentUpTo } = this.log;
    const last = stepAt[step] === time ? step : this.log.firstStepAfter(time) - 1;
    const names: MessageName[] = [];
    for (let m = (stepSentUpTo[last] ?? 0) - 1, end = m - IN_FLIGHT_WITHIN; m >= 0 && m > end; m--) {
      if (messageAt[m] >= time && messageNth[m] > 0 && this.nodeOf(messageStep[m]) === node)
        names.unshift(this.nameMessage(m));
    }
    return names;
  }

  lastStepBy(time: number): number {
    return this.log.firstStepAfter(time) - 1;
  }

  connectionsAt(step: number): SeenConnection[] {
    return this.log.connections
      .filter(({ openedIn, client }) => openedIn <= step && step < client.overIn)
      .map(({ client, name }) => ({ node: client.life.id, peer: client.peer, ...name }));
  }

  promisesOf(step: number, scope: PromiseFaultScope): SeenPromise[] {
    return (this.log.promises.get(step) ?? [])
      .filter((promise) => !promiseOutOfScope(scope, promise) && !mayTurnOutReal(this.plan, promise))
      .map(({ life, names, nth, cause, dueAt, delay }) => ({
        name: { node: life.id, actor: names[0], nth },
        startsHere: cause === step,
        dueAt: (dueAt ?? this.log.stepAt[step]) - delay,
        isStalled: delay > 0,
      }));
  }

  nameMessage(message: number): Required<MessageName> {
    const { messageStep, messageTo, messageType, messageNth } = this.log;
    const to = this.plan.nodes[messageTo[message]].id;
    return { from: this.nodeOf(messageStep[message]), to, type: messageType[message], nth: messageNth[message] };
  }

  /** Names a step by the state that it enters, or else by the event that it handles. */
  nameStep(step: number, victim: string): StepName {
    const { stepNode, stepEvent, stepBefore, stepAfter } = this.log;
    const path = stepAfter[step]?.paths.findLast((candidate) => enters(stepBefore[step], stepAfter[step], candidate));
    let nth = 0;
    for (let other = 0; other <= step; other++) {
      if (stepNode[other] !== stepNode[step]) continue;
      if (path === undefined ? stepEvent[other] === stepEvent[step] : enters(stepBefore[other], stepAfter[other], path))
        nth++;
    }
    const name = path === undefined ? { handles: stepEvent[step], nth } : { enters: path, nth };
    return this.nodeOf(step) === victim ? name : { node: this.nodeOf(step), ...name };
  }
}
