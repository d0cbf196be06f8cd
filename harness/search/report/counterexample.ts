import { isInputError } from '../../base/errors.ts';
import { isOwnCode } from '../../base/packages.ts';
import { shownPath } from '../../base/text.ts';
import type { Schedule } from '../../model/schedule.ts';
import { narrate, type ToldViolation } from '../../run/result.ts';
import { record } from '../../run/run.ts';
import type { Runner } from '../../run/runner.ts';
import type { AnyScenario } from '../../run/scenario/define.ts';
import { ownModule, projectPath } from '../../run/scenario/load.ts';
import { homeOf } from '../../run/scenario/reload.ts';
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

const IS_WINDOWS = process.platform === 'win32';

/** A word as it can be typed at a shell. On Windows that is cmd, PowerShell or Git Bash, which share only `/` and `"`. */
function quoted(word: string, isWindows = IS_WINDOWS): string {
  if (/^[\w+:./-]+$/.test(word)) return word;
  return isWindows ? `"${word}"` : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function shellWord(path: string, isWindows = IS_WINDOWS): string {
  const shown = shownPath(path).replace(/^-/, './-');
  return quoted(isWindows ? shown.replaceAll('\\', '/') : shown, isWindows);
}

/** Where a scenario comes from. A catalogue scenario has no file. */
type Home = ReturnType<typeof homeOf>;

export function sourceOf(scenario: AnyScenario, { source }: Pick<CheckOptions, 'source'>): Home {
  if (source) return { file: source.catalogue ? undefined : source.module, isLoadable: true };
  return isOwnCode(scenario.definedIn ?? '') ? { file: undefined, isLoadable: true } : homeOf(scenario);
}

/** A scenario that only this program can make is replayed by the program, in which `assertScenario` does that first. */
export function replayCommand(file: string, { file: module, isLoadable }: Home): string {
  if (!isLoadable) {
    const test = (Reflect.get(globalThis, '__vitest_worker__') as { filepath?: string } | undefined)?.filepath;
    const words = [...process.execArgv, ...process.argv.slice(1)].map((word) => quoted(word));
    return test ? `npx vitest run ${shellWord(test)}` : ['node', ...words].join(' ');
  }
  const outside = module !== undefined && !ownModule(projectPath(module));
  return `npx statequake replay ${shellWord(file)}${outside ? ` --scenario ${shellWord(module)}` : ''}`;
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
  const home = sourceOf(scenario, options);
  const saved: SavedSchedule = {
    format: FORMAT,
    scenario: scenario.name,
    module: home.file && projectPath(home.file),
    property: violation.property,
    schedule,
  };
  try {
    const file = await writeSchedule(options.out, { ...saved, steps: sim.watcher.prints });
    return { ...violation, schedule, file, replayCommand: replayCommand(file, home) };
  } catch (error) {
    if (!isInputError(error)) throw error;
    notes.push(`${error.message} To replay the violation, save this as a file:\n${JSON.stringify(saved)}`);
    return { ...violation, schedule };
  }
}
