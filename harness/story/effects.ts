// What each step of a trace did to its node, and whether that is anything out of the ordinary.

import { hasFields } from '../base/stand-ins.ts';
import type { Trace, TraceChild, TraceStep } from '../model/trace.ts';
import { type Change, changesOf, directionOf } from './changes.ts';
import { routineSteps } from './routine.ts';

// A place is a part of a node that a step can write and a property can read: a key of its context, or one of these.
export const STATE = '(state)';
export const STORAGE = '(storage)';
/** A context that has no keys, or all of one that has. */
export const CONTEXT = '(context)';

export const placeOfFile = (path: string): string => `(file ${path})`;

/** A place in a child, which goes by its own id. */
export function placeIn(child: string | undefined, place: string): string {
  return child === undefined ? place : `${child.slice(child.lastIndexOf('/') + 1)}/${place}`;
}

export interface DataChange extends Change {
  /** The path of the child whose context it is in. */
  readonly child?: string;
  readonly place: string;
  /** The change to its whole key. */
  readonly whole: Change;
}

export interface Effect {
  /** The index of the node's step before it. */
  readonly previous: number | undefined;
  readonly changes: readonly DataChange[];
  /** What its node lost by crashing before it had saved the step. */
  readonly undone: readonly DataChange[];
  /** The children that it started or took to another state. */
  readonly moved: readonly TraceChild[];
  readonly writes: readonly string[];
  /** The same for steps with the same type of event, states and types of messages. */
  readonly outline: string;
  /** The same for those that also have the same directions of change. */
  readonly kind: string;
  /** Whether it left its node as it was, and emitted nothing. */
  readonly isIdle: boolean;
  readonly isRoutine: boolean;
}

/** Whether a node's machine was given an event, and had no transition for it. */
export function isIgnoredByRoot({ kind, transitions, value, child, status, isPacket }: TraceStep): boolean {
  const isGiven = (kind === 'message' && !isPacket) || kind === 'workload' || kind === 'detector';
  return isGiven && value !== undefined && child === undefined && transitions.length === 0 && status !== 'error';
}

export function isIgnored(step: TraceStep): boolean {
  return isIgnoredByRoot(step) || step.children?.some(({ ignored }) => ignored) === true;
}

function dataChanges(before: unknown, after: unknown, child?: string): DataChange[] {
  return changesOf(before, after).map((change) => {
    const [key] = change.path;
    const isKey = typeof key === 'string' && hasFields(before) && hasFields(after) && key in before && key in after;
    const whole = isKey ? { path: [key], before: before[key], after: after[key] } : change;
    return { ...change, child, whole, place: placeIn(child, typeof key === 'string' ? key : CONTEXT) };
  });
}

/** Compares the children of a step with how each was last listed, and brings that up to date. */
function childEffects(
  step: Pick<TraceStep, 'children'>,
  listed: Map<string, TraceChild>,
): Pick<Effect, 'changes' | 'moved'> {
  const [changes, moved]: [DataChange[][], TraceChild[]] = [[], []];
  for (const child of step.children ?? []) {
    const { path, state, status, context } = child;
    const last = listed.get(path);
    if (last) changes.push(dataChanges(last.context, context, path));
    if (last ? state !== last.state : status !== 'error') moved.push(child);
    if (status === 'active') listed.set(path, child);
    else listed.delete(path);
  }
  return { changes: changes.flat(), moved };
}

/** All that a step's kind is made of. The first is its outline: its event, its states and the types of its messages. */
function traitsOf(step: TraceStep, move: string, changes: readonly DataChange[], { messages }: Trace): string[] {
  const outline = [
    move,
    ...(step.children ?? []).map(({ state }) => state),
    ...new Set(step.sent.map((sent) => messages[sent].event.type)),
  ].join();
  const directions = new Set(changes.map((change) => `${change.place} ${directionOf(change)}`));
  return [outline, ...directions].map((trait) => `${step.event.type}: ${trait}`);
}

export function effectsOf(trace: Trace): Effect[] {
  const { steps } = trace;
  const nodes = new Map<string, { last?: number; children: Map<string, TraceChild> }>();
  const effects = steps.map((step, index) => {
    if (!nodes.has(step.node)) nodes.set(step.node, { children: new Map() });
    const node = nodes.get(step.node)!;
    const previous = node.last;
    node.last = index;
    const last: TraceStep | undefined = steps[previous ?? -1];
    const before = last?.kept ?? last;
    const { changes: below, moved } = childEffects(step, node.children);
    const ended = step.children?.filter(({ status }) => status !== 'active') ?? [];
    // The children that a restart does not bring back are gone.
    for (const path of step.kind === 'restart' ? node.children.keys() : [])
      if (!step.children?.some((child) => child.path === path)) node.children.delete(path);
    const changes = [...(before ? dataChanges(before.context, step.context) : []), ...below];
    const { kept } = step;
    const undone = kept
      ? [...dataChanges(step.context, kept.context), ...childEffects(kept, node.children).changes]
      : [];
    const isMoved = step.state !== before?.state || step.status !== before.status || step.kind === 'restart';
    const writes = new Set([
      ...changes.flatMap(({ place, child }) => [place, placeIn(child, CONTEXT)]),
      ...(isMoved ? [STATE] : []),
      ...[...moved, ...ended].map(({ path }) => placeIn(path, STATE)),
      ...(step.notes ? [STORAGE] : []),
      ...Object.keys(step.files?.[step.node] ?? {}).map(placeOfFile),
    ]);
    const move = isMoved ? `${before?.state} → ${step.state}` : isIgnored(step) ? 'ignored' : 'stays';
    const traits = traitsOf(step, move, changes, trace);
    const isIdle = writes.size === 0 && !step.emitted;
    const kind = traits.join('\n');
    return {
      node: step.node,
      previous,
      changes,
      undone,
      moved,
      writes: [...writes],
      traits,
      kind,
      isIdle,
    };
  });
  const routine = routineSteps(effects);
  return effects.map((effect, index) => ({ ...effect, outline: effect.traits[0], isRoutine: routine[index] }));
}
