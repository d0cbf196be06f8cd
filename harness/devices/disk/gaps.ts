// A real process can be paused between two synchronous calls, but a step cannot be. That hides nothing unless both calls
// have to do with another node, or the first reads the clock. Any other could as well come before the pause, or after it.

import type { Step } from '../../world/step.ts';

interface Call {
  readonly step: Step;
  readonly followsClock: boolean;
  /** The parts of the disk on which its outcome depends, and those that it changes. */
  readonly uses: string[];
  readonly changes: string[];
}

/** The calls of the nodes that share one disk, in a run in which one of them may be paused. */
export class Gaps {
  private readonly calls: Call[] = [];

  constructor(private readonly pausable: readonly string[]) {}

  begin(step: Step): void {
    this.calls.push({ step, followsClock: step.clockReads > 0, uses: [], changes: [] });
  }

  /** The call in progress uses or changes a part. */
  note(how: 'uses' | 'changes', key: string): void {
    this.calls.at(-1)![how].push(key);
  }

  /** The nodes that have taken a step in the middle of which a pause would matter. */
  untried(): Set<string> {
    const [users, changers] = [this.nodesBy('uses'), this.nodesBy('changes')];
    const found = new Set<string>();
    let last: Step | undefined;
    for (const { step, followsClock, uses, changes } of this.calls) {
      const hasOther = (nodes: Set<string> | undefined): boolean =>
        !!nodes && (nodes.size > 1 || !nodes.has(step.node));
      if (!uses.some((key) => hasOther(changers.get(key))) && !changes.some((key) => hasOther(users.get(key))))
        continue;
      if ((step === last || followsClock) && this.pausable.includes(step.node)) found.add(step.node);
      last = step;
    }
    return found;
  }

  private nodesBy(how: 'uses' | 'changes'): Map<string, Set<string>> {
    const nodes = new Map<string, Set<string>>();
    for (const call of this.calls)
      for (const key of call[how]) nodes.set(key, (nodes.get(key) ?? new Set<string>()).add(call.step.node));
    return nodes;
  }
}
