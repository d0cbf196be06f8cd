// A step takes no time, but the steps that two processes take at one instant really run side by side. So the second may
// make its reads before the first has made some of its changes, as when both find that a lock file is not there.

import { mix, unit } from '../../base/hash.ts';
import { count } from '../../base/text.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import type { SimNode } from '../../world/node.ts';
import type { Step } from '../../world/step.ts';
import type { Change } from './changes.ts';

/** The chance that two such steps overlap, and that the second catches up a little before each further call. */
const OVERLAPS = 0.6;
const CATCHES_UP = 0.15;

/** The last step that has changed a disk which nodes share. */
export class Overlap {
  private writer: Step | undefined = undefined;
  private changes: Change[] = [];
  /** How many steps each node had taken by then. */
  private taken: number[] = [];
  private reader: Step | undefined = undefined;
  /** How many of the changes the reader has yet to see. */
  private behind = 0;
  private hash = 0;
  /** One call may be made of others. */
  private isUndone = false;

  constructor(private readonly nodes: readonly SimNode[]) {}

  /** A step makes a call that may change the disk. From then on it sees all that there is. */
  catchUp(step: Step): void {
    this.reader = step;
    this.behind = 0;
  }

  changed(step: Step, change: Change): void {
    if (step !== this.writer) [this.changes, this.taken] = [[], this.nodes.map(({ steps }) => steps)];
    this.writer = step;
    this.changes.push(change);
  }

  /** Makes a call that only reads. */
  read<T>(life: Incarnation, step: Step, call: () => T): T {
    if (step !== this.reader) this.begin(life, step);
    else if (this.behind > 0 && !this.isUndone && this.next() < CATCHES_UP)
      this.behind = Math.floor(this.next() * this.behind);
    if (this.behind === 0 || this.isUndone) return call();
    const unseen = this.changes.slice(-this.behind);
    for (const change of unseen.toReversed()) change.undo();
    this.isUndone = true;
    try {
      return call();
    } finally {
      this.isUndone = false;
      for (const change of unseen) change.apply();
    }
  }

  private next(): number {
    return unit((this.hash = mix(this.hash, 1)));
  }

  private begin(life: Incarnation, step: Step): void {
    const { writer, changes } = this;
    this.catchUp(step);
    const isNext = step.target.steps === this.taken[this.nodes.indexOf(step.target)] + 1;
    if (!writer || !isNext || !couldBeginBefore(life, step, writer)) return;
    this.hash = Math.floor(life.random() * 2 ** 31);
    if (this.next() >= OVERLAPS) return;
    this.behind = this.next() < 0.5 ? changes.length : 1 + Math.floor(this.next() * changes.length);
    const which = this.behind < changes.length ? `the last ${this.behind} of ` : '';
    life.note(`reads the disk before ${writer.node} has made ${which}its ${count(changes.length, 'change')}`);
  }
}

function couldBeginBefore({ run }: Incarnation, step: Step, other: Step): boolean {
  if (step.at !== other.at || step.due.cause >= other.index || step.kind === 'restart') return false;
  // A history would have this step's call of an operation come after the other's return.
  return step.kind === 'message' || step.isPacket || !run.plan.properties.some(({ history }) => history);
}
