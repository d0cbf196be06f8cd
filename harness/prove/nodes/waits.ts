// The timers and results that a node waits for, and which of them outlive a step. A node that is down has the timers
// that its restart will set again.

import { mayStall } from '../../schedulers/rules.ts';
import type { Result, Timer } from '../../world/due.ts';
import type { SimNode } from '../../world/node.ts';
import type { Step } from '../../world/step.ts';
import type { Local, Outcome } from './local.ts';
import type { Stepper } from './stepper.ts';
import { triggerAt } from './trigger.ts';

/** An id that is a session id is no part of a key. */
const nameOf = ({ id, receiver }: Result['detail']): string =>
  'sessionId' in receiver && receiver.sessionId === id ? '' : id;

export function waitsIn(timers: readonly unknown[], results: readonly Result[]): Local['waits'] {
  return [
    ...timers.map((_, place) => ({ trigger: triggerAt('timer', place), name: 'timer' })),
    ...results.map(({ detail }, place) => ({ trigger: triggerAt('promise', place), name: `result ${nameOf(detail)}` })),
  ];
}

/** Each is known by itself or, if it is to be set again, by its event. */
export function waitsBefore(stepper: Stepper, node: SimNode): object[] {
  return node.up ? stepper.waitsOf(node) : (node.remains?.timers.map(({ delayed }) => delayed.event) ?? []);
}

/** The timers that a crash has left to be set again. They are those from before its step, if that was not saved. */
function timersLeft({ queue }: Stepper, node: SimNode, before: readonly object[], step: Step | undefined): Timer[] {
  if (!node.remains?.timers.length) return [];
  const timers = (step?.saved ? before : queue.entries) as readonly Timer[];
  return timers
    .filter(({ kind, owner, alarm }) => kind === 'timer' && owner === node.life && alarm.delayed)
    .sort((a, b) => a.order - b.order);
}

export function waitsAfter(
  stepper: Stepper,
  node: SimNode,
  before: readonly object[],
  step: Step | undefined,
): Outcome['waits'] {
  const { plan } = stepper;
  return (node.up ? stepper.waitsOf(node) : timersLeft(stepper, node, before, step)).map((due) => {
    const index = before.findIndex((one) => one === due || (due.kind === 'timer' && one === due.alarm.delayed?.event));
    if (index >= 0) return index;
    if (due.kind === 'timer') return { range: due.wait, mayStall: false };
    return { range: due.detail.latencyRange(plan.system), mayStall: mayStall(plan, due) };
  });
}
