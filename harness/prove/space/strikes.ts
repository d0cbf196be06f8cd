// What the scenario's faults may strike.

import { crashEnds } from '../../faults/crash.ts';
import { mayStrikeMessage, mayStrikeNode } from '../../faults/scope.ts';
import type { Plan } from '../../model/plan.ts';
import type { CrashEnd, Mail } from '../nodes/trigger.ts';

export function crashEndsOf({ faults, kinds }: Plan, id: string): CrashEnd[] {
  if (!kinds.includes('crash') || !mayStrikeNode(faults.crash!, id)) return [];
  const { downFor, forever } = crashEnds(faults.crash!, id);
  return [...(downFor === undefined ? [] : ['restart' as const]), ...(forever ? ['never' as const] : [])];
}

export function mayStrike(
  { faults, kinds, nodes }: Plan,
  kind: 'delay' | 'drop' | 'duplicate' | 'partition',
  mail: Mail,
): boolean {
  if (!kinds.includes(kind) || mail.kind !== 'message' || mail.from === mail.to) return false;
  return mayStrikeMessage(faults[kind]!, {
    from: nodes[mail.from].id,
    to: nodes[mail.to].id,
    type: mail.event.type,
    nth: 1,
  });
}
