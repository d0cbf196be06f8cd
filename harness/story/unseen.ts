// Which steps may have changed what no trace can show: a closure, a module, or the private fields of a library.

import { Chart } from '../actors/chart/chart.ts';
import { isActorRef } from '../base/actor-ref.ts';
import { isOpaque } from '../base/parts.ts';
import { fieldOf, isRecord } from '../base/plain.ts';
import type { Transition } from '../model/outline.ts';
import type { Actor } from '../model/process.ts';
import type { Step } from '../world/step.ts';

const withCode = new WeakMap<Chart, ReadonlySet<Transition>>();

/** XState's own actions, such as `assign` and `sendTo`, have a `resolve`. What they do is recorded. */
function isCode(action: unknown, { machine }: Chart): boolean {
  const name = typeof action === 'object' ? (action as { type: string }).type : action;
  const code: unknown = typeof name === 'string' ? machine.implementations.actions[name] : action;
  return typeof code === 'function' && !('resolve' in code);
}

function runsCode(transition: Transition): boolean {
  const { chart } = transition;
  if (!(chart instanceof Chart)) return false;
  if (!withCode.has(chart)) {
    const found = [...chart.transitions].filter(([{ actions, reenter, source, target = [] }]) => {
      const around = reenter ? [...source.exit, ...target.flatMap(({ entry }) => entry)] : [];
      return [...actions, ...around].some((action) => isCode(action, chart));
    });
    withCode.set(chart, new Set(found.map(([, known]) => known)));
  }
  return withCode.get(chart)!.has(transition);
}

function hidesState(part: unknown): boolean {
  if (typeof part !== 'object' || part === null) return typeof part === 'function';
  try {
    return !isActorRef(part) && isOpaque(part);
  } catch {
    // As a revoked proxy does.
    return true;
  }
}

function machineActsUnseen({ context }: Actor, transitions: readonly Transition[]): boolean {
  if (transitions.some(runsCode)) return true;
  return (
    transitions.length > 0 && isRecord(context) && Object.keys(context).some((key) => hidesState(fieldOf(context, key)))
  );
}

/** `transitions` are those that the step's root took. */
export function actsUnseen({ target, due, isPacket }: Step, transitions: readonly Transition[]): boolean {
  const { process } = target.life!;
  if (!process.outline.isMachine || isPacket || (due.kind === 'timer' && !due.alarm.delayed)) return true;
  return (
    machineActsUnseen(process, transitions) ||
    [...process.activity].some(({ actor, transitions: own }) =>
      actor.outline.isMachine
        ? machineActsUnseen(actor, own)
        : actor.status === 'active' && actor.context === undefined,
    )
  );
}
