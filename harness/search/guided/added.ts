import { clamp, high, low } from '../../base/range.ts';
import { crashEnds, type CrashFault } from '../../faults/crash.ts';
import { kindNamed } from '../../faults/kinds.ts';
import { budgetOf, mayStrikeMessage, mayStrikeNode } from '../../faults/scope.ts';
import type { Fault, FaultKind, MessageName } from '../../model/fault.ts';
import type { Plan } from '../../model/plan.ts';
import type { PinnedLatency, Schedule } from '../../model/schedule.ts';
import type { Scene } from './strategy.ts';

const MAX_PINNED_LATENCIES = 10;

/** Whether two faults would drop or delay the same message. */
function isRival(a: Fault, b: Fault): boolean {
  const [first, second] = [kindNamed(a.kind), kindNamed(b.kind)];
  if (first.strikes !== 'a message' || second.strikes !== 'a message' || first.stacks || second.stacks) return false;
  const [one, other] = [a as MessageName, b as MessageName];
  return one.nth === other.nth && one.from === other.from && one.to === other.to && one.type === other.type;
}

/** A schedule with more faults, if there are any. When a kind's budget is spent, a new one takes the place of an old one. */
export function withFaults(schedule: Schedule, { plan, random }: Scene, added: readonly Fault[]): Schedule | undefined {
  if (added.length === 0) return undefined;
  const kept = schedule.faults.filter((fault) => !added.some((other) => isRival(fault, other)));
  for (const kind of new Set(added.map((fault) => fault.kind))) {
    const old = kept.filter((fault) => fault.kind === kind && !fault.script);
    const excess = old.length + added.filter((fault) => fault.kind === kind).length - budgetOf(plan, kind);
    for (const fault of excess > 0 ? random.some(old, excess) : []) kept.splice(kept.indexOf(fault), 1);
  }
  return { ...schedule, faults: [...kept, ...added] };
}

export function withLatencies(schedule: Schedule, pinned: readonly PinnedLatency[]): Schedule | undefined {
  if (pinned.length === 0) return undefined;
  return { ...schedule, latencies: [...(schedule.latencies ?? []), ...pinned].slice(-MAX_PINNED_LATENCIES) };
}

/** How many more faults of a kind a schedule may have. */
export function roomFor({ faults }: Schedule, plan: Plan, kind: FaultKind): number {
  return faults.reduce((room, fault) => room - Number(fault.kind === kind), budgetOf(plan, kind));
}

/** The delay that makes a message arrive at a time, if the fault model allows one. It may take the place of a drop. */
export function delayUntil({ plan, sites }: Scene, message: number, time: number): Fault[] {
  const { delay } = plan.faults;
  const { messageAt, messageDelay, messageStep, messageNth, messageDropped } = sites.log;
  const name = { ...sites.nameMessage(message), nth: messageNth[message] || messageDropped[message] };
  const by = Math.ceil(time - messageAt[message] + messageDelay[message]);
  if (!delay || name.nth === 0 || by > high(delay.by) || messageStep[message] >= sites.early) return [];
  return mayStrikeMessage(delay, name) ? [{ kind: 'delay', ...name, by: clamp(delay.by, by) }] : [];
}

/** The duplicate of a message, if the fault model allows one. */
export function copyOf({ plan, sites }: Scene, message: number): Fault[] {
  const { duplicate } = plan.faults;
  const name = sites.nameMessage(message);
  return duplicate && name.nth > 0 && mayStrikeMessage(duplicate, name) ? [{ kind: 'duplicate', ...name }] : [];
}

/** The shortest crash of a step's node at the end of that step, if the fault model allows one with a restart. */
export function quickRestart({ plan, sites }: Scene, step: number): (CrashFault & { downFor: number }) | undefined {
  const { crash } = plan.faults;
  const node = sites.nodeOf(step);
  const range = crash && step < sites.early && mayStrikeNode(crash, node) ? crashEnds(crash, node).downFor : undefined;
  return range === undefined ? undefined : { kind: 'crash', node, at: sites.nameStep(step, node), downFor: low(range) };
}

/** The faults that lose some messages of one step: drops, or a partition, which takes their retries too. */
export function losing(schedule: Schedule, { plan, sites, random, places }: Scene, lost: readonly number[]): Fault[] {
  if (lost.length === 0) return [];
  const { drop, partition } = plan.faults;
  const { messageStep, stepAt, stepNode } = sites.log;
  const step = messageStep[lost[0]];
  const [node, names] = [sites.nodeOf(step), lost.map((m) => sites.nameMessage(m))];
  const cuts = partition && mayStrikeNode(partition, node) && roomFor(schedule, plan, 'partition') > 0;
  if (!cuts || (lost.length <= roomFor(schedule, plan, 'drop') && random.chance(0.65)))
    return drop ? names.map((name) => ({ kind: 'drop', ...name })) : [];
  const others = [...new Set(names.map(({ to }) => to))];
  const way = partition.oneWay !== false && { oneWay: 'out' as const };
  const length = places.length(partition.for, stepAt[step], stepNode[step]);
  return [{ kind: 'partition', nodes: [node], others, ...way, at: sites.nameStep(step, node), for: length }];
}

/** A step of the same node that matters, in one direction; usually the nearest. */
export function neighbour({ sites, interest, random }: Scene, step: number, direction: 1 | -1): number | undefined {
  const { steps, stepNode } = sites.log;
  for (let i = step + direction; i >= 0 && i < steps; i += direction) {
    if (stepNode[i] === stepNode[step] && interest.matters[i] && random.chance(0.7)) return i;
  }
  return undefined;
}
