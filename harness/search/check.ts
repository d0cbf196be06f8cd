import { hashSeed } from '../hash.ts';
import { breathe } from '../run/execute.ts';
import type { AnyScenario } from '../scenario/define.ts';
import { checkParams, paramsArbitrary } from '../scenario/params.ts';
import { requireScenario } from '../scenario/plan.ts';
import { requireShape } from '../schema.ts';
import { withVirtualGlobals } from '../world/globals.ts';
import type { Engine } from '../world/simulation.ts';
import { drawParams, runBatch } from './batch.ts';
import { confirm, nondeterminism, printRun } from './confirm.ts';
import { type Counterexample, present } from './counterexample.ts';
import { type CheckOptions, checkOptions, DEFAULT_RUNS, DEFAULT_SEED } from './options.ts';
import { type CheckResult, conclude } from './result.ts';
import { type Budget, type Executor, search } from './search.ts';
import { shrink } from './shrink.ts';
import { emptyTally } from './tally.ts';
import { Trials } from './trials.ts';

/** Real time, even under fake timers, which leave `uptime` alone. */
const realMs = (): number => process.uptime() * 1000;

async function checkOn(
  engine: Engine,
  scenario: AnyScenario,
  options: CheckOptions,
  notes: string[],
): Promise<CheckResult> {
  const { seed = DEFAULT_SEED, timeMs = Infinity, signal, onProgress } = options;
  const started = realMs();
  const params = paramsArbitrary(scenario, options.params);
  const tally = { ...emptyTally(), notes };
  const report = (shrinking?: number): void =>
    onProgress?.({ runs: tally.runs, steps: tally.steps, elapsedMs: realMs() - started, shrinking });
  const budget: Budget = {
    runs: options.runs ?? (timeMs === Infinity ? DEFAULT_RUNS : Infinity),
    isOver: () => signal?.aborted === true || (tally.runs > 0 && realMs() - started > timeMs),
    report,
  };
  const trials = new Trials(scenario, engine);
  const execute: Executor = async function* (batches, knowledge) {
    for (const batch of batches) {
      yield await runBatch(trials, params, batch, knowledge, () => budget.isOver());
      await breathe();
    }
  };

  const stop = await search(hashSeed(seed), budget, execute, tally);
  if (stop?.kind === 'disagreement') return checkOn('xstate', scenario, options, [stop.note]);
  let violation: Counterexample | undefined;
  if (stop) {
    const schedule = await shrink(scenario, stop.candidate.schedule, stop.property, {
      engine,
      params,
      paramsValue: drawParams(params, stop.candidate.paramSeed),
      signal,
      report: (best) => report(best.faults.length),
    });
    const disagreement = await confirm(scenario, schedule, engine, await printRun(scenario, schedule, engine));
    if (disagreement) return checkOn('xstate', scenario, options, [disagreement]);
    violation = await present(scenario, schedule, options, tally.notes);
    if (violation?.property !== stop.property) throw nondeterminism(scenario);
  }
  const elapsedMs = Math.round(realMs() - started);
  return conclude({
    scenario: scenario.name,
    seed,
    elapsedMs,
    interrupted: signal?.aborted === true,
    ...tally,
    violation,
  });
}

/** Searches for a schedule that violates a property, and shrinks the first that does. */
export async function check(scenario: AnyScenario, options: CheckOptions = {}): Promise<CheckResult> {
  requireScenario(scenario);
  requireShape(checkOptions, options, 'The options of check');
  checkParams(scenario, options.params ?? {});
  return withVirtualGlobals(() => checkOn(options.engine ?? 'tables', scenario, options, []));
}
