/** How a promise has settled. */
export interface Outcome {
  readonly failed: boolean;
  readonly value: unknown;
}

/** A promise actor, a `fetch` or a `call` that has started. */
export interface PendingPromise {
  /** Set if a fault has made it fail before its body could run. */
  readonly outcome: Outcome | undefined;
  /** Whether a fault waits for its result. */
  readonly isTargeted: boolean;
  /** Set by its body, or by something that this has set off. */
  hasMadeRequest: boolean;
  /** For `neverStuck`: the indexes of the steps in which such code has run, and the ends of connections that it has sent from. */
  readonly steps: ReadonlySet<number> | undefined;
  readonly ends: Set<object> | undefined;
  /** Such code is about to go on, after a wait. */
  noteResumed(): void;
}
