import { hashText, mix } from '../hash.ts';
import type { MessageName, StepName } from '../schedule/schedule.ts';
import type { Task } from '../world/task.ts';
import { enters } from '../world/trigger.ts';
import { classOf } from './scout.ts';

/** The places of one kind in a run, in order. Aiming at kinds keeps heartbeats from soaking up the budget. */
export interface Group {
  readonly key: number;
  readonly members: Task[];
}

function grouped(tasks: readonly Task[], keyOf: (task: Task) => number): Group[] {
  const groups = new Map<number, Group>();
  for (const task of tasks) {
    const key = keyOf(task);
    const group = groups.get(key);
    if (group) group.members.push(task);
    else groups.set(key, { key, members: [task] });
  }
  return [...groups.values()];
}

/** The places in a finished run at which one more fault could strike. Each list is made when first needed. */
export class Sites {
  /** The steps at which a fault may still start. */
  readonly early: readonly Task[];
  private stepGroups: Group[] | undefined;
  private messageGroups: Group[] | undefined;

  constructor(
    readonly all: readonly Task[],
    readonly timers: readonly Task[],
    until: number,
  ) {
    this.early = all.slice(0, all.findLastIndex((step) => step.at <= until) + 1);
  }

  get steps(): readonly Group[] {
    return (this.stepGroups ??= grouped(this.early, classOf));
  }

  /** By type and by the kind of step that sent them. */
  get messages(): readonly Group[] {
    if (!this.messageGroups) {
      const open: Task[] = [];
      for (const step of this.early) for (const message of step.sent) if (isOpen(message)) open.push(message);
      this.messageGroups = grouped(open, ({ typeKey, cause }) => mix(typeKey, this.all[cause].signature));
    }
    return this.messageGroups;
  }

  /** The timers that were running at a time, by kind. */
  timersAt(time: number): Group[] {
    const pending = this.timers.filter(({ at, cause }) => at >= time && this.all[cause]?.at <= time);
    return grouped(pending, ({ event }) => hashText(event.type));
  }

  /** Names a step by the state that it enters, or else by the event that it handles. */
  nameStep(step: Task, victim: string | undefined): StepName {
    const path = step.after?.paths.findLast((candidate) => enters(step, candidate));
    let nth = 0;
    for (let index = 0; index <= step.index; index++) {
      const other = this.all[index];
      if (other.target !== step.target) continue;
      if (path === undefined ? other.event.type === step.event.type : enters(other, path)) nth++;
    }
    return {
      ...(step.node !== victim && { node: step.node }),
      ...(path === undefined ? { handles: step.event.type } : { enters: path }),
      nth,
    };
  }
}

/** Whether a message went onto the network and no fault has met it there. */
export function isOpen({ nth, strike, fate }: Task): boolean {
  return nth > 0 && (strike === undefined || fate === 'lost');
}

export function nameMessage({ from, to, event, nth }: Task): MessageName {
  return { from, to, type: event.type, nth };
}
