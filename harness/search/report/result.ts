import { count, printable, some } from '../../base/text.ts';
import type { Verdict } from '../../run/result.ts';
import type { Shard, Tally } from '../trials/tally.ts';
import type { Counterexample } from './counterexample.ts';
import { missing, summaryLines } from './summary.ts';

/** The facts of a check, from which its verdict and its report follow. */
export interface Findings extends Tally {
  readonly scenario: string;
  readonly seed: number;
  readonly elapsedMs: number;
  readonly interrupted: boolean;
  readonly violation?: Counterexample;
  /** Which part of a larger check this is. */
  readonly shard?: Shard;
  /** For merged shards: those whose results were not there. */
  readonly missingShards?: readonly number[];
  /** For an exhaustive search: whether it got to the end, and in words what it covers. */
  readonly exhaustive?: { readonly complete: boolean; readonly scope: readonly string[] };
}

export interface CheckResult extends Findings {
  readonly verdict: Verdict;
  /** Why the verdict is `inconclusive`, if it is. */
  readonly doubts: readonly string[];
  /** The result in words, as the command prints it. */
  readonly report: string;
}

function doubtsOf({ exercised, cuts, interrupted, shard, missingShards = [], exhaustive }: Findings): string[] {
  return [
    ...(interrupted ? ['The check was interrupted.'] : []),
    ...(missingShards.length > 0 ? [`Missing shards: ${some(missingShards.map(String), 20)}.`] : []),
    ...(exhaustive?.complete === false ? ['The exhaustive search was stopped before its end.'] : []),
    ...cuts.slice(0, 1),
    // What one shard has not seen another may have, so that is left to the merge.
    ...(shard ? [] : missing(exercised)).map((name) => `No run reached or triggered "${name}", so it proves nothing.`),
  ];
}

export function conclude(findings: Findings): CheckResult {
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
          ...doubts,
          ...(exhaustive?.complete && !missingShards?.length ? exhaustive.scope : []),
          ...summaryLines(findings),
        ].map((line) => `  ${line}`),
      ];
  const report = [...lines, ...notes.flatMap((note) => `Note: ${note}`.split('\n'))].map(printable).join('\n');
  return { verdict, ...findings, doubts, report };
}
