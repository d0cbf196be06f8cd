import type { Model } from '../model.ts';
import type { Local } from '../nodes/local.ts';
import type { Mail } from '../nodes/trigger.ts';
import type { Move } from './part.ts';

const NONE: readonly Mail[] = [];

/** The notices of the detector that a move calls for. `localOf` gives the states of the other nodes. */
export function noticesOf(
  { plan, messageTable }: Model,
  { node, outcome, hasOtherEffects }: Move,
  localOf: (node: number) => Local,
): readonly Mail[] {
  if (!plan.system.detector || !hasOtherEffects) return NONE;
  const { from, next, watched } = outcome!;
  const notices: Mail[] = [];
  for (const { index } of plan.nodes) {
    const other = index === node ? next : localOf(index);
    if (next.phase === 'up' && watched.includes(index) && (other.phase === 'down' || other.phase === 'gone'))
      notices.push(messageTable.notice(node, index, 'SUSPECT', other.incarnation));
    if (index === node || !other.watched.includes(node)) continue;
    if (from.phase === 'down') notices.push(messageTable.notice(index, node, 'TRUST', next.incarnation));
    if (next.phase !== 'up') notices.push(messageTable.notice(index, node, 'SUSPECT', next.incarnation));
  }
  return notices;
}
