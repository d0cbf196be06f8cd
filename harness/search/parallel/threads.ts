import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { InputError } from '../../base/errors.ts';
import { isOwnCode, ownModule } from '../../base/packages.ts';
import type { AnyScenario } from '../../run/scenario/define.ts';
import type { ScenarioSource } from '../../run/scenario/load.ts';
import { homeOf } from '../../run/scenario/reload.ts';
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
export function sourceForWorkers(scenario: AnyScenario, { source }: CheckOptions): ScenarioSource {
  if (source) return { module: source.module, name: source.name };
  const { name, definedIn = '' } = scenario;
  const { file, isLoadable } = homeOf(scenario);
  if (isOwnCode(definedIn)) return { module: fileURLToPath(ownModule('properties/index')), name };
  if (isLoadable) return { module: file!, name };
  throw new InputError(
    `Workers have to load "${name}" themselves. Export it from a module that is not a test file, or give \`source\`.`,
  );
}
