import { count, printable, some } from '../base/text.ts';
import type { Params } from '../model/schedule.ts';
import type { Verdict } from '../run/result.ts';
import type { Counterexample } from '../search/report/counterexample.ts';
import { coverageLines } from '../search/report/summary.ts';
import type { MachineCoverage } from '../search/trials/tally.ts';
import { needsTime } from './judge/obligations.ts';
import type { Limit, Limits } from './limits.ts';
import type { Subject } from './model.ts';
import { SAMPLED_DRAWS } from './nodes/samples.ts';
import type { Findings } from './searches.ts';
import type { Summary } from './summary.ts';

/**
 * A violation that `prove` has found.
 *
 * @example const found: ProvedViolation | undefined = (await prove(scenario)).violation;
 */
export interface ProvedViolation extends Counterexample {
  /** Whether it needs messages, timers or faults to come at other times than the scenario declares. That takes `anyTiming`. */
  readonly needsOtherTiming: boolean;
}

/**
 * What `prove` returns.
 *
 * @example const { verdict, states, bounds }: ProveResult = await prove(scenario, { timeouts: 2 });
 */
export interface ProveResult {
  readonly verdict: Verdict;
  /** The timing that the verdict and the bounds are for: `any`, or that which the scenario has `declared`. */
  readonly timing: 'any' | 'declared';
  readonly scenario: string;
  /** With those that were drawn or left at their defaults. */
  readonly params: Params;
  /** How many states it visited, and how many steps and faults it tried between them. */
  readonly states: number;
  readonly steps: number;
  /** How many of its paths were run on stock actors, with the same result. */
  readonly runs: number;
  readonly elapsedMs: number;
  /** Every order within one of these was visited. `'any'` means that more time-outs would reach no other state. */
  readonly bounds: readonly { readonly timeouts: number | 'any'; readonly faults: number }[];
  /** The values at which `Math.random` was tried, if a node has called it. */
  readonly randomValues?: readonly number[];
  /** The limit that it reached, if any. */
  readonly stoppedBy?: Limit;
  readonly interrupted: boolean;
  readonly violation?: ProvedViolation;
  /** If it is inconclusive: the story of a violation that needs other timing, which it could not rule out for the declared one. */
  readonly untimedStory?: string;
  /** By the name of each property that it could not judge: why. */
  readonly unjudged: Readonly<Record<string, string>>;
  /** By the hash of each machine's chart: which of its states and transitions were reached. */
  readonly coverage: Readonly<Record<string, MachineCoverage>>;
  /** Why the verdict is `inconclusive`, if it is. */
  readonly doubts: readonly string[];
  readonly notes: readonly string[];
  /** The result in words, as the command prints it. */
  readonly report: string;
}

/** What a result is made of. */
export interface Facts extends Findings, Pick<ProveResult, 'params' | 'unjudged' | 'doubts' | 'notes'> {
  readonly subject: Subject;
  readonly limits: Limits;
}

function unrunObservers({ refinements }: Subject): string[] {
  return [...refinements.unjudged].flatMap(([index, what]) =>
    typeof index === 'number' ? `Not run: observers[${index}], because it reads ${what}.` : [],
  );
}

export function factsOf(subject: Subject, limits: Limits, params: Params, found: Findings, notes: string[]): Facts {
  const { unjudged: reads, asymmetry } = subject.refinements;
  const { summary, doubt } = found;
  const unjudged: Record<string, string> = {};
  for (const property of subject.properties) {
    const { name } = property;
    if (reads.has(name)) unjudged[name] = `it reads ${reads.get(name)}`;
    else if (needsTime(property) && limits.options.anyTiming) unjudged[name] = 'it counts on the declared timing';
  }
  const stopped = doubt ?? summary.shortfall;
  const doubts = [
    ...(stopped === undefined ? summary.gaps : [stopped]),
    ...Object.entries(unjudged).map(
      ([name, why]) => `Not judged: "${name}", because ${why}. Use check for it, and choose the others with --only.`,
    ),
  ];
  // An observer that is not run might throw, even if no property reads it.
  if (doubts.length === 0 && !limits.options.only)
    doubts.push(
      ...unrunObservers(subject).map(
        (line) => `${line} It might throw. Use check, or name the properties with --only.`,
      ),
    );
  const ofSymmetry = asymmetry
    ? [`The nodes under \`interchangeable\` were searched one by one, because ${asymmetry}.`]
    : [];
  return { ...found, subject, limits, params, unjudged, doubts, notes: [...ofSymmetry, ...notes] };
}

const timingOf = ({ isTimed }: Summary): string => (isTimed ? 'the declared timing' : 'any timing');

