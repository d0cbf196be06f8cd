// Tells what a node does all the time from what is news.

/** What a node does more often than this is routine. */
const ROUTINE = 3;
/** Of the variations on a busy cycle, so many of the last are news. */
const VARIATIONS = 2;

interface StepSummary {
  readonly node: string;
  /** Its outline, and then each key that it changed with the direction. */
  readonly traits: readonly string[];
  /** All its traits together. */
  readonly kind: string;
  readonly isIdle: boolean;
}

class Counts {
  private readonly counts = new Map<string, number>();

  add(node: string, key: string): number {
    this.counts.set(`${node}\n${key}`, this.of(node, key) + 1);
    return this.of(node, key);
  }

  of(node: string, key: string): number {
    return this.counts.get(`${node}\n${key}`) ?? 0;
  }
}

/** For each step, whether it is routine. */
export function routineSteps(steps: readonly StepSummary[]): boolean[] {
  const [heartbeats, kinds, traitCounts, variations] = [new Counts(), new Counts(), new Counts(), new Counts()];
  // A node that was down for most of the run has few heartbeats, and they are no more news than those of its peers.
  const beating = new Set<string>();
  for (const { node, kind, traits, isIdle } of steps) {
    if (isIdle && heartbeats.add(node, kind) > ROUTINE) beating.add(kind);
    if (isIdle) continue;
    kinds.add(node, kind);
    for (const trait of traits) traitCounts.add(node, trait);
  }
  const isRoutine = ({ node, kind, traits, isIdle }: StepSummary): boolean => {
    if (isIdle) return beating.has(kind);
    const rarest = traits.reduce((least, trait) => Math.min(least, traitCounts.of(node, trait)), Infinity);
    if (rarest === 1) return false;
    if (rarest > ROUTINE && kinds.of(node, kind) > 1) return true;
    return traitCounts.of(node, traits[0]) > 2 * ROUTINE && variations.add(node, traits[0]) > VARIATIONS;
  };
  return steps.toReversed().map(isRoutine).toReversed();
}
