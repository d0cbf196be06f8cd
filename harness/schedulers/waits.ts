// How long things wait in a run whose order is fixed, beside how long the scenario says that they take.

import { eventLabel } from '../base/event-label.ts';
import { contains, high, low, type Range } from '../base/range.ts';
import { ms } from '../base/text.ts';
import { describeMessage } from '../faults/on-message.ts';
import type { DueName } from '../model/schedule.ts';
import type { Due } from '../world/due.ts';
import { latencyRange } from '../world/link.ts';
import type { RunState } from '../world/state.ts';

/** Its `since` and `until` count the steps of the order, from 1. With 0, it is the start of the run. */
export interface Wait {
  readonly name: DueName;
  readonly declared: Range;
  readonly since: number;
  readonly beganAt: number;
  /** When it was taken or cancelled, or else the run's last step. */
  until: number;
  endedAt: number;
  isTaken: boolean;
}

function declaredFor({ plan }: RunState, due: Due): Range | undefined {
  const { system, faults } = plan;
  switch (due.kind) {
    case 'message':
      return due.from === due.to ? 0 : latencyRange(system.network ?? {}, due.from, due.to);
    case 'timer':
      return due.wait;
    case 'promise':
      return due.detail.latencyRange(system);
    case 'detector':
      return system.detector?.delay;
    case 'fault starts':
      return [faults.from ?? 0, faults.until ?? system.horizon];
    case 'fault ends':
      return faults.crash?.downFor;
    default:
      return undefined;
  }
}

/** `at` is given for what comes from outside. */
export function waitFor(
  run: RunState,
  due: Due,
  name: DueName,
  at: Range | undefined,
  since: number,
): Wait | undefined {
  const declared = at ?? declaredFor(run, due);
  if (declared === undefined) return undefined;
  return { name, declared, since, beganAt: run.now, until: since, endedAt: run.now, isTaken: false };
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
  const ofWaits = waits.flatMap(({ name, declared, beganAt, endedAt, isTaken }) => {
    const length = Number((endedAt - beganAt).toFixed(6));
    if (name.kind === 'crash' || (isTaken ? contains(declared, length) : length <= high(declared))) return [];
    const range = low(declared) === high(declared) ? ms(low(declared)) : `${low(declared)} to ${ms(high(declared))}`;
    return `${nameText(name)} ${isTaken ? 'comes' : 'has not come'} after ${ms(length)}, not ${range}`;
  });
  return [...ofWaits, ...ofFaults];
}
