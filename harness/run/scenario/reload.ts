// A scenario that a test runner has loaded shares its modules with the test. Where that could matter, it is loaded again.

import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { isInputError, messageOf } from '../../base/errors.ts';
import { isOwnCode } from '../../base/packages.ts';
import { shownPath } from '../../base/text.ts';
import { reloadedObservers } from '../../checks/view.ts';
import type { Params } from '../../model/schedule.ts';
import type { Bench } from '../../modules/bench/bench.ts';
import type { Isolation } from '../../modules/isolation.ts';
import { projectOf } from '../../modules/loader/open.ts';
import { LOAD_IT } from '../../modules/needs.ts';
import { running } from '../../platform/scope.ts';
import type { AnyScenario } from './define.ts';
import { benchOf, TEST_FILE } from './load.ts';
import { type Origin, origins, scenariosOf } from './origin.ts';
import { completeParams } from './params.ts';
import { Plans } from './plan.ts';

/** A file that imports one of these makes runs or declares tests, which must not happen twice. */
const ACTIVE =
  /^(statequake (check|prove|run|replay|script|assertScenario)|(vitest|node:test|@jest\/globals) (?!vi$|expect$).*)$/;

function isMain(file: string): boolean {
  try {
    return createRequire(file).resolve(process.argv[1]) === file;
  } catch {
    return false;
  }
}

/** Undefined if the file is not one to load again, and in words why not if that has failed. */
async function loadedAgain(file: string): Promise<Bench | string | undefined> {
  if (isOwnCode(file) || TEST_FILE.test(file) || isMain(file) || !existsSync(file)) return undefined;
  try {
    const { requests } = (await projectOf(file)).compiled(file, '');
    const isActive = requests.some(({ specifier, names }) =>
      names?.some((name) => ACTIVE.test(`${specifier} ${name}`)),
    );
    return isActive ? undefined : await benchOf(file, true);
  } catch (error) {
    return messageOf(error);
  }
}

/** The builds of the test's scenarios that another process would get by loading their files. */
const loadable = new WeakSet<object>();

/** The file that defines a scenario, and whether a command or a worker gets that very scenario by loading it. */
export function homeOf({ build, definedIn }: AnyScenario): { file: string | undefined; isLoadable: boolean } {
  const { files = [definedIn], bench } = origins.get(build) ?? {};
  return { file: files.at(-1), isLoadable: bench !== undefined || loadable.has(build) };
}

/** The same scenario in another evaluation of its file. */
export function counterpartIn(bench: Bench, scenario: AnyScenario): AnyScenario | undefined {
  const { files, place } = origins.get(scenario.build)!;
  const found = scenariosOf(bench, files.at(-1))[place] as AnyScenario | undefined;
  return found && { ...scenario, build: found.build };
}

/** The first of some files that the running test has replaced with `vi.mock`. */
function mockedAmong(files: Iterable<string>): string | undefined {
  const mocker = Reflect.get(globalThis, '__vitest_mocker__') as
    { getDependencyMock?(id: string): unknown } | undefined;
  return [...files].find((file) => mocker?.getDependencyMock?.(file.replaceAll('\\', '/')));
}

/** The scenario as it is, with a reason not to believe that it holds. */
function doubted(scenario: AnyScenario, origin: Origin, doubt: string): AnyScenario {
  const build: AnyScenario['build'] = (params) => scenario.build(params);
  origins.set(build, { ...origin, doubt });
  return { ...scenario, build };
}

/** What is known of a scenario as the test has it. Undefined if it cannot be run so. */
function isolationAsGiven(plans: Plans, params: Params): Isolation | undefined {
  try {
    return plans.isolationOf(plans.for(params));
  } catch (error) {
    if (isInputError(error)) return undefined;
    throw error;
  }
}

/**
 * The scenario to run: the one that was given, or else the same as Statequake has loaded it. With `wantsReference`, it is
 * the latter whenever the test would not notice, so that runs with fresh modules can confirm the result.
 */
export async function runnable(
  scenario: AnyScenario,
  fixed: Params = {},
  wantsReference = false,
): Promise<AnyScenario> {
  if (running.scope?.loading?.isRepeat) throw new Error('it makes runs as it loads');
  const origin = origins.get(scenario.build);
  const file = origin?.files.at(-1);
  if (!origin || origin.bench || origin.doubt || file === undefined) return scenario;
  const bench = await loadedAgain(file);
  if (bench === undefined) return scenario;
  const params = completeParams(scenario, fixed, 0);
  const given = new Plans(scenario);
  const asGiven = isolationAsGiven(given, params);
  if (typeof bench === 'string') {
    const cause = `Statequake could not load the scenario again, to give each node its own. ${bench}`;
    return asGiven?.doubt
      ? doubted(
          scenario,
          origin,
          asGiven.doubt.replace(LOAD_IT, () => cause),
        )
      : scenario;
  }
  const again = counterpartIn(bench, scenario);
  if (!again) return scenario;
  const loaded = new Plans(again);
  const isolation = loaded.isolationOf(loaded.for(params))!;
  const mocked = mockedAmong(bench.instances.keys());
  const isSame = mocked === undefined && (asGiven?.mockFunctions ?? 0) <= isolation.mockFunctions;
  loadable[isSame ? 'add' : 'delete'](scenario.build);
  const isEnough = asGiven && !asGiven.doubt && !isolation.needsBench;
  if (isEnough && (!wantsReference || !isSame || asGiven.hasSpies || asGiven.differsFrom(isolation))) return scenario;
  if (isSame) {
    const theirs = (asGiven && given.for(params).system.observers) ?? [];
    theirs.forEach((observer, index) => reloadedObservers.set(observer, loaded.for(params).system.observers![index]));
    return again;
  }
  if (!isolation.hasOwnModules) return scenario;
  const what = mocked === undefined ? 'put a spy into the code of a node' : `mocked ${shownPath(mocked)}`;
  return doubted(
    scenario,
    origin,
    `The test has ${what}, so the nodes ran the test's instances of their modules, and shared whatever those keep. ` +
      "For each node to have its own, name the stand-in under the scenario's `mocks` instead.",
  );
}
