// What each kind of property means. Validation, runs, proofs and stories ask this table, and never test for a kind.

export type PropertyKind = 'safety' | 'progress' | 'tolerance' | 'termination' | 'reachable' | 'neverStuck';

/** What a property may have besides its name and its goal. */
export type PropertyOption =
  'when' | 'within' | 'despiteFaults' | 'each' | 'explain' | 'observers' | 'premise' | 'history' | 'suspects';

/**
 * `judged` says when a run asks for the goal, and `ifFalse` what follows if it is not true then: a violation, an
 * obligation to make it true, or nothing, because it is enough that some run of a check finds it true.
 */
type InRun = { readonly options: readonly PropertyOption[] } & (
  | { readonly judged: 'after each step'; readonly ifFalse: 'violated' | 'owed' | 'nothing' }
  | { readonly judged: 'when faults end'; readonly ifFalse: 'owed' | 'nothing' }
  | {
      readonly judged: 'at the end';
      readonly ifFalse: 'violated';
      readonly options: readonly ('explain' | 'suspects')[];
    }
);

export type KindRules = InRun & {
  /**
   * An invariant must answer true or false, and its story tells what happened. Any other goal is waited for: it may
   * answer undefined for "not yet", and its story tells what did not happen.
   */
  readonly isInvariant: boolean;
};

export const PROPERTY_KINDS: Readonly<Record<PropertyKind, KindRules>> = {
  safety: {
    options: ['each', 'explain', 'observers', 'premise', 'history'],
    judged: 'after each step',
    ifFalse: 'violated',
    isInvariant: true,
  },
  progress: {
    options: ['when', 'within', 'despiteFaults', 'each', 'explain'],
    judged: 'after each step',
    ifFalse: 'owed',
    isInvariant: false,
  },
  tolerance: {
    options: ['within', 'each', 'explain'],
    judged: 'when faults end',
    ifFalse: 'owed',
    isInvariant: false,
  },
  termination: {
    options: ['explain'],
    judged: 'at the end',
    ifFalse: 'violated',
    isInvariant: false,
  },
  reachable: {
    options: ['each'],
    judged: 'after each step',
    ifFalse: 'nothing',
    isInvariant: false,
  },
  neverStuck: {
    options: ['suspects'],
    judged: 'at the end',
    ifFalse: 'violated',
    isInvariant: false,
  },
};

/** Whether a check has tested a property of a kind only once some run has triggered it or made it true. */
export function needsExercise(kind: PropertyKind): boolean {
  return PROPERTY_KINDS[kind].ifFalse !== 'violated';
}
