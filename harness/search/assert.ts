import { AssertionError } from 'node:assert';
import { isDeepStrictEqual } from 'node:util';
import { DEFAULT_OUT } from '../base/files.ts';
import { replay } from '../run/replay.ts';
import type { AnyScenario } from '../run/scenario/define.ts';
import { requireScenario } from '../run/scenario/plan.ts';
import { listSchedules, readSchedule } from '../run/schedule-file.ts';
import { check } from './check.ts';
import { sourceOf, replayCommand } from './report/counterexample.ts';
import type { CheckOptions } from './report/options.ts';
import { type CheckResult, conclude } from './report/result.ts';

/** Fewer than `check` runs, to fit a test process's default time-out even on stock actors. */
const DEFAULT_RUNS = 1000;

function failure(message: string): AssertionError {
  const error = new AssertionError({ message, stackStartFn: assertScenario });
  return Object.assign(error, { showDiff: false });
}

/**
 * For tests: replays the scenario's saved schedules, then checks it, and throws unless everything holds. The error
 * tells the story. A violation is saved under `out` (default `.statequake`), where it becomes a regression test.
 *
 * @example test('an order is charged once', () => assertScenario(scenario));
 */
export async function assertScenario(scenario: AnyScenario, options: CheckOptions = {}): Promise<CheckResult> {
  requireScenario(scenario);
  const { out = DEFAULT_OUT, params = {}, engine, full, width } = options;
  const notes: string[] = [];
  for (const file of await listSchedules(out, scenario.name)) {
    const saved = readSchedule(file);
    const sameParams = Object.entries(params).every(([name, value]) =>
      isDeepStrictEqual(saved.schedule.params[name], value),
    );
    if (saved.scenario !== scenario.name || !sameParams) continue;
    const { verdict, report, skipped } = await replay(file, { scenario, engine, full, width });
    for (const { text, reason } of skipped)
      notes.push(`${file} no longer tests all that it did. Not applied: ${text} (${reason}).`);
    if (verdict !== 'holds') {
      const command = replayCommand(file, sourceOf(scenario, options));
      throw failure(
        `✗ ${scenario.name}: the saved schedule ${file} still fails.\n\n${report}\n\nReplay it: ${command}`,
      );
    }
  }
  const result = await check(scenario, {
    runs: (options.timeMs ?? options.exhaustive) === undefined ? DEFAULT_RUNS : undefined,
    ...options,
    out,
  });
  if (result.verdict !== 'holds') throw failure(result.report);
  return conclude({ ...result, notes: [...notes, ...result.notes] });
}
