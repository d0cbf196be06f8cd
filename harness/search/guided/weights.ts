// How the search divides its runs. Setting a weight to 0 takes that part away, which is how `test/bench/ablation.ts`
// measures what each one earns.

export const WEIGHTS = {
  // What a batch of runs starts from.
  /** Schedules from `scheduleArbitrary`, which has seen no run. */
  blind: 0.2,
  /** New parameters and latencies, with faults added one run after another. */
  fresh: 1.6,
  /** A schedule that was kept for a rare feature. */
  kept: 7.6,

  // Which features schedules are kept for. `trials/features.ts` says what each is.
  step: 2.2,
  pair: 1.5,
  combination: 1.2,
  level: 1,
  milestone: 15,
  anomaly: 9,

  // Which step of a run an extension is aimed around: its anchor.
  /** The step that showed the feature. */
  onFocus: 5,
  /** A step at which a fault struck. */
  onFault: 2,
  /** Any that the run depended on, most likely one of a rare kind. */
  anywhere: 1,

  // How a run is extended around its anchor.
  /** A change at that very step, and a few more nearby. */
  atStep: 4.5,
  /** Changes after that step only, so that all that led to it is kept. */
  beyond: 2,
  /** Many changes, since some bugs need faults that show nothing one at a time. */
  many: 6,

  // The strategies, each of which makes one change. `strategies/` says what each does.
  addFault: 30,
  changeLength: 6,
  splitSends: 12,
  crashAmidSends: 14,
  restartBefore: 8,
  deliverLate: 25,
  staleReply: 14,
  swapArrivals: 6,
  redraw: 6,
  reorderTie: 3,
  moveInput: 40,
};

export type Weights = Readonly<typeof WEIGHTS>;
