import { some } from '../../base/text.ts';
import type { Transition } from '../../model/outline.ts';
import { EndlessLoop, MAX_MICROSTEPS } from '../../model/process.ts';

/** How many of the last transitions of an endless loop are looked at, to say where it is. */
const LAST = 100;

/** Counts the microsteps that one actor takes in one step, and throws if they do not end. */
export class LoopCounter {
  count = 0;
  private sources: Set<string> | undefined = undefined;

  /** `child` is the path of an actor that is not the root. */
  add(transitions: readonly Transition[], child?: string): void {
    if (++this.count <= MAX_MICROSTEPS - LAST) return;
    if (this.count === MAX_MICROSTEPS - LAST + 1) this.sources = new Set();
    for (const { source } of transitions) this.sources!.add(source ? `"${source}"` : 'the top of its machine');
    if (this.count <= MAX_MICROSTEPS) return;
    const where = `${some([...this.sources!].toSorted(), 6)}${child === undefined ? '' : ` of its child ${child}`}`;
    throw new EndlessLoop(
      `took more than ${MAX_MICROSTEPS} transitions in one step, going round in ${where}: a loop of always, raise or sends to itself`,
    );
  }
}
