// Properties are to see every snapshot that a subscriber would get. They are judged when a step is over, which shows them
// the last one of each actor. Any other is a "passing" snapshot, and is shown as late as possible: just before its actor
// takes another event, or as it finishes. So a step in which each actor moves once costs nothing, and actors that
// follow each other's moves are not caught halfway.

import type { Host } from '../../model/host.ts';
import type { Actor } from '../../model/process.ts';

/** What is kept of one actor. Times are counts of its node's snapshots. */
export interface Followed {
  readonly parent: Followed | undefined;
  readonly startedAt: number;
  /** When it got the snapshot that has yet to be shown, or 0. */
  changedAt: number;
  /** Whether it is in the middle of a transition, or has yet to run the actions of its first state. */
  isChanging: boolean;
  /** Whether its parent has begun to stop it. */
  isDismissed: boolean;
  hidden: Actor['hidden'];
  /** How it was when the step began. */
  readonly past: Actor['hidden'];
}

const NONE: readonly never[] = [];

/** The snapshots of the actors of one incarnation. */
export class Snapshots<Member extends Followed> {
  count = 0;
  countBeforeStep = 0;
  /** While a passing snapshot is shown: its actor, and that actor's ancestors. */
  passing: readonly Member[] = NONE;
  /** If one of those has been dismissed: the time of that snapshot. Children that started later are not shown beside it. */
  shownAsOf: number | undefined = undefined;
  /** Once a passing snapshot has ended the run, the actors stay as they were then. */
  isHalted = false;
  /** The count when properties last saw all the children. */
  private countShown = 0;

  constructor(private readonly host: Host) {}

  beginStep(): void {
    this.countBeforeStep = this.countShown = this.count;
  }

  /** An actor is about to take an event. Returns whether it may. */
  beforeEvent(actor: Member): boolean {
    if (actor.changedAt > this.countBeforeStep) this.showUnlessSeen(actor);
    return !this.isHalted;
  }

  /** A child has its last snapshot. Its parent, which has yet to hear of that, may then forget it. */
  finished(child: Member): void {
    child.changedAt = ++this.count;
    this.showUnlessSeen(child);
  }

  private showUnlessSeen(actor: Member): void {
    const { countBeforeStep } = this;
    let root: Followed = actor;
    let isLeaving = false;
    for (; root.parent; root = root.parent) isLeaving ||= root.isDismissed;
    const showsNewRoot =
      root.startedAt > countBeforeStep || (root.changedAt > countBeforeStep && !isLeaving && !root.isChanging);
    const isSeen = actor !== root && !isLeaving && actor.changedAt <= this.countShown;
    if (this.isHalted || isSeen || !(showsNewRoot || this.host.areChildrenRead)) return;
    const line = [actor];
    for (let above = actor.parent; above; above = above.parent) line.push(above as Member);
    // An ancestor's state does not go with the snapshot if it has moved on, or if its actions are only half done.
    const hidden = line.filter((ancestor) => ancestor !== actor && (isLeaving || ancestor.isChanging));
    const sharesPast = actor.startedAt <= countBeforeStep;
    for (const ancestor of hidden) ancestor.hidden = (sharesPast && !ancestor.isChanging && ancestor.past) || {};
    this.passing = line;
    this.shownAsOf = isLeaving ? actor.changedAt : undefined;
    this.isHalted = !this.host.passes();
    if (this.isHalted) return;
    for (const ancestor of hidden) ancestor.hidden = undefined;
    this.passing = NONE;
    this.shownAsOf = undefined;
    actor.changedAt = 0;
    if (hidden.length === 0) this.countShown = this.count;
  }
}
