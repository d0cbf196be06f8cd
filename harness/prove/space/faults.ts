// What the scenario's faults may strike in a proof, and which of them have not.

import { crashEnds } from '../../faults/crash.ts';
import { kindNamed } from '../../faults/kinds.ts';
import { mayStrikeMessage, mayStrikeNode, mayStrikePromise } from '../../faults/scope.ts';
import type { FaultKind } from '../../model/fault.ts';
import type { Plan } from '../../model/plan.ts';
import type { CrashEnd, Mail } from '../nodes/trigger.ts';
import type { Costs, Counted } from './costs.ts';
import type { Usage } from './usage.ts';

export function crashEndsOf({ faults, kinds }: Plan, id: string): CrashEnd[] {
  if (!kinds.includes('crash') || !mayStrikeNode(faults.crash!, id)) return [];
  const { downFor, forever } = crashEnds(faults.crash!, id);
  return [...(downFor === undefined ? [] : ['restart' as const]), ...(forever ? ['never' as const] : [])];
}

export function mayStrike(plan: Plan, kind: FaultKind, mail: Mail): boolean {
  const { faults, kinds, nodes } = plan;
  if (!kinds.includes(kind) || mail.kind !== 'message' || mail.from === mail.to) return false;
  return mayStrikeMessage(faults[kind]!, {
    from: nodes[mail.from].id,
    to: nodes[mail.to].id,
    type: mail.event.type,
    nth: 1,
  });
}

/** Why a kind of fault has had nothing to strike, if so. `costs` are given for a timed search. */
function whyUnstruck(plan: Plan, usage: Usage, kind: Counted, costs: Costs | undefined): string | undefined {
  const { strikes } = kindNamed(kind);
  if (strikes === 'a message' && ![...usage.mail].some((one) => mayStrike(plan, kind, one)))
    return 'no message that it covers crossed the network';
  const covers = ([node, names]: [number, Set<string>]): boolean =>
    mayStrikePromise(plan.faults[kind]!, plan.nodes[node].id, [...names]);
  if (strikes === 'a promise' && ![...usage.promises].some(covers))
    return 'no node started a promise actor that it covers';
  const mustStrike = strikes !== 'from the start' && costs && costs.budgets[kind] > 0;
  return mustStrike && ![...usage.costs].some((id) => costs.all[id].amounts[kind] > 0)
    ? 'nothing that it may strike happens between faults.from and faults.until'
    : undefined;
}

/** The kinds of fault that are declared, and that a proof which found no violation says nothing about, in words. */
export function untriedFaults(plan: Plan, usage: Usage, costs: Costs | undefined): string[] {
  return plan.kinds.flatMap((kind) => {
    const { inProof } = kindNamed(kind);
    if (inProof.is === 'refused') return `faults.${kind} is declared, and ${inProof.because}. Use check for those.`;
    const why = whyUnstruck(plan, usage, kind as Counted, costs);
    return why ? `faults.${kind} is declared, but never struck: ${why}.` : [];
  });
}
