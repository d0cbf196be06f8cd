// Picks the steps that led to a violation. In a system with heartbeats nearly every step happens before every later
// one, so the causal past alone would hide nothing. A step is kept if it made what the property looked at, caused a
// kept step, made the state that a kept step started from (routine bookkeeping aside), or met a fault.

import type { Trace, TraceStep } from '../../model/trace.ts';

/** What a predicate read: for each node, the keys of its context. */
export type Reads = ReadonlyMap<string, ReadonlySet<string>>;

/** A step is routine if its node takes more than this many with the same event and outcome. */
const ROUTINE = 3;

type Fields = Record<string, unknown>;

function changedKeys(before: unknown, after: unknown): string[] {
  const [old, now] = [(before ?? {}) as Fields, (after ?? {}) as Fields];
  return old === now ? [] : Object.keys(now).filter((key) => now[key] !== old[key]);
}

/** For each step, the index of the same node's step before it. */
export function previousSteps({ steps }: Trace): (number | undefined)[] {
  const last = new Map<string, number>();
  return steps.map(({ node }, index) => {
    const previous = last.get(node);
    last.set(node, index);
    return previous;
  });
}

/** The steps at which faults struck, and those that sent or received what a fault delayed, duplicated or dropped. */
export function faultSteps({ faults, messages, steps }: Trace): Set<number> {
  const marked = new Set<number>();
  for (const { fault, step } of faults) if ('at' in fault && typeof fault.at !== 'number') marked.add(step);
  for (const { fault, delayedBy, sentBy, receivedBy } of messages) {
    if (fault === undefined || !('nth' in faults[delayedBy ?? fault].fault)) continue;
    marked.add(sentBy);
    if (receivedBy !== undefined) marked.add(receivedBy);
  }
  steps.forEach(({ kind }, index) => kind === 'restart' && marked.add(index));
  return marked;
}

/** What a node did not do can matter as much as what it did. */
function isIgnored({ kind, transitions }: TraceStep): boolean {
  return transitions.length === 0 && kind !== 'start' && kind !== 'restart';
}

/** The indexes of the steps that matter, in order. `culprit` is the step after which the violation showed, if any. */
export function relevantSteps(trace: Trace, reads: Reads, culprit: number | undefined): number[] {
  const { steps, messages } = trace;
  const previous = previousSteps(trace);
  const before = (index: number): TraceStep | undefined => steps[previous[index] ?? -1];
  const changesState = (index: number): boolean => steps[index].state !== before(index)?.state;
  const changes = (index: number): string[] => changedKeys(before(index)?.context, steps[index].context);
  const kinds = steps.map(({ node, event, state }, index) => `${node} ${event.type} ${before(index)?.state} ${state}`);
  const repeats = new Map<string, number>();
  for (const kind of kinds) repeats.set(kind, (repeats.get(kind) ?? 0) + 1);
  const isRoutine = (index: number): boolean => repeats.get(kinds[index])! > ROUTINE;

  const kept = faultSteps(trace);
  if (culprit !== undefined) kept.add(culprit);
  // The nodes whose earlier steps matter, and the context keys whose last change has yet to be found.
  const involved = new Set(reads.keys());
  const unexplained = new Map([...reads].map(([node, keys]) => [node, new Set(keys)]));
  for (let index = steps.length - 1; index >= 0; index--) {
    const step = steps[index];
    const changed = changes(index);
    const wroteLast = changed.filter((key) => unexplained.get(step.node)?.delete(key)).length > 0;
    const shaped =
      involved.has(step.node) && !isRoutine(index) && (changesState(index) || changed.length > 0 || isIgnored(step));
    const lostWord = !isRoutine(index) && step.sent.some((m) => messages[m].fault !== undefined);
    if (!kept.has(index) && !wroteLast && !shaped && !lostWord) continue;
    // A start that does nothing tells nothing.
    if (step.kind === 'start' && step.sent.length === 0 && !kept.has(index)) continue;
    kept.add(index);
    involved.add(step.node);
    const { cause } = step;
    // One turn of a routine is told, not the chain of turns that set each other's timers.
    if (cause !== undefined && !(step.kind === 'timer' && isRoutine(index) && isRoutine(cause))) kept.add(cause);
  }
  return [...kept].filter((index) => index >= 0).toSorted((a, b) => a - b);
}
