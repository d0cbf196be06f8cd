// What the scenario's faults may strike in a proof, and which of them have not.

import { crashEnds } from '../../faults/crash.ts';
import { kindNamed } from '../../faults/kinds.ts';
import { mayStrikeMessage, mayStrikeNode, mayStrikePromise } from '../../faults/scope.ts';
import type { FaultKind } from '../../model/fault.ts';
import type { Plan } from '../../model/plan.ts';
import type { CrashEnd, Mail } from '../nodes/trigger.ts';
import type { Usage } from './usage.ts';

export function crashEndsOf({ faults, kinds }: Plan, id: string): CrashEnd[] {
  if (!kinds.includes('crash') || !mayStrikeNode(faults.crash!, id)) return [];
  const { downFor, forever } = crashEnds(faults.crash!, id);
  return [...(downFor === undefined ? [] : ['restart' as const]), ...(forever ? ['never' as const] : [])];
}

/** Why a proof cannot try a kind of fault as a scenario declares it, if so. */
export function whyRefused({ faults }: Plan, kind: FaultKind): string | undefined {
  const { inProof } = kindNamed(kind);
  if (inProof.is === 'refused') return inProof.because;
  // A proof lets any message of a partition through.
  return kind === 'partition' && faults.partition?.for === undefined
    ? 'prove does not try partitions that never heal'
    : undefined;
}

export function mayStrike(plan: Plan, kind: FaultKind, mail: Mail): boolean {
  const { faults, kinds, nodes } = plan;
  if (!kinds.includes(kind) || mail.kind !== 'message' || mail.from === mail.to || whyRefused(plan, kind)) return false;
  return mayStrikeMessage(faults[kind]!, {
    from: nodes[mail.from].id,
    to: nodes[mail.to].id,
    type: mail.event.type,
    nth: 1,
  });
}

/** Why a kind of fault has had nothing to strike, if so. */
function whyUnstruck(plan: Plan, { mail, promises, crashes }: Usage, kind: FaultKind): string | undefined {
  const { strikes } = kindNamed(kind);
  if (strikes === 'a message' && ![...mail].some((one) => mayStrike(plan, kind, one)))
    return 'no message that it covers crossed the network';
  const covers = ([node, names]: [number, Set<string>]): boolean =>
    mayStrikePromise(plan.faults[kind]!, plan.nodes[node].id, [...names]);
  if (strikes === 'a promise' && ![...promises].some(covers)) return 'no node started a promise actor that it covers';
  return kind === 'crash' && !crashes ? 'faults.crash.when was never true' : undefined;
}

/** The kinds of fault that are declared, and that a proof which found no violation says nothing about, in words. */
export function untriedFaults({ plan, usage }: { plan: Plan; usage: Usage }): string[] {
  return plan.kinds.flatMap((kind) => {
    const refusal = whyRefused(plan, kind);
    if (refusal) return `faults.${kind} is declared, and ${refusal}. Use check for those.`;
    const why = whyUnstruck(plan, usage, kind);
    return why ? `faults.${kind} is declared, but never struck: ${why}.` : [];
  });
}
