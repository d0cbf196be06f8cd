// What may come next when time is forgotten. Any order is allowed, except one that no timing of the network could give.
// `prove` explores by these rules, and the run of a schedule with an `order` keeps to them.

import type { NodeEvent } from '../base/actor-ref.ts';
import { high, low, type Range } from '../base/range.ts';
import { mayStrikeNode, mayStrikePromise } from '../faults/scope.ts';
import type { Plan } from '../model/plan.ts';
import type { DueName } from '../model/schedule.ts';
import type { Generated } from '../model/workload.ts';
import type { Due, Result, Timer } from '../world/due.ts';

/** Something that comes from outside: a workload event or, without an event, the start of a late joiner. */
export interface Cause {
  readonly node: string;
  readonly at: Range;
  readonly event: NodeEvent | undefined;
  /** Or else it is all the events of this, and has come once they are over. */
  readonly generated?: Generated;
  /** The indexes of those that come before it. */
  readonly after: readonly number[];
}

/** The late starts, the single events and the generated workloads, each with what it has to wait for. */
export function causesOf({ nodes, workload, generated, faults, kinds }: Plan): Cause[] {
  const listed: Omit<Cause, 'after'>[] = [
    ...nodes.flatMap(({ id, spec }) => (spec.startAt ? [{ node: id, at: spec.startAt, event: undefined }] : [])),
    ...workload.map(({ to, at, event }) => ({ node: to, at, event })),
    ...generated.map((one) => ({ node: one.to, at: one.at, event: undefined, generated: one })),
  ];
  const mayPause = (id: string): boolean => kinds.includes('pause') && mayStrikeNode(faults.pause!, id);
  return listed.map((cause, index) => ({
    ...cause,
    after: [...listed.keys()].filter((other) => {
      const { node, at, event, generated: isChosen } = listed[other];
      // A node that is paused takes its event late, and so after those that other nodes get later.
      if (node !== cause.node) return high(at) < low(cause.at) && !((event ?? isChosen) && mayPause(node));
      const keepsOrder = other < index && (!cause.generated || !(event ?? isChosen));
      return high(at) < low(cause.at) || (high(at) === low(cause.at) && keepsOrder);
    }),
  }));
}

export function isResult(due: Due): due is Result {
  return due.kind === 'promise' && due.detail.isAwaited;
}

/** Whether a node's timer has to wait for another of its `timers`: an older one that is no longer, or a shorter one of its own step. */
export function waitsForTimer(timer: Timer, timers: readonly Timer[]): boolean {
  return timers.some((other) => {
    const isOlder = other.order < timer.order && other.wait <= timer.wait;
    if (other.cause !== timer.cause) return isOlder;
    // One that is set again after a restart has less than its whole time to go.
    if (timer.target.planned.spec.rearmTimers) return isOlder && (!!other.alarm.delayed || !timer.alarm.delayed);
    return isOlder || other.wait < timer.wait;
  });
}

export function mayStall({ faults, kinds }: Plan, { detail, target }: Result): boolean {
  return kinds.includes('stall') && mayStrikePromise(faults.stall!, target.id, detail.names);
}

/** The results of a node's promise actors that take no time, in order. Nothing else reaches the node before them. */
export function urgentAmong(plan: Plan, results: readonly Result[]): Result[] {
  return results
    .filter((result) => high(result.detail.latencyRange(plan.system)) === 0 && !mayStall(plan, result))
    .toSorted((a, b) => a.order - b.order);
}

/** The name of a timer or a result, among those of its kind that wait at its node. */
export function nameAmong<Kind extends Timer | Result>(due: Kind, waiting: readonly Kind[]): DueName {
  const typeOf = (one: Timer | Result): string => (one.kind === 'timer' ? one.alarm.event.type : one.detail.id);
  const ageOf = (one: Timer | Result): number => (one.kind === 'timer' ? one.order : one.detail.nth);
  const nth = 1 + waiting.filter((other) => typeOf(other) === typeOf(due) && ageOf(other) < ageOf(due)).length;
  return { kind: due.kind, node: due.target.id, type: typeOf(due), ...(nth > 1 && { nth }) };
}
