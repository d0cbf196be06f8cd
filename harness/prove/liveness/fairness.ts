// A run that goes on for ever is fair if it keeps nothing waiting for ever that could come: no message, no notice, no
// result and no timer. What a step cancels has stopped waiting. Each of these is a task, with a name.

import type { Outcome } from '../nodes/local.ts';
import type { Mail, Trigger } from '../nodes/trigger.ts';
import type { Edge } from '../space/space.ts';

/** That of all which happens only once, such as a workload event or a restart. No cycle gets it done. */
const ONCE = 'once';

function mailTask({ to, kind, from, index, orphanOf }: Mail): string {
  return kind === 'detector' ? `${to} notice ${from}` : `${to} message ${orphanOf?.index ?? index}`;
}

const triggerOf = ({ move }: Edge): Trigger | undefined => move.mail ?? move.outcome?.act.trigger;

/** The task that an edge shows to be waiting. A node's timers are one task, which is done when the oldest ends. */
export function taskOf(edge: Edge): string {
  const { node, outcome } = edge.move;
  const trigger = triggerOf(edge);
  if (trigger?.kind === 'message' || trigger?.kind === 'detector') return mailTask(trigger as Mail);
  const wait = outcome?.from.waits.find((one) => one.trigger === trigger);
  return wait ? `${node} ${wait.name}` : ONCE;
}

/** The tasks that an edge gets done. */
export function tasksDoneBy(edge: Edge): string[] {
  const { node, outcome } = edge.move;
  const trigger = triggerOf(edge);
  const waits = outcome?.from.waits ?? [];
  return [
    ...(trigger?.kind === 'message' || trigger?.kind === 'detector' ? [mailTask(trigger as Mail)] : []),
    ...(outcome?.unwatched ?? []).map((about) => `${node} notice ${about}`),
    ...waits
      .filter(({ name }, index) => waits[index - 1]?.name !== name && !outcome!.waits.includes(index))
      .map(({ name }) => `${node} ${name}`),
  ];
}

/** Names what a step has decided at each of its choices. */
export function optionsOf(outcome: Outcome | undefined): string[] {
  if (!outcome) return [];
  const { from, act, chosen } = outcome;
  return chosen.map((_, place) => `${from.node} ${from.id} ${act.trigger.key} ${place} ${act.decisions[place] ?? 0}`);
}

/** Groups the edges from one state that differ only in what their node chooses or draws. */
export function byChoice(edges: readonly Edge[]): Edge[][] {
  const groups = new Map<string, Edge[]>();
  for (const edge of edges) {
    const { node, use } = edge.move;
    const key = `${node} ${use} ${edge.timing?.place} ${triggerOf(edge)?.key}`;
    groups.set(key, [...(groups.get(key) ?? []), edge]);
  }
  return [...groups.values()];
}