/** What the result rests on, a line each. */
function scopeLines({ subject, params, summary, doubt, doubts, runs }: Facts): string[] {
  const { plan, properties } = subject;
  const values = Object.entries(params).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  const leftOut = plan.properties.filter((property) => !properties.includes(property)).map(({ name }) => `"${name}"`);
  const samples = new Intl.ListFormat('en-GB').format(SAMPLED_DRAWS.map(String));
  return [
    ...(summary.isSampled ? [`Math.random was tried only at ${samples}.`] : []),
    ...(summary.hasMadeIds ? ['Random ids and bytes: each had one value, so they were sorted in only one order.'] : []),
    ...(values.length > 0 ? [`Parameters: ${values.join(' ')}. No other values are covered.`] : []),
    ...(leftOut.length > 0 ? [`Left out, as you asked: ${some(leftOut, 5)}.`] : []),
    ...unrunObservers(subject).filter((line) => !doubts.some((one) => one.startsWith(line))),
    ...((doubt ?? summary.shortfall) ? [] : coverageLines(summary.coverage)),
    ...[...summary.hidden].map(
      ([node, what]) =>
        `The state of ${node} cannot be seen whole, because of ${what}. So its states were told apart by their histories.`,
    ),
    'States are compared whole, so the chance of a hash collision is 0.',
    ...(runs > 0 ? [`Repeated on stock XState actors, with the same result: ${count(runs, 'path')}.`] : []),
  ];
}

function linesOf(facts: Facts, { scenario, states, elapsedMs, verdict }: Omit<ProveResult, 'report'>): string[] {
  const { summary, earlier, violation, untimed, doubts, limits } = facts;
  const effort = `${count(states, 'state')} (${(elapsedMs / 1000).toFixed(1)} s)`;
  if (violation) {
    const saved = violation.file ? ['', `Saved as ${violation.file}`, `Replay it: ${violation.replayCommand}`] : [];
    return [`✗ ${scenario}: violated, after ${effort}.`, '', ...violation.story.split('\n'), ...saved];
  }
  const orders = ({ bounds }: Summary): string[] => bounds.map(({ text }) => `every order${text}`).reverse();
  const [largest, ...others] = orders(summary);
  const holds = verdict === 'holds';
  const sampled = summary.isSampled ? `, at ${SAMPLED_DRAWS.length} values of Math.random` : '';
  const lines = [
    ...doubts,
    ...(holds
      ? others.map((bound) => `It also holds in ${bound}.`)
      : [summary, ...(earlier ? [earlier] : [])].flatMap((one) =>
          orders(one).map((bound) => `For ${timingOf(one)}, it found no violation in ${bound}.`),
        )),
    ...(summary.hasSpentTimers ? ['More time-outs would reach no other state.'] : []),
    ...(summary.stoppedBy && holds ? [`${limits.describe(summary.stoppedBy)}, before it could go deeper.`] : []),
    ...scopeLines(facts),
  ];
  return [
    holds
      ? `✓ ${scenario}: holds for ${timingOf(summary)}, in ${largest}${sampled}, over ${effort}.`
      : `? ${scenario}: inconclusive, after ${effort}.`,
    ...lines.map((line) => `  ${line}`),
    ...(untimed
      ? [
          '',
          'Without time it found this, and it could not rule out the like within the declared timing:',
          '',
          ...untimed.story.split('\n'),
        ]
      : []),
  ];
}

export function resultOf(facts: Facts): ProveResult {
  const { subject, limits, params, summary, earlier, violation, untimed, runs, unjudged, notes } = facts;
  const { stoppedBy } = summary;
  const doubts = violation ? [] : facts.doubts;
  const needsOtherTiming = violation?.schedule.order !== undefined && !violation.schedule.onTime;
  const result = {
    verdict: violation ? 'violated' : doubts.length > 0 ? 'inconclusive' : 'holds',
    timing: (violation ? !needsOtherTiming : summary.isTimed) ? 'declared' : 'any',
    scenario: subject.runner.scenario.name,
    params,
    states: summary.states + (earlier?.states ?? 0),
    steps: summary.steps + (earlier?.steps ?? 0),
    runs,
    elapsedMs: Math.round(limits.elapsedMs),
    bounds: summary.bounds.map(({ timeouts, faults }) => ({
      timeouts: timeouts === Infinity ? ('any' as const) : timeouts,
      faults,
    })),
    randomValues: summary.isSampled ? SAMPLED_DRAWS : undefined,
    stoppedBy,
    interrupted: stoppedBy === 'interrupt',
    violation: violation && { ...violation, needsOtherTiming },
    untimedStory: violation ? undefined : untimed?.story,
    unjudged,
    coverage: (earlier ?? summary).coverage,
    doubts,
    notes,
  } as const;
  const lines = [...linesOf(facts, result), ...notes.flatMap((note) => `Note: ${note}`.split('\n'))];
  return { ...result, report: lines.map(printable).join('\n') };
}
