// Where each scenario was defined, so that its file can be loaded again.

import { type Bench, loadingBench } from '../../modules/bench/bench.ts';

export interface Origin {
  /** Those of the calls that led to its definition, the innermost first. The last was being loaded, if any was. */
  readonly files: readonly string[];
  /** How many scenarios that last file had defined before. */
  readonly place: number;
  /** Undefined unless Statequake has loaded it. */
  readonly bench: Bench | undefined;
  /** Why "holds" is not earned, if the scenario had to be loaded again and could not be. */
  readonly doubt?: string;
}

/** By the scenario's `build`, which a copy of the scenario keeps. */
export const origins = new WeakMap<object, Origin>();

/** By file: how many scenarios it has defined without Statequake's loader. */
const counts = new Map<string | undefined, number>();

/** The scenarios that a file of a bench has defined. */
export function scenariosOf(bench: Bench, file: string | undefined): { build: object }[] {
  return bench.scenarios.filter(({ build }) => origins.get(build)!.files.at(-1) === file);
}

export function noteOrigin(scenario: { build: object }, files: readonly string[]): void {
  const [bench, file] = [loadingBench(), files.at(-1)];
  const place = bench ? scenariosOf(bench, file).length : (counts.get(file) ?? 0);
  if (bench) bench.scenarios.push(scenario);
  else counts.set(file, place + 1);
  origins.set(scenario.build, { files, place, bench });
}
