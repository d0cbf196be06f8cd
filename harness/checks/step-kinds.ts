// Steps of one kind do the same thing, whatever their data. A run that takes no new kind of step is repeating itself.

import { mix } from '../base/hash.ts';
import { messageType } from '../base/message-type.ts';
import type { Timer } from '../world/due.ts';
import type { Step } from '../world/step.ts';

/** How often a wait has doubled from `unit`. */
export function sizeOf(wait: number, unit = 1): number {
  return 32 - Math.clz32(wait / unit);
}

/** Timers of one kind have the same node and event, and waits of one size. So a back-off makes new kinds, and jitter few. */
export function kindOfTimer({ target, alarm }: Timer, size: number): number {
  return mix(target.planned.key + size, messageType(alarm.event.type).key);
}

/** Steps of one kind have the same node and sort of cause, and take the same transitions. Waits below `unit` are alike. */
export function kindOfStep({ due, target, signature }: Step, unit?: number): number {
  const cause = due.kind === 'timer' ? kindOfTimer(due, sizeOf(due.wait, unit)) : target.planned.key + due.kind.length;
  // V8 keeps 30 bits without a box.
  return mix(cause, signature) >> 2;
}
