import { count, printable, some } from '../../base/text.ts';
import { kindNamed } from '../../faults/kinds.ts';
import type { FaultKind } from '../../model/fault.ts';
import { unmetNames } from '../../run/names.ts';
import type { Verdict } from '../../run/result.ts';
import { type Shard, type Tally, unstruckKinds } from '../trials/tally.ts';
import { blockersOf } from './blockers/blockers.ts';
import type { Counterexample } from './counterexample.ts';
import { missing, summaryLines } from './summary.ts';

const FEW_RUNS = 20;

/** The facts of a check, from which its verdict and its report follow. */
export interface Findings extends Tally {
  readonly scenario: string;
  readonly seed: number;
  readonly elapsedMs: number;
  readonly interrupted: boolean;
  readonly violation?: Counterexample;
  /** What would reach the states that no run reached, and the events and properties that none exercised. */
  readonly blockers?: readonly string[];
  /** Which part of a larger check this is. */
  readonly shard?: Shard;
  /** For merged shards: those whose results were not there. */
  readonly missingShards?: readonly number[];
  /** For an exhaustive search: up to how many faults, whether it got to the end, and in words what it covers. */
  readonly exhaustive?: { readonly faults: number; readonly complete: boolean; readonly scope: readonly string[] };
}

/**
 * What `check` returns.
 *
 * @example const { verdict, doubts, violation }: CheckResult = await check(scenario);
 */
export interface CheckResult extends Findings {
  readonly verdict: Verdict;
  /** Why the verdict is `inconclusive`, if it is. */
  readonly doubts: readonly string[];
  /** The result in words, as the command prints it. */
  readonly report: string;
}

/** The likeliest reason why a kind of fault never struck. */
function whyUnstruck(kind: FaultKind, { names: { existing }, refusals, runs }: Findings): string {
  const { strikes } = kindNamed(kind);
  if (strikes === 'a message' && !existing['message type']?.length)
    return 'no message crossed the network. The actors inside one node talk directly, so make each a node of its own';
  if (strikes === 'a promise' && !existing['promise actor']?.length)
    return 'no node invoked or spawned a promise actor';
  if (refusals[kind]) return `when one was tried, ${refusals[kind]}`;
  if (runs < FEW_RUNS) return 'there were too few runs';
  const hint =
    strikes === 'a promise' ? '. It strikes an actor that waits for a socket or a lock only if `actors` names it' : '';
  return `nothing that it may strike happened between faults.from and faults.until${hint}`;
}

/** What the scenario declares or asks for, and no run exercised. */
function unexercised(findings: Findings): string[] {
  const kinds = findings.exhaustive?.faults === 0 ? [] : unstruckKinds(findings);
  return [
    ...unmetNames(findings.names).map(({ problem }) => problem),
    ...kinds.map((kind) => `faults.${kind} is declared, but never struck: ${whyUnstruck(kind, findings)}.`),
    ...missing(findings.exercised).map((name) => `No run reached or triggered "${name}", so it proves nothing.`),
  ];
}

function doubtsOf(findings: Findings): string[] {
  const { cuts, interrupted, shard, missingShards = [], exhaustive } = findings;
  return [
    ...(interrupted ? ['The check was interrupted.'] : []),
    ...(missingShards.length > 0 ? [`Missing shards: ${some(missingShards.map(String), 20)}.`] : []),
    ...(exhaustive?.complete === false ? ['The exhaustive search was stopped before its end.'] : []),
    ...cuts.slice(0, 1),
    ...findings.unearned,
    // What one shard has not seen another may have, so that is left to the merge.
    ...(shard ? [] : unexercised(findings)),
  ];
}

/** Runs that were cut short say too little, and what one shard has not seen another may have. */
function withBlockers(findings: Findings): Findings {
  const { evidence: _evidence, ...rest } = findings;
  if (findings.shard) return findings;
  const blockers = findings.violation || findings.interrupted || findings.cuts.length > 0 ? [] : blockersOf(findings);
  return blockers.length > 0 ? { ...rest, blockers } : rest;
}

export function conclude(facts: Findings): CheckResult {
  const findings = withBlockers(facts);
  const { seed, runs, steps, elapsedMs, violation, notes, shard, missingShards, exhaustive } = findings;
  const scenario = shard ? `${findings.scenario}, shard ${shard.join('/')}` : findings.scenario;
  const doubts = violation ? [] : doubtsOf(findings);
  const verdict = violation ? 'violated' : doubts.length > 0 ? 'inconclusive' : 'holds';
  const effort = `${count(runs, 'run')} and ${count(steps, 'step')} (seed ${seed}, ${(elapsedMs / 1000).toFixed(1)} s)`;
  const lines = violation
    ? [
        `✗ ${scenario}: violated, after ${effort}.`,
        '',
        ...violation.story.split('\n'),
        ...(violation.file ? ['', `Saved as ${violation.file}`, `Replay it: ${violation.replayCommand}`] : []),
      ]
    : [
        `${verdict === 'holds' ? '✓' : '?'} ${scenario}: ${verdict}, over ${effort}.`,
        ...[
          ...doubts.flatMap((doubt) => doubt.split('\n')),
          ...(exhaustive?.complete && !missingShards?.length ? exhaustive.scope : []),
          ...summaryLines(findings, findings.blockers),
        ].map((line) => `  ${line}`),
      ];
  const report = [
    ...lines,
    ...[
      ...(violation ? findings.unearned.map((why) => `${why} This violation may come from that.`) : []),
      ...notes,
    ].flatMap((note) => `Note: ${note}`.split('\n')),
  ]
    .map(printable)
    .join('\n');
  // Only a merge needs these. A thread stops adding to them when it has no use for them, so they depend on the threads.
  const spent = !shard && { names: { ...findings.names, existing: {} }, refusals: {} };
  return { verdict, ...findings, ...spent, doubts, report };
}
