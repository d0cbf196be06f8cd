// Messages that can no longer matter. A message is left out of a state if its receiver would ignore it, in its present
// state and in every one that it has been seen to go on to. That is an assumption about steps that the search has yet
// to find, so each new step is held against it. If one breaks it, the search is stale and is made again. A search that
// ends without that has lost nothing: every run takes only steps that were seen, and so ignores those messages too.

import { isInputError } from '../../base/errors.ts';
import { changesNothing, type Local, type Outcome } from '../nodes/local.ts';
import type { Locals } from '../nodes/locals.ts';
import type { Mail } from '../nodes/trigger.ts';

interface Verdicts {
  /** The states in which it is taken to be ignored for good, and those in which it is known to matter. */
  readonly ignoredIn: Set<Local>;
  readonly mattersIn: Set<Local>;
}

/** A message in a state, and the same with the interchangeable nodes in each other's places. */
type Images = (local: Local, mail: Mail) => Iterable<readonly [Local, Mail]>;

export class IgnoredMail {
  isStale = false;
  private readonly successors = new Map<Local, Set<Local>>();
  /** By the index of the receiver. */
  private readonly verdicts: Map<Mail, Verdicts>[];

  constructor(
    private readonly locals: Locals,
    private readonly imagesOf: Images,
    /** Whether it could make a difference all the same that a step has been taken. */
    private readonly isSeen: (outcome: Outcome) => boolean,
  ) {
    this.verdicts = locals.all.map(() => new Map<Mail, Verdicts>());
  }

  has(local: Local, mail: Mail): boolean {
    if (mail.kind !== 'message') return false;
    const message = mail.orphanOf ?? mail;
    let verdicts = this.verdicts[local.node].get(message);
    if (!verdicts) this.verdicts[local.node].set(message, (verdicts = { ignoredIn: new Set(), mattersIn: new Set() }));
    const { ignoredIn, mattersIn } = verdicts;
    if (ignoredIn.has(local)) return true;
    const future = new Map<Local, Local | undefined>([[local, undefined]]);
    for (const state of future.keys()) {
      if (mattersIn.has(state) || !this.isIdle(state, message)) {
        for (let on: Local | undefined = state; on; on = future.get(on)) mattersIn.add(on);
        return false;
      }
      for (const next of this.successors.get(state) ?? [])
        if (!ignoredIn.has(next) && !future.has(next)) future.set(next, state);
    }
    for (const state of future.keys()) ignoredIn.add(state);
    return true;
  }

  /** Learns of a step. */
  note({ from, next }: Outcome): void {
    if (from === next) return;
    let successors = this.successors.get(from);
    if (!successors) this.successors.set(from, (successors = new Set()));
    if (successors.has(next)) return;
    successors.add(next);
    for (const [mail, { ignoredIn }] of this.verdicts[from.node]) {
      if (!ignoredIn.has(from) || this.has(next, mail)) continue;
      ignoredIn.clear();
      this.isStale = true;
    }
  }

  private isIdle(state: Local, message: Mail): boolean {
    if (state.phase !== 'up') return true;
    try {
      for (const [local, mail] of this.imagesOf(state, message))
        if (this.locals.outcomes(local, mail).some((outcome) => !changesNothing(outcome) || this.isSeen(outcome)))
          return false;
      return true;
    } catch (error) {
      // Perhaps no run brings this message to this state. If one does, the mistake is reported then.
      if (isInputError(error)) return false;
      throw error;
    }
  }
}
