import { Dependence } from './nodes/dependence.ts';

/**
 * What a proof has found out about its scenario. It begins by assuming the cheapest case of each of these, and starts
 * over when it learns better.
 */
export class Refinements {
  /** Something depends on how often a node has started. */
  countsStarts = false;
  /** A property or an observer reads `step.sent`. */
  readsSent = false;
  /** The names of the properties that read `step`. */
  readonly readsStep = new Set<string>();
  /** Something looks for a child, so its passing snapshots count. */
  readsChildren = false;
  /** Something has asked for one node while another was starting, so each has to start last in some order. */
  postponesStarts = false;
  /** A method of `fromInstance` has failed, so each step is looked at for an error that nothing reads. */
  methodsFail = false;
  /** The indexes of the observers that count. */
  readonly observed = new Set<number>();
  /**
   * An observer may look at the nodes after a step that changes nothing. Then each state is `tested` to see that such a
   * step changes no observer either, until one does, and from then on those steps are `seen`.
   */
  idleSteps: 'unseen' | 'tested' | 'seen' = 'unseen';
  /** What a property, by its name, or an observer, by its index, reads that a proof does not have. */
  readonly unjudged = new Map<string | number, string>();
  /** The indexes of the nodes that change their contexts in place. */
  readonly mutating = new Set<number>();
  /** The indexes of the nodes that have had two timers at once. To the others, the length of a wait makes no difference. */
  readonly racingTimers = new Set<number>();
  readonly dependence = new Dependence();
  /** A cycle has been found among zones that only include each other, which need not be one of runs. */
  needsExactZones = false;
  /** The steps that never end. */
  readonly stuck = new Set<string>();
  /** Why the nodes that are declared interchangeable cannot be treated so. */
  asymmetry: string | undefined = undefined;
}

/** Thrown once a refinement has been noted that voids the work so far. */
export class StartOver extends Error {}

export function startOver(refine: () => unknown): never {
  refine();
  throw new StartOver();
}
