import { count, printable, some } from '../base/text.ts';
import { PROPERTY_KINDS } from '../model/property-kinds.ts';
import type { Params } from '../model/schedule.ts';
import { unmetNames } from '../run/names.ts';
import type { Verdict } from '../run/result.ts';
import type { Counterexample } from '../search/report/counterexample.ts';
import { coverageLines } from '../search/report/summary.ts';
import { describeCoverage, type MachineCoverage } from '../search/trials/tally.ts';
import { namesOf, unjudgedOf } from './gaps.ts';
import { type Bound, boundsOf } from './layers.ts';
import type { Limit, Proof } from './proof.ts';
import { COUNTED } from './space/costs.ts';
import { untriedFaults } from './space/faults.ts';

/**
 * A violation that `prove` has found. Its schedule fixes the order of its steps.
 *
 * @example const found: ProvedViolation | undefined = (await prove(scenario)).violation;
 */
export interface ProvedViolation extends Counterexample {
  /** Whether it needs messages, timers or faults to come at other times than the scenario declares, as far as is known. */
  readonly needsOtherTiming: boolean;
}

/**
 * What `prove` returns.
 *
 * @example const { verdict, states, bounds }: ProveResult = await prove(scenario, { timeouts: 2 });
 */
export interface ProveResult {
  readonly verdict: Verdict;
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
  /** The limit that it reached, if any. */
  readonly stoppedBy?: Limit;
  readonly interrupted: boolean;
  readonly violation?: ProvedViolation;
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

export type Facts = Pick<ProveResult, 'scenario' | 'params' | 'runs' | 'violation' | 'notes'> & {
  readonly cut?: string;
};

const NOUNS = {
  crash: ['crash', 'crashes'],
  duplicate: ['duplicate', 'duplicates'],
  reject: ['rejected promise', 'rejected promises'],
  drop: ['drop', 'drops'],
};

/** "up to 3 time-outs and 1 crash", or nothing if there is no bound. */
function boundText(proof: Proof, { timeouts, faults }: Bound): string {
  const { budgets } = proof.model.costs;
  const kinds = COUNTED.filter((kind) => budgets[kind] > 0);
  const amount = (kind: (typeof kinds)[number], most: number): string => `${most} ${NOUNS[kind][most === 1 ? 0 : 1]}`;
  const ofFaults =
    faults === proof.model.costs.mostFaults
      ? kinds.map((kind) => amount(kind, budgets[kind]))
      : [kinds.length === 1 ? amount(kinds[0], faults) : count(faults, 'fault')];
  const parts = [...(timeouts === Infinity ? [] : [count(timeouts, 'time-out')]), ...ofFaults];
  return parts.length === 0 ? '' : ` with up to ${new Intl.ListFormat('en-GB').format(parts)}`;
}

function stopText({ stoppedBy, memoryMb }: Proof): string {
  if (stoppedBy === 'interrupt') return 'It was interrupted';
  return stoppedBy === 'time'
    ? 'Its time ran out'
    : `It reached its limit of memory, ${memoryMb.toLocaleString('en-US')} MB`;
}

function doubtsOf(proof: Proof, unjudged: ProveResult['unjudged'], cut: string | undefined): string[] {
  const { plan, stoppedBy, done, options, model } = proof;
  const wanted = { timeouts: options.timeouts ?? 1, faults: proof.model.costs.mostFaults };
  if (cut) return [cut];
  if (stoppedBy === 'interrupt') return [`${stopText(proof)}.`];
  if (!(done[wanted.faults] >= wanted.timeouts))
    return [`${stopText(proof)}, before it had visited every order${boundText(proof, wanted)}.`];
  const judged = plan.properties.filter(({ name }) => !Object.hasOwn(unjudged, name));
  return [
    ...(judged.length === 0 ? ['It could judge none of the properties. Use check.'] : []),
    ...unmetNames(namesOf(proof)).map(({ problem }) => problem),
    ...untriedFaults(proof),
    ...judged
      .filter(({ kind, name }) => PROPERTY_KINDS[kind].ifFalse === 'nothing' && !model.judge.reached.has(name))
      .map(({ name }) => `No state that it visited makes "${name}" true.`),
  ];
}

/** What the result rests on, a line each. */
function scopeLines(proof: Proof, { params, unjudged, coverage, runs }: Omit<ProveResult, 'report'>): string[] {
  const { plan, search, model } = proof;
  const values = Object.entries(params).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  const endings = plan.properties.filter(
    ({ kind, name }) => PROPERTY_KINDS[kind].inProof === 'end states' && !Object.hasOwn(unjudged, name),
  );
  const names = some(
    endings.map(({ name }) => `"${name}"`),
    5,
  );
  return [
    ...(values.length > 0 ? [`Parameters: ${values.join(' ')}. No other values are covered.`] : []),
    ...Object.entries(unjudged).map(([name, why]) => `Not judged: "${name}", because ${why}.`),
    ...[...proof.refinements.timed].flatMap(([index, what]) =>
      typeof index === 'number' ? `Not run: observers[${index}], because it reads ${what}.` : [],
    ),
    ...(endings.length > 0
      ? [`Judged only in the ${count(search.ends, 'state')} in which nothing more can happen: ${names}.`]
      : []),
    ...coverageLines(coverage),
    ...[...model.locals.hidden].map(
      ([node, what]) =>
        `The state of ${node} cannot be seen whole, because of ${what}. So its states were told apart by their histories.`,
    ),
    'States are compared whole, so the chance of a hash collision is 0.',
    ...(runs > 0 ? [`Repeated on stock XState actors, with the same result: ${count(runs, 'path')}.`] : []),
  ];
}

function linesOf(proof: Proof, result: Omit<ProveResult, 'report'>): string[] {
  const { scenario, states, elapsedMs, violation, verdict, doubts } = result;
  const effort = `${count(states, 'state')} (${(elapsedMs / 1000).toFixed(1)} s)`;
  if (violation) {
    const saved = violation.file ? ['', `Saved as ${violation.file}`, `Replay it: ${violation.replayCommand}`] : [];
    return [`✗ ${scenario}: violated, after ${effort}.`, '', ...violation.story.split('\n'), ...saved];
  }
  const bounds = boundsOf(proof.done).map((bound) => `every order${boundText(proof, bound)}`);
  const headline =
    verdict === 'holds'
      ? `✓ ${scenario}: holds for ${bounds.pop()}, over ${effort}.`
      : `? ${scenario}: inconclusive, after ${effort}.`;
  const isTimeless = proof.done.at(-1) === Infinity && proof.search.hasTimers;
  const lines = [
    ...doubts,
    ...bounds
      .reverse()
      .map((bound) => `${verdict === 'holds' ? 'It also holds for' : 'Nothing is violated in'} ${bound}.`),
    ...(isTimeless ? ['More time-outs would reach no other state.'] : []),
    ...(proof.stoppedBy && verdict === 'holds' ? [`${stopText(proof)}, before it could go deeper.`] : []),
    ...scopeLines(proof, result),
  ];
  return [headline, ...lines.map((line) => `  ${line}`)];
}

export function resultOf(proof: Proof, { cut, ...facts }: Facts): ProveResult {
  const { states, search, stoppedBy, usage } = proof;
  const unjudged = unjudgedOf(proof);
  const doubts = facts.violation ? [] : doubtsOf(proof, unjudged, cut);
  const result = {
    verdict: facts.violation ? 'violated' : doubts.length > 0 ? 'inconclusive' : 'holds',
    states,
    steps: search.moves,
    elapsedMs: Math.round(proof.elapsedMs),
    ...facts,
    bounds: boundsOf(proof.done).map(({ timeouts, faults }) => ({
      timeouts: timeouts === Infinity ? ('any' as const) : timeouts,
      faults,
    })),
    stoppedBy,
    interrupted: stoppedBy === 'interrupt',
    unjudged,
    coverage: describeCoverage(usage.coverage),
    doubts,
  } as const;
  const lines = [...linesOf(proof, result), ...facts.notes.flatMap((note) => `Note: ${note}`.split('\n'))];
  return { ...result, report: lines.map(printable).join('\n') };
}
