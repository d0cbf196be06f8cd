import { availableParallelism } from 'node:os';
import { InputError } from '../../base/errors.ts';
import type { AnyScenario } from '../../run/scenario/define.ts';
import { loadScenario, type ScenarioSource, TEST_FILE } from '../../run/scenario/load.ts';
import type { CheckOptions } from '../report/options.ts';

/** Threads take about a second to start and warm up, so by default they join only a check with this much left to do. */
const LONG_MS = 4000;
const ESTIMATE_AFTER_MS = 1000;

/** How many threads, the main one included, a check should have by now. */
export function threadsWanted(
  { workers, source, timeMs = Infinity }: CheckOptions,
  elapsedMs: number,
  shareDone: number,
): number {
  if (workers !== undefined) return workers;
  const remainingMs = Math.min(timeMs, elapsedMs / shareDone) - elapsedMs;
  return source && elapsedMs > ESTIMATE_AFTER_MS && remainingMs > LONG_MS ? availableParallelism() : 1;
}

/** Where workers can load the scenario from. Throws an `InputError` if they cannot. */
export async function sourceForWorkers(scenario: AnyScenario, { source }: CheckOptions): Promise<ScenarioSource> {
  if (source) return { module: source.module, name: source.name };
  const { definedIn: module, name } = scenario;
  const loaded =
    module !== undefined && !TEST_FILE.test(module) && (await loadScenario({ module, name }).catch(() => false));
  if (loaded) return { module, name };
  throw new InputError(
    `Workers have to load "${name}" themselves. Export it from a module that is not a test file, or give \`source\`.`,
  );
}
