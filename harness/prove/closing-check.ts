// A proof that has found no violation ends with a short check, which also judges what the searches could not.

import { check } from '../search/check.ts';
import { missing } from '../search/report/summary.ts';
import { unstruckKinds } from '../search/trials/tally.ts';
import type { Facts } from './result.ts';

/** It has so many runs, or as many as fit in its time. It has more if the searches have left something to it. */
const RUNS = 100;
const RUNS_IN_DOUBT = 2000;
const TIME_MS = 2000;

export async function withClosingCheck(facts: Facts): Promise<Facts> {
  const { subject, limits, params, summary, doubts, notes } = facts;
  const { runner, plan, properties } = subject;
  const { signal, out, source, full, width, anyTiming, only } = limits.options;
  const narrowed = plan.kinds.filter((kind) => plan.faults[kind]!.when);
  const runs = doubts.length + narrowed.length > 0 ? RUNS_IN_DOUBT : RUNS;
  const options = { params, runs, timeMs: TIME_MS, workers: 1, signal, source, full, width };
  let result = await check(runner.scenario, only ? { ...options, shrink: false } : { ...options, out });
  const isLeftOut = (name: string): boolean =>
    plan.properties.some((property) => property.name === name && !properties.includes(property));
  if (result.violation && isLeftOut(result.violation.property))
    return {
      ...facts,
      notes: [...notes, `check finds a violation of "${result.violation.property}", which was left out.`],
    };
  if (result.violation) {
    if (only) result = await check(runner.scenario, { ...options, out, from: result.violation.schedule });
    const note = 'The short check that ends a proof has found this, so there may be a shorter path to it.';
    return { ...facts, violation: result.violation, notes: [...notes, note, ...result.notes] };
  }
  const unstruck = unstruckKinds(result)
    .filter((kind) => narrowed.includes(kind))
    .map((kind) => `faults.${kind} is declared, but its \`when\` let none strike in a short check.`);
  const unseen = missing(result.exercised)
    .filter((name) => !isLeftOut(name) && doubts.length === 0 && !summary.isTimed && !anyTiming)
    .map((name) => `A short check did not reach or trigger "${name}". That may take timing which is not declared.`);
  return { ...facts, doubts: [...doubts, ...unstruck], notes: [...notes, ...unseen] };
}
