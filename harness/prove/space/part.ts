import type { SeenStep } from '../judge/steps.ts';
import type { Local, Outcome } from '../nodes/local.ts';
import type { Mail, Trigger } from '../nodes/trigger.ts';
import type { Cost } from './costs.ts';

/** One state of a node, with the mail that is on its way to it. Equal ones are one object. */
export class Part {
  /** By the index of some mail: the id of the part with that added. */
  readonly plus: number[] = [];
  /** Its moves that cost nothing, and the others. */
  free: readonly Move[] | undefined = undefined;
  costly: readonly Move[] | undefined = undefined;
  /** Those that something sets off which is not part of it. */
  byTrigger: Map<Trigger, readonly Move[]> | undefined = undefined;
  images: readonly number[] | undefined = undefined;
  /** Whether nothing more happens to it by itself. */
  readonly isQuiet: boolean;
  readonly hasTimer: boolean;

  constructor(
    readonly id: number,
    readonly local: Local,
    readonly inbox: readonly Mail[],
  ) {
    this.isQuiet = inbox.length + local.triggers.length === 0 && local.phase !== 'down';
    this.hasTimer = local.triggers.some(({ kind }) => kind === 'timer');
  }
}

/** Why some mail never arrives. */
export type Loss = 'drop' | 'partition' | 'sender crashed' | 'receiver down';

/** What a move does with some mail. One that is `copied` arrives and is still on its way. */
export type Use = 'taken' | 'copied' | Loss;

/** One thing that can happen to a part. */
export class Move {
  /** The id of the part that it leads to, or -1 until it is first made. */
  next = -1;
  /** The messages that leave. */
  readonly sent: readonly Mail[];
  step: SeenStep | undefined = undefined;
  /** What has set it off, if that is not among the mail or the waits of `part`. */
  trigger: Trigger | undefined = undefined;
  /** Whether it does more than to change one node and to send. */
  readonly hasOtherEffects: boolean;
  /** Whether it passes through states of its node. */
  readonly passes: boolean;

  constructor(
    readonly part: Part,
    readonly node: number,
    readonly cost: Cost,
    /** Undefined if the node takes no part in it. */
    readonly outcome: Outcome | undefined,
    readonly mail?: Mail,
    readonly use?: Use,
    sends = Infinity,
  ) {
    this.sent = !outcome ? [] : sends < outcome.sent.length ? outcome.sent.slice(0, sends) : outcome.sent;
    this.passes = !!outcome && outcome.passing.length > 0;
    this.hasOtherEffects =
      !!outcome &&
      (outcome.from.phase !== outcome.next.phase ||
        outcome.watched.length > 0 ||
        !!outcome.act.crash ||
        !!outcome.failure);
  }

  /** The mail that is on its way to its node afterwards. */
  get inbox(): readonly Mail[] {
    const { part, mail, use, outcome } = this;
    const inbox = !mail || use === 'copied' ? part.inbox : part.inbox.toSpliced(part.inbox.indexOf(mail), 1);
    if (!outcome || (outcome.unwatched.length === 0 && outcome.next.phase === 'up')) return inbox;
    const { next, unwatched } = outcome;
    return inbox.filter(({ kind, from }) => kind !== 'detector' || (next.phase === 'up' && !unwatched.includes(from)));
  }
}
