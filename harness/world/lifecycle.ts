// What a fault can do to a node.

import { preserve } from '../base/preserve.ts';
import { isNamespace, isObject } from '../modules/loader/namespace.ts';
import { Entry } from './due.ts';
import { lastDurable, takeDurable } from './durable.ts';
import type { Strike } from './fault-log.ts';
import type { Durable, Life, SimNode } from './node.ts';
import type { RunState } from './state.ts';
import type { Step } from './step.ts';

/**
 * Takes a node down, with its timers, children and promises, and runs none of its clean-up. `step` is the one in
 * progress, if any.
 */
export function halt(run: RunState, node: SimNode, strike: Strike, comesBack: boolean, step: Step | undefined): void {
  const life = node.life!;
  const saved = step?.target === node ? step.saved : undefined;
  const cut = run.acting === life ? cutShort(run, step!) : undefined;
  node.remains = saved ?? cut ?? (comesBack ? takeDurable(run, node) : undefined);
  Object.assign(node, node.remains?.view);
  if (saved ?? cut) life.process.rollBack();
  life.endedBy = strike;
  takeDown(run, life);
}

/** Whether a crash in the middle of a step would leave its node without anything that a property could read. */
export function wouldBeBlank({ kind, target }: Step): boolean {
  return (kind === 'start' || target.isBlank) && !target.life!.process.hasSnapshot;
}

/**
 * Ends a step in the middle of its code, and takes what the node has by then. That code has yet to unwind, and may change
 * things in place as it does.
 */
function cutShort(run: RunState, step: Step): Durable {
  const { target: node, due, before } = step;
  const { process } = node.life!;
  const { hasSnapshot } = process;
  node.isBlank = wouldBeBlank(step);
  const hasMoved = hasSnapshot && (process.state !== before || process.context !== node.context);
  if (hasSnapshot) node.show(process);
  step.after = node.state;
  if (isObject(node.exports) && isNamespace(node.exports)) node.exports = { ...node.exports };
  // A machine's context is copied below. What a service's `state` has made cannot be.
  step.afterCut = preserve(node.exports, node.planned.site?.kind === 'service' && node.context);
  run.watcher?.ran(step, run.world);
  const durable = hasSnapshot ? takeDurable(run, node, hasMoved ? 'goes on' : due) : lastDurable(node);
  run.acting = undefined;
  run.unsettled = true;
  return durable;
}

/** Ends an incarnation, by a fault or because its program is over. */
export function takeDown(run: RunState, life: Life): void {
  const { node } = life;
  node.up = false;
  life.end();
  // A device may stand on an older one, and so goes first.
  for (const device of [...run.devices.values()].toReversed()) device.crashed(life);
  if (node.suspendedBy) resume(run, node);
  run.detector?.review(node);
}

/** Brings a halted node back, ahead of whatever else is due now. The fault ends with that step. */
export function revive(run: RunState, node: SimNode, strike: Strike): void {
  run.queue.pushAhead([new Entry('restart', node, strike)], run.now);
}

/** Holds whatever comes due at a node. Its clock runs on. */
export function suspend(run: RunState, node: SimNode, strike: Strike): void {
  node.suspendedBy = strike;
  run.backlogs.set(node, []);
}

/** Ends a suspension and queues its backlog. If the node has gone down, that is lost like anything else that arrives. */
export function resume(run: RunState, node: SimNode): void {
  run.faultLog.end(node.suspendedBy!);
  node.suspendedBy = undefined;
  run.judge.touch(node);
  run.queue.pushAhead(run.backlogs.get(node)!, run.now);
  run.backlogs.delete(node);
}
