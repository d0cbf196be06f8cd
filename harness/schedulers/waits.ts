// How long things wait in a run whose order is fixed, beside how long the scenario says that they take.

import { eventLabel } from '../base/event-label.ts';
import { contains, high, low, plus, type Range } from '../base/range.ts';
import { ms } from '../base/text.ts';
import { kindNamed } from '../faults/kinds.ts';
import { describeMessage } from '../faults/on-message.ts';
import type { DueName } from '../model/schedule.ts';
import type { Due, Result } from '../world/due.ts';
import type { Strike } from '../world/fault-log.ts';
import { latencyRange } from '../world/link.ts';
import type { RunState } from '../world/state.ts';

/** Its `since` and `until` count the steps of the order, from 1. With 0, it is the start of the run. */
export interface Wait {
  readonly name: DueName;
  readonly declared: Range;
  readonly since: number;
  readonly beganAt: number;
  /** That of the message before it, on a link that keeps order. */
  readonly behind: Wait | undefined;
  /** When it was taken or cancelled, or else the run's last step. */
  until: number;
  endedAt: number;
  isTaken: boolean;
}

/** A proof counts in whole microseconds. */
const ROUNDING_MS = 0.002;

function declaredFor({ plan }: RunState, due: Due): Range | undefined {
  const { system, faults } = plan;
  switch (due.kind) {
    case 'message': {
      const latency = due.from === due.to ? 0 : latencyRange(system.network ?? {}, due.from, due.to);
      return due.strike?.fault.kind === 'delay' ? plus(latency, faults.delay?.by ?? 0) : latency;
    }
    case 'timer':
      return due.wait / due.target.clock.rate;
    case 'promise':
      return plus(due.detail.latencyRange(system), (stallOf(due) && faults.stall?.by) ?? 0);
    case 'detector':
      return system.detector?.delay;
    case 'fault starts':
      return [faults.from ?? 0, faults.until ?? system.horizon];
    case 'fault ends': {
      const { fault } = due.detail;
      return kindNamed(fault.kind).length?.(fault, faults[fault.kind]!)?.range;
    }
    default:
      return undefined;
  }
}

export function stallOf({ detail }: Result): Strike | undefined {
  return detail.strikes.find(({ fault }) => fault.kind === 'stall');
}

/** `at` is given for what comes from outside. */
export function waitFor(
  run: RunState,
  due: Due,
  { name, since, behind }: Pick<Wait, 'name' | 'since' | 'behind'>,
  at: Range | undefined,
): Wait | undefined {
  const declared = at ?? declaredFor(run, due);
  if (declared === undefined) return undefined;
  return { name, declared, since, behind, beganAt: run.now, until: since, endedAt: run.now, isTaken: false };
}

/** The time by which it has to end. */
export function latestOf({ beganAt, declared, behind }: Wait): number {
  const heldUntil = !behind ? 0 : behind.isTaken ? behind.endedAt : latestOf(behind);
  return Math.max(beganAt + high(declared), heldUntil);
}

export function isOverdue(wait: Wait, time: number): boolean {
  return time > latestOf(wait) + ROUNDING_MS;
}

export function isEarly({ beganAt, declared }: Wait, time: number): boolean {
  return time < beganAt + low(declared) - ROUNDING_MS;
}

function nameText({ kind, node, type = '', from = '', nth = 1 }: DueName): string {
  switch (kind) {
    case 'message':
      return describeMessage({ from, to: node, type, nth });
    case 'timer':
      return `the timer ${eventLabel(type)} of ${node}`;
    case 'promise':
      return `the result of ${type} at ${node}`;
    case 'workload':
      return `the workload's ${type} for ${node}`;
    case 'detector':
      return `the detector's ${type} of ${from} for ${node}`;
    default:
      return `the ${kind} of ${node}`;
  }
}

/** What comes at another time than the scenario declares, or is lost without a declared fault, in words. */
export function undeclaredTiming({ plan, faultLog }: RunState, waits: readonly Wait[]): string[] {
  const { from = 0, until = plan.system.horizon } = plan.faults;
  const ofFaults = faultLog.strikes.flatMap(({ fault, at }) => {
    if (fault.script && fault.kind === 'drop')
      return `${describeMessage(fault)} is lost in a partition that lasts as long as it takes`;
    return contains([from, until], at)
      ? []
      : `a ${fault.kind} strikes at ${ms(at)}, and may from ${from} to ${ms(until)}`;
  });
  const ofWaits = waits.flatMap((wait) => {
    const { name, declared, beganAt, endedAt, isTaken } = wait;
    if (name.kind === 'crash' || !(isOverdue(wait, endedAt) || (isTaken && isEarly(wait, endedAt)))) return [];
    const length = Number((endedAt - beganAt).toFixed(6));
    const range = low(declared) === high(declared) ? ms(low(declared)) : `${low(declared)} to ${ms(high(declared))}`;
    return `${nameText(name)} ${isTaken ? 'comes' : 'has not come'} after ${ms(length)}, not ${range}`;
  });
  return [...ofWaits, ...ofFaults];
}
