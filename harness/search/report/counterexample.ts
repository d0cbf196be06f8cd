import { isInputError } from '../../base/errors.ts';
import { shownPath } from '../../base/text.ts';
import type { Schedule } from '../../model/schedule.ts';
import { narrate, type ToldViolation } from '../../run/result.ts';
import { record } from '../../run/run.ts';
import type { Runner } from '../../run/runner.ts';
import type { AnyScenario } from '../../run/scenario/define.ts';
import { ownModule, projectPath, TEST_FILE } from '../../run/scenario/load.ts';
import { FORMAT, type SavedSchedule, writeSchedule } from '../../run/schedule-file.ts';
import type { CheckOptions } from './options.ts';

/**
 * A shrunk violation.
 *
 * @example
 * const found: Counterexample | undefined = (await check(scenario)).violation;
 * if (found) await run(scenario, found.schedule);
 */
export interface Counterexample extends ToldViolation {
  readonly schedule: Schedule;
  /** Where it was saved, if `out` was given. */
  readonly file?: string;
  /** The command that replays `file`. */
  readonly replayCommand?: string;
}

/** A path as it can be typed at a shell. On Windows that is cmd, PowerShell or Git Bash, which share only `/` and `"`. */
export function shellWord(path: string, isWindows = process.platform === 'win32'): string {
  const shown = shownPath(path).replace(/^-/, './-');
  const word = isWindows ? shown.replaceAll('\\', '/') : shown;
  if (/^[\w+:./-]+$/.test(word)) return word;
  return isWindows ? `"${word}"` : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A test file can be loaded only by its test process, where `assertScenario` replays saved schedules first. */
export function replayCommand(file: string, module: string | undefined): string {
  if (module !== undefined && TEST_FILE.test(module)) return `npx vitest run ${shellWord(module)}`;
  const outside = module !== undefined && !ownModule(projectPath(module));
  return `npx statequake replay ${shellWord(file)}${outside ? ` --scenario ${shellWord(module)}` : ''}`;
}

export function moduleOf(scenario: AnyScenario, { source }: Pick<CheckOptions, 'source'>): string | undefined {
  return source?.catalogue ? undefined : (source?.module ?? scenario.definedIn);
}

/** Tells a failing schedule on stock actors and saves it, if it violates `property`. If it cannot be saved, `notes` says why and gives it whole. */
export async function present(
  runner: Runner,
  schedule: Schedule,
  property: string,
  options: Pick<CheckOptions, 'out' | 'source' | 'full' | 'width'>,
  notes: string[],
): Promise<Counterexample | undefined> {
  const { scenario } = runner;
  const sim = await record(runner, schedule, 'xstate');
  const { violation } = narrate(sim, options);
  if (violation?.property !== property) return undefined;
  if (options.out === undefined) return { ...violation, schedule };
  const module = moduleOf(scenario, options);
  const saved: SavedSchedule = {
    format: FORMAT,
    scenario: scenario.name,
    module: module && projectPath(module),
    property: violation.property,
    schedule,
  };
  try {
    const file = await writeSchedule(options.out, { ...saved, steps: sim.watcher.prints });
    return { ...violation, schedule, file, replayCommand: replayCommand(file, module) };
  } catch (error) {
    if (!isInputError(error)) throw error;
    notes.push(`${error.message} To replay the violation, save this as a file:\n${JSON.stringify(saved)}`);
    return { ...violation, schedule };
  }
}
