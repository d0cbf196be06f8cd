import type { Plan } from '../scenario/plan.ts';
import type { MessageName, StepName } from '../schedule/schedule.ts';
import { enters } from '../world/trigger.ts';
import type { Log } from './log.ts';

/** The indexes of the steps, messages or timers of one kind in a run, in order. */
export interface Group<Key = number> {
  readonly key: Key;
  readonly members: number[];
}

function grouped<Key>(count: number, keys: readonly Key[], include?: (index: number) => boolean): Group<Key>[] {
  const groups = new Map<Key, Group<Key>>();
  for (let index = 0; index < count; index++) {
    if (include && !include(index)) continue;
    const group = groups.get(keys[index]);
    if (group) group.members.push(index);
    else groups.set(keys[index], { key: keys[index], members: [index] });
  }
  return [...groups.values()];
}

/** The places in a finished run at which one more fault could strike. Each list is made when first needed. */
export class Sites {
  /** How many steps come early enough for a fault to start at them. */
  readonly early: number;
  private stepGroups: Group[] | undefined;
  private messageGroups: Group[] | undefined;

  constructor(
    readonly log: Log,
    private readonly plan: Plan,
  ) {
    let early = log.steps;
    while (early > 0 && log.stepAt[early - 1] > plan.until) early--;
    this.early = early;
  }

  /** Aiming at kinds of step, not at steps, keeps heartbeats from soaking up the budget. */
  get steps(): readonly Group[] {
    return (this.stepGroups ??= grouped(this.early, this.log.stepKind));
  }

  /** By type and by the kind of step that sent them. */
  get messages(): readonly Group[] {
    const { stepSentUpTo, messageKind, messageNth } = this.log;
    return (this.messageGroups ??= grouped(stepSentUpTo[this.early - 1] ?? 0, messageKind, (m) => messageNth[m] > 0));
  }

  /** The timers that were running at a time, by event type. */
  timersAt(time: number): Group<string>[] {
    const { timers, timerEvent, timerAt, timerStep, stepAt } = this.log;
    return grouped(timers, timerEvent, (t) => timerAt[t] >= time && stepAt[timerStep[t]] <= time);
  }

  nodeOf(step: number): string {
    return this.plan.nodes[this.log.stepNode[step]].id;
  }

  sentBy(step: number): number[] {
    const first = step === 0 ? 0 : this.log.stepSentUpTo[step - 1];
    return Array.from({ length: this.log.stepSentUpTo[step] - first }, (_, k) => first + k);
  }

  /** The other nodes that a step heard from or sent to. */
  concernedBy(step: number): string[] {
    const { stepSender, messageTo } = this.log;
    const indexes = [stepSender[step], ...this.sentBy(step).map((message) => messageTo[message])];
    return indexes.filter((index) => index >= 0).map((index) => this.plan.nodes[index].id);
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
