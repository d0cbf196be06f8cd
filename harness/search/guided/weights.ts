// How the search divides its runs. Setting a weight to 0 takes that part away, which is how `test/bench/ablation.ts`
// measures what each one earns. Three are there for particular bugs, which an average hides. `crashAmidSends` finds
// `abd:stamp-reused-after-crash` and `3pc:precommit-never-undone` many times sooner. `redraw` and `reseed` reach rare
// random numbers and orders of ties, as `test/harness/search/reach.test.ts` requires.

export const WEIGHTS = {
  // What a batch of runs starts from.
  /** New parameters and latencies, with faults added one run after another. */
  fresh: 2,
  /** A schedule that was kept for a rare feature. */
  kept: 7.5,

  // Which features schedules are kept for. `trials/features.ts` says what each is.
  step: 2.2,
  milestone: 15,
  repeat: 0.5,

  // The strategies, each of which makes one change. `strategies/` says what each does.
  addFault: 30,
  crashAmidSends: 10,
  deliverLate: 25,
  staleReply: 14,
  moveInput: 40,
  changeEvents: 60,
  redraw: 6,
  reseed: 1,

  /** With a generated workload: the chance that an extension aims at a transition that no run has taken. */
  aimAtUntaken: 0.5,
};

export type Weights = Readonly<typeof WEIGHTS>;
