// What the kinds that strike at a moment share.

import { z } from 'zod';
import { eventLabel } from '../base/event-label.ts';
import { endsOf, type Range } from '../base/range.ts';
import { is, strict } from '../base/schema.ts';
import { ms, ordinal } from '../base/text.ts';
import type { Moment } from '../model/fault.ts';
import type { RunState } from '../world/state.ts';
import type { Place } from './aim.ts';
import type { Length } from './kind.ts';
import { type FaultScope, mayStrikeNode, nodesInScope } from './scope.ts';

const stepName = strict({
  node: is.name.optional(),
  enters: is.name.optional(),
  handles: is.name.optional(),
  before: is.name.optional(),
  after: is.name.optional(),
  nth: is.nth,
});

export const momentSchema = z.union(
  [is.time, stepName],
  'Expected a time, or a step such as { "enters": "leader", "nth": 1 }.',
);

/** For a kind that strikes one node, which has to be up. */
export const onNode = {
  victims: ({ node }: { node: string }): string[] => [node],
  obstacle: (run: RunState, { node }: { node: string }): string | undefined =>
    run.nodeById(node)!.up ? undefined : 'its node was down at that moment',
} as const;

/** The node of a place's step and the name of that step, if a fault may strike there. */
export function* placeOnNode({ plan, run, step }: Place, scope: FaultScope): Generator<{ node: string; at: Moment }> {
  if (step >= 0 && mayStrikeNode(scope, run.nodeOf(step)))
    yield { node: run.nodeOf(step), at: run.nameStep(step, run.nodeOf(step)) };
  // A window that opens at 0 opens with a step of each node.
  if (step < 0 && plan.from > 0) for (const node of nodesInScope(plan, scope)) yield { node, at: plan.from };
}

/** For a kind that lasts `for` a time. */
export const lasting = {
  setting: { for: is.range },
  length: (_: unknown, setting: { for: Range }): Length => ({ field: 'for', range: setting.for }),
  duration: (fault: { for: number }): number => fault.for,
} as const;

export function placeLasting(
  place: Place,
  scope: FaultScope & { for: Range },
): { node: string; at: Moment; for: number }[] {
  return [...placeOnNode(place, scope)].flatMap((where) => endsOf(scope.for).map((end) => ({ ...where, for: end })));
}

/** A moment in words. `victim` is the node that the sentence is about, and `watched` the one whose steps count by default. */
export function describeMoment(at: Moment, victim: string | undefined, watched = victim): string {
  if (typeof at === 'number') return `at ${ms(at)}`;
  const node = at.node ?? watched;
  const who = node === victim ? 'it' : node;
  const effect = at.before ?? at.after;
  if (effect !== undefined)
    return `just ${at.before ? 'before' : 'after'} ${node === victim ? 'its' : `${node}'s`} ${ordinal(at.nth)} ${effect}`;
  const again = at.nth > 1 ? ` for the ${ordinal(at.nth)} time` : '';
  if (at.enters !== undefined) return `as ${who} enters "${at.enters}"${again}`;
  if (at.handles === 'xstate.init') return `as ${who} starts${again}`;
  if (at.handles !== undefined) return `as ${who} handles ${eventLabel(at.handles)}${again}`;
  return `as ${who} takes its ${ordinal(at.nth)} step`;
}
