// The timetable of a round, which §2.1 calls an iteration, and the tests of which round a message belongs to.

/** Times are by a clock that all nodes share, as the paper's deadline is. */
export interface Round {
  readonly number: number;
  readonly opensAt: number;
  /** Bistros take no upload from this time on. */
  readonly deadline: number;
  /** Every verdict is in by this time, unless the network or the server fails. */
  readonly endsBy: number;
  /** Whether files go straight to the server. */
  readonly direct: boolean;
  /** In A_DF, the groups that take no clients: they have too few members left, or keep earlier files. */
  readonly retired: readonly number[];
}

export interface Timing {
  /** Every wait for one answer. It must exceed a round trip and the transfer. */
  readonly timeout: number;
  /** From the opening of a round to its deadline. */
  readonly window: number;
  /** From the deadline to the last verdict, at worst. */
  readonly collection: number;
  /** How long the direct round stays open. */
  readonly lastCall: number;
}

export function roundFrom(number: number, opensAt: number, timing: Timing, direct: boolean): Round {
  const deadline = opensAt + (direct ? timing.lastCall : timing.window);
  return { number, opensAt, deadline, endsBy: deadline + timing.collection, direct, retired: [] };
}

/** The number of the round that a message belongs to. */
export function roundOf(event: { type: string; round?: Round | number }): number | undefined {
  return typeof event.round === 'object' ? event.round.number : event.round;
}

/** What a guard is handed at a node that keeps its round. */
interface InRound {
  readonly context: { readonly round: Pick<Round, 'number'> };
  readonly event: { type: string; round?: Round | number };
}

export function isCurrent({ context, event }: InRound): boolean {
  return roundOf(event) === context.round.number;
}

/** For a bistro: the message announces a later round, whose deadline has not passed. */
export function opensNewRound({ context, event }: InRound): boolean {
  const { round } = event;
  return typeof round === 'object' && round.number > context.round.number && Date.now() < round.deadline;
}
