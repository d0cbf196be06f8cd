// What the strategies build their faults with.

import { clamp, high } from '../../../base/range.ts';
import { kindNamed } from '../../../faults/kinds.ts';
import { healing } from '../../../faults/partition.ts';
import { budgetOf, mayStrikeMessage, mayStrikeNode } from '../../../faults/scope.ts';
import type { Fault, FaultKind, MessageName } from '../../../model/fault.ts';
import type { Plan } from '../../../model/plan.ts';
import type { Schedule } from '../../../model/schedule.ts';
import type { Region } from '../region.ts';

/** Whether two faults would drop or delay the same message. */
function isRival(a: Fault, b: Fault): boolean {
  const [first, second] = [kindNamed(a.kind), kindNamed(b.kind)];
  if (first.strikes !== 'a message' || second.strikes !== 'a message' || first.stacks || second.stacks) return false;
  const [one, other] = [a as MessageName, b as MessageName];
  return one.nth === other.nth && one.from === other.from && one.to === other.to && one.type === other.type;
}

/** A schedule with more faults, if there are any. When a kind's budget is spent, a new one takes the place of an old one. */
export function withFaults(
  schedule: Schedule,
  { plan, random }: Region,
  added: readonly Fault[],
): Schedule | undefined {
  if (added.length === 0) return undefined;
  const kept = schedule.faults.filter((fault) => !added.some((other) => isRival(fault, other)));
  for (const kind of new Set(added.map((fault) => fault.kind))) {
    const old = kept.filter((fault) => fault.kind === kind && !fault.script);
    const excess = old.length + added.filter((fault) => fault.kind === kind).length - budgetOf(plan, kind);
    for (const fault of excess > 0 ? random.some(old, excess) : []) kept.splice(kept.indexOf(fault), 1);
  }
  return { ...schedule, faults: [...kept, ...added] };
}

/** How many more faults of a kind a schedule may have. */
export function roomFor({ faults }: Schedule, plan: Plan, kind: FaultKind): number {
  return faults.reduce((room, fault) => room - Number(fault.kind === kind), budgetOf(plan, kind));
}

/** The delay that makes a message arrive at a time, if the fault model allows one. It may take the place of a drop. */
export function delayUntil({ plan, run }: Region, message: number, time: number): Fault[] {
  const { delay } = plan.faults;
  const { messageAt, messageDelay, messageStep, messageNth, messageDropped } = run.log;
  const name = { ...run.nameMessage(message), nth: messageNth[message] || messageDropped[message] };
  const by = Math.ceil(time - messageAt[message] + messageDelay[message]);
  if (!delay || name.nth === 0 || by > high(delay.by) || messageStep[message] >= run.windowEnd) return [];
  return mayStrikeMessage(delay, name) ? [{ kind: 'delay', ...name, by: clamp(delay.by, by) }] : [];
}

/** The duplicate of a message, if the fault model allows one. */
export function duplicateOf({ plan, run }: Region, message: number): Fault[] {
  const { duplicate } = plan.faults;
  const name = run.nameMessage(message);
  return duplicate && name.nth > 0 && mayStrikeMessage(duplicate, name) ? [{ kind: 'duplicate', ...name }] : [];
}

/** The faults that lose some messages of one step: drops, or a partition, which takes their retries too. */
export function losing(schedule: Schedule, region: Region, lost: readonly number[]): Fault[] {
  if (lost.length === 0) return [];
  const { plan, run, random } = region;
  const { drop, partition } = plan.faults;
  const { messageStep, stepAt, stepNode } = run.log;
  const step = messageStep[lost[0]];
  const [node, names] = [run.nodeOf(step), lost.map((m) => run.nameMessage(m))];
  const cuts = partition && mayStrikeNode(partition, node) && roomFor(schedule, plan, 'partition') > 0;
  if (!cuts || (lost.length <= roomFor(schedule, plan, 'drop') && random.chance(0.65)))
    return drop ? names.map((name) => ({ kind: 'drop', ...name })) : [];
  const others = [...new Set(names.map(({ to }) => to))];
  const way = partition.oneWay !== false && { oneWay: 'out' as const };
  const length = healing(partition, (range) => region.length(range, stepAt[step], stepNode[step]));
  return [{ kind: 'partition', nodes: [node], others, ...way, at: run.nameStep(step, node), ...length }];
}
