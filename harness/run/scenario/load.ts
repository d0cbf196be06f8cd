import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError } from '../../base/errors.ts';
import { isOwnCode, requireXState5, rootAbove } from '../../base/packages.ts';
import { Bench } from '../../modules/bench/bench.ts';
import { projectOf } from '../../modules/loader/open.ts';
import { type AnyScenario, isScenario } from './define.ts';

/**
 * Where a scenario comes from, so that another thread or process can load it too.
 *
 * @example const source: ScenarioSource = { module: 'test/scenarios.ts', name: 'mail' };
 */
export interface ScenarioSource {
  /** The path of a module. */
  readonly module: string;
  /** Picks the scenario of this name among those that the module exports or defines. Default: the default export. */
  readonly name?: string;
}

export const SCENARIO_FILE = /\.[cm]?[jt]sx?$/;

export const TEST_FILE = /\.(test|spec)\.[cm]?[jt]sx?$/;

const benches = new Map<string, Promise<Bench>>();

/** A thread evaluates a scenario's file once. With `isRepeat`, a test runner has done so before. */
export function benchOf(file: string, isRepeat: boolean): Promise<Bench> {
  if (!benches.has(file))
    benches.set(
      file,
      projectOf(file).then((project) => Bench.load(project, isRepeat)),
    );
  return benches.get(file)!;
}

async function importModule(file: string): Promise<Pick<Bench, 'exports' | 'scenarios'>> {
  if (!existsSync(file) || !statSync(file).isFile()) throw new InputError(`There is no file ${file}.`);
  const real = realpathSync(file);
  if (isOwnCode(real)) return { exports: (await import(pathToFileURL(real).href)) as Bench['exports'], scenarios: [] };
  requireXState5(dirname(real));
  return benchOf(real, false);
}

export async function loadScenario({ module, name }: ScenarioSource): Promise<AnyScenario> {
  const { exports, scenarios: defined } = await importModule(resolve(module));
  if (name === undefined) {
    if (isScenario(exports.default)) return exports.default;
    const cause =
      exports.default === undefined ? 'has no default export' : 'has a default export that is not a scenario';
    throw new InputError(`${module} ${cause}. End it with \`export default defineScenario({ … })\`.`);
  }
  const scenarios = [exports.default, ...Object.values(exports), defined].flat().filter(isScenario);
  const found = scenarios.find((scenario) => scenario.name === name);
  if (found) return found;
  const names = [...new Set(scenarios.map((scenario) => `"${scenario.name}"`))];
  throw new InputError(
    `${module} does not define the scenario "${name}"${names.length > 0 ? `, only ${names.join(', ')}` : ''}.`,
  );
}

const projectRoot = (): string => rootAbove(process.cwd());

/** A module's path as a schedule file names it. */
export function projectPath(module: string): string {
  return relative(projectRoot(), resolve(module)).replaceAll(sep, '/');
}

/** The module that a schedule file names, if it is one of the project's own. Loading runs it, so no other will do. */
export function ownModule(path: string): string | undefined {
  const root = projectRoot();
  const file = resolve(root, path);
  if (!SCENARIO_FILE.test(file) || !existsSync(file)) return undefined;
  const inside = relative(realpathSync(root), realpathSync(file));
  const foreign = isAbsolute(inside) || inside.split(sep).some((part) => part === '..' || part === 'node_modules');
  return foreign ? undefined : file;
}
