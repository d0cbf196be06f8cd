import { contains, type Range } from '../base/range.ts';
import { type Fault, type FaultKind, isMessageFault } from '../model/schedule.ts';
import type { FaultScope, MessageFaultScope } from '../model/system.ts';
import type { Machines } from '../model/world.ts';
import type { Plan } from '../run/scenario/plan.ts';

const scopes = new WeakMap<readonly string[], ReadonlySet<string>>();

export function mayStrikeNode({ nodes }: FaultScope<Machines>, id: string): boolean {
  if (!nodes) return true;
  let scope = scopes.get(nodes);
  if (!scope) scopes.set(nodes, (scope = new Set(nodes)));
  return scope.has(id);
}

export function mayStrikeMessage(scope: MessageFaultScope<Machines>, from: string, to: string, type: string): boolean {
  return (mayStrikeNode(scope, from) || mayStrikeNode(scope, to)) && (scope.types?.includes(type) ?? true);
}

/** How many faults of a kind one run may have. */
export function budgetOf(plan: Plan, kind: FaultKind): number {
  const declared = plan.faults[kind];
  return declared ? (declared.max ?? declared.nodes?.length ?? plan.nodes.length) : 0;
}

/** How a crash of a node may end: in a restart after `downFor`, never, or either way. */
export function crashEnds({ faults }: Plan, id: string): { downFor: Range | undefined; forever: boolean } {
  const { downFor, restarts, orForever = false } = faults.crash!;
  if (downFor === undefined || !mayStrikeNode({ nodes: restarts }, id)) return { downFor: undefined, forever: true };
  return { downFor, forever: typeof orForever === 'boolean' ? orForever : mayStrikeNode({ nodes: orForever }, id) };
}

function fitsRanges(plan: Plan, fault: Fault): boolean {
  const { faults } = plan;
  switch (fault.kind) {
    case 'crash': {
      const { downFor, forever } = crashEnds(plan, fault.node);
      if (fault.downFor === undefined) return forever;
      return downFor !== undefined && contains(downFor, fault.downFor);
    }
    case 'delay':
      return contains(faults.delay!.by, fault.by);
    case 'partition':
      return contains(faults.partition!.for, fault.for) && (!fault.oneWay || faults.partition!.oneWay !== false);
    case 'pause':
    case 'suspect':
      return contains(faults[fault.kind]!.for, fault.for);
    case 'drift':
      return Math.abs(fault.rate) <= faults.drift!.rate;
    default:
      return true;
  }
}

/** Why the scenario's fault model rules a fault out, as far as that can be told before the run. */
export function objectionTo(plan: Plan, fault: Fault): string | undefined {
  const declared = plan.faults[fault.kind];
  if (!declared) return `the scenario does not declare ${fault.kind} faults`;
  if (isMessageFault(fault) && !plan.byId.has(fault.from)) return `there is no node ${fault.from}`;
  for (const id of isMessageFault(fault) ? [] : fault.kind === 'partition' ? fault.nodes : [fault.node]) {
    if (!plan.byId.has(id)) return `there is no node ${id}`;
    if (!mayStrikeNode(declared, id)) return `${id} is not among faults.${fault.kind}.nodes`;
  }
  return fitsRanges(plan, fault) ? undefined : `it is outside what faults.${fault.kind} allows`;
}
