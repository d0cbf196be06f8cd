// What holds for a fault of any kind, worked out from the registry.

import { contains } from '../base/range.ts';
import type { Fault, FaultKind } from '../model/fault.ts';
import type { Plan } from '../model/plan.ts';
import type { Kind, Length } from './kind.ts';
import * as registry from './registry.ts';
import { mayStrikeNode } from './scope.ts';

const KINDS: { readonly [Name in FaultKind]: Kind<Name> } = { ...registry };

export const FAULT_KINDS = Object.keys(KINDS).toSorted() as FaultKind[];

export function kindNamed(name: FaultKind): Kind {
  return KINDS[name] as Kind;
}

/**
 * A fault in words.
 *
 * @example describeFault({ kind: 'drop', from: 'a', type: 'ACK', nth: 2 }); // drop the 2nd ACK from a
 */
export function describeFault(fault: Fault): string {
  return kindNamed(fault.kind).describe(fault);
}

/** How long a fault lasts, where it keeps that, and what the scenario allows. */
export function lengthOf({ faults }: Plan, fault: Fault): (Length & { value: number }) | undefined {
  const length = kindNamed(fault.kind).length?.(fault, faults[fault.kind]!);
  return length && { field: length.field, range: length.range, value: fault[length.field as never] };
}

/** Why the scenario's fault model rules a fault out, as far as that can be told before the run. */
export function objectionTo(plan: Plan, fault: Fault): string | undefined {
  const [kind, setting] = [kindNamed(fault.kind), plan.faults[fault.kind]];
  const victims = kind.victims(fault);
  for (const id of victims) if (!plan.byId.has(id)) return `there is no node ${id}`;
  if (fault.script) return undefined;
  if (!setting) return `the scenario does not declare ${fault.kind} faults`;
  // Whether a message is in scope is known only when it leaves.
  for (const id of kind.strikes === 'a message' ? [] : victims) {
    if (!mayStrikeNode(setting, id)) return `${id} is not among faults.${fault.kind}.nodes`;
  }
  const length = lengthOf(plan, fault);
  const fits = (!length || contains(length.range, length.value)) && kind.fits?.(fault, setting) !== false;
  return fits ? undefined : `it is outside what faults.${fault.kind} allows`;
}

/** The nodes that a fault cannot do without: its victims, and the one whose steps it counts. */
export function nodesNeededBy(fault: Fault): string[] {
  const counted = 'at' in fault && typeof fault.at === 'object' ? fault.at.node : undefined;
  return [...kindNamed(fault.kind).victims(fault), ...(counted === undefined ? [] : [counted])];
}
