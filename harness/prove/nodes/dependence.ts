/** What the code of the nodes has been seen to depend on. Until then, it is left out of their states. */
export class Dependence {
  /**
   * By logic. Once two states have been taken for one although their session ids differ, each step is `tested` with other
   * ids, until one does something else. From then on the ids are `counted` among the state.
   */
  readonly sessions = new Map<object, 'tested' | 'counted'>();
  /** The sites at which a random number is drawn whose very digits count, as those of an id do. */
  readonly idSites = new Set<string>();
  /** The kinds of step that draw too many random numbers for every combination to be tried. */
  readonly crowdedSteps = new Set<string>();
  /** The indexes of the nodes that read `process.pid`. */
  readonly readsPid = new Set<number>();
  /** A node that may crash sends to itself. Such a message may be lost, while later ones arrive. */
  mayLoseOwnMail = false;
}
