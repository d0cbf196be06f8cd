import type { Step } from '../world/step.ts';
import { Audit } from './audit.ts';

/** One step in so many has an audit of what its predicates read. In a search, so has the end of one run in so many. */
const EVERY = 32;
const EVERY_IN_SEARCH = 1024;
/** Outside a search, so do the first few steps that take the same transitions. */
const FIRST = 8;
/** Where contexts are large, audits are left out so as to go through no more values than this. */
const MAX_VALUES = 500;
const MAX_VALUES_PER_STEP = 0.25;

/** Chooses the moments of a run at which to audit. Its methods return an audit, if one is due. */
export class AuditSchedule {
  /** How many values its audits have gone through. */
  values = 0;
  /** By the signature of a step: how many like it have been audited. */
  private counts: Map<number, number> | undefined = undefined;

  constructor(private readonly runIndex: number | undefined) {}

  afterStep(step: Step): Audit | undefined {
    return this.canAfford(step.index) && this.isChosen(step) ? new Audit() : undefined;
  }

  /** While time passes, after so many steps. */
  betweenSteps(steps: number): Audit | undefined {
    return this.canAfford(steps) ? this.atAnyCost() : undefined;
  }

  /** For what is seldom evaluated: the end of a run, and the scenario's other functions. */
  atAnyCost(): Audit | undefined {
    return (this.runIndex ?? 0) % EVERY === 0 ? new Audit() : undefined;
  }

  private canAfford(steps: number): boolean {
    return this.values <= MAX_VALUES + MAX_VALUES_PER_STEP * steps;
  }

  private isChosen({ index, signature, isRare }: Step): boolean {
    if (this.runIndex !== undefined) return isRare || (index + this.runIndex) % EVERY_IN_SEARCH === 0;
    const times = (this.counts ??= new Map()).get(signature) ?? 0;
    if (times < FIRST) this.counts.set(signature, times + 1);
    return times < FIRST || index % EVERY === 0;
  }
}
