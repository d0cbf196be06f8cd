// A proof that has found no violation has a short check too, which also judges what the searches cannot.

import type { Params } from '../model/schedule.ts';
import { check } from '../search/check.ts';
import type { CheckResult } from '../search/report/result.ts';
import { missing } from '../search/report/summary.ts';
import { unstruckKinds } from '../search/trials/tally.ts';
import type { Limits } from './limits.ts';
import type { Subject } from './model.ts';
import type { Facts } from './result.ts';
import type { Searches } from './searches.ts';

/** It has so many runs, or as many as fit in its time. It has more if the searches have left something to it. */
const RUNS = 100;
const RUNS_IN_DOUBT = 2000;
const TIME_MS = 2000;

export class ClosingCheck {
  private result: CheckResult | undefined = undefined;

  constructor(
    private readonly subject: Subject,
    private readonly limits: Limits,
    private readonly params: Params,
  ) {}

  /** Makes the check now, if it has not been made. */
  async findsViolation(runs = RUNS_IN_DOUBT): Promise<boolean> {
    const { scenario } = this.subject.runner;
    const { signal, out, source, full, width, only } = this.limits.options;
    const options = { params: this.params, runs, timeMs: TIME_MS, workers: 1, signal, source, full, width };
    // A violation of a property that is left out must not be saved.
    const { violation } = (this.result ??= await check(scenario, {
      ...options,
      ...(only ? { shrink: false } : { out }),
    }));
    if (!violation || this.isLeftOut(violation.property)) return false;
    if (only && !violation.file) this.result = await check(scenario, { ...options, out, from: violation.schedule });
    return true;
  }

  async addTo(facts: Facts, searches: Searches): Promise<Facts> {
    const { summary, doubts, notes } = facts;
    const { plan } = this.subject;
    // The searches have ignored what narrows these.
    const { anyTiming } = this.limits.options;
    const lacksTiming = !summary.isTimed && !anyTiming;
    const hasWindow = lacksTiming && (plan.faults.from ?? plan.faults.until) !== undefined;
    const narrowed = plan.kinds.filter((kind) => plan.faults[kind]!.when ?? hasWindow);
    const isPartial = doubts.length + narrowed.length > 0 || summary.isSampled || summary.hasMadeIds;
    let isViolated = await this.findsViolation(isPartial ? RUNS_IN_DOUBT : RUNS);
    // What the searches have reached may have taken other timing, or a fault that a `when` refuses.
    const hasWhen = !anyTiming && plan.kinds.some((kind) => plan.faults[kind]!.when);
    const unconfirmed = (): string[] =>
      doubts.length === 0 && (lacksTiming || hasWhen)
        ? missing(this.result!.exercised).filter((name) => !this.isLeftOut(name))
        : [];
    if (!isPartial && !this.result!.violation && unconfirmed().length > 0) {
      this.result = undefined;
      isViolated = await this.findsViolation();
    }
    const result = this.result!;
    const { violation } = result;
    if (isViolated) {
      const note =
        'A short check has found this, and not the search of all states, so there may be a shorter path to it.';
      return { ...facts, violation, notes: [...notes, note, ...result.notes] };
    }
    if (violation)
      return { ...facts, notes: [...notes, `check finds a violation of "${violation.property}", which was left out.`] };
    const unstruck = unstruckKinds(result)
      .filter((kind) => narrowed.includes(kind))
      .map(
        (kind) =>
          `faults.${kind} is declared, but its \`when\`, \`from\` and \`until\` let none strike in a short check.`,
      );
    const names = unconfirmed();
    const unseen = (names.length === 0 || hasWhen ? names : await searches.unexercisedOnTime(names)).map(
      (name) =>
        `prove found no run that reaches or triggers "${name}" with the timing and the faults as declared. ` +
        (hasWhen ? 'Narrow faults without `when`, or use check.' : 'If other timing counts, use --any-timing.'),
    );
    return { ...facts, doubts: [...doubts, ...unstruck, ...unseen] };
  }

  private isLeftOut(name: string): boolean {
    const { plan, properties } = this.subject;
    return plan.properties.some((property) => property.name === name && !properties.includes(property));
  }
}
