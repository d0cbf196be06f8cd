import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError, isInputError, messageOf } from '../../base/errors.ts';
import { requireXState5, rootAbove } from '../../base/packages.ts';
import { whileLoading } from '../../platform/loading.ts';
import { type AnyScenario, isScenario } from './define.ts';
import { plainImportsOf } from './plain-javascript.ts';
import { tsconfigOf } from './tsconfig.ts';
import { addLoadedFiles, enableTypeScript } from './typescript.ts';

/**
 * Where a scenario comes from, so that another thread or process can load it too.
 *
 * @example const source: ScenarioSource = { module: 'test/scenarios.ts', name: 'mail' };
 */
export interface ScenarioSource {
  /** The path of a module. */
  readonly module: string;
  /** Picks the scenario of this name among the module's exports, or in an exported list. Default: the default export. */
  readonly name?: string;
}

export const SCENARIO_FILE = /\.[cm]?[jt]sx?$/;

export const TEST_FILE = /\.(test|spec)\.[cm]?[jt]sx?$/;

/** A module that has not loaded by now is taken to wait for ever. */
const LOAD_LIMIT_MS = 60_000;

/** Rejects if the promise is still pending when nothing is left that could settle it, or at the limit. */
function unlessStuck<T>(loading: Promise<T>): Promise<T> {
  return new Promise((done, fail) => {
    const never = (): void =>
      fail(new Error('a top-level await in it, or in a module that it imports, never settles.'));
    const late = (): void => fail(new Error(`a top-level await has not settled in ${LOAD_LIMIT_MS / 1000} s.`));
    const timer = setTimeout(late, LOAD_LIMIT_MS).unref();
    process.once('beforeExit', never);
    void loading.then(done, fail).finally(() => {
      clearTimeout(timer);
      process.off('beforeExit', never);
    });
  });
}

async function importModule(file: string): Promise<Record<string, unknown>> {
  if (!existsSync(file) || !statSync(file).isFile()) throw new InputError(`There is no file ${file}.`);
  const real = realpathSync(file);
  requireXState5(dirname(real));
  try {
    const tsconfig = tsconfigOf(real);
    const { paths, baseUrl } = tsconfig?.config.compilerOptions ?? {};
    const plain = (paths ?? baseUrl) ? undefined : plainImportsOf(real);
    if (plain) addLoadedFiles(plain);
    else await enableTypeScript(tsconfig?.path);
    const loaded = (await whileLoading(() => unlessStuck(import(pathToFileURL(file).href)))) as {
      default?: { __esModule?: boolean };
    };
    // In a package that is not of type "module", TypeScript becomes CommonJS and its exports sit one level down.
    return (loaded.default?.__esModule ? loaded.default : loaded) as Record<string, unknown>;
  } catch (error) {
    if (isInputError(error)) throw error;
    const hint = real.includes('?')
      ? '\nThe TypeScript loader, tsx, cannot read a path with "?" in it. Rename it.'
      : '';
    throw new InputError(`Cannot load ${file}: ${messageOf(error)}${hint}`, { cause: error });
  }
}

export async function loadScenario({ module, name }: ScenarioSource): Promise<AnyScenario> {
  const exports = await importModule(resolve(module));
  if (name === undefined) {
    if (isScenario(exports.default)) return exports.default;
    const cause =
      exports.default === undefined ? 'has no default export' : 'has a default export that is not a scenario';
    throw new InputError(`${module} ${cause}. End it with \`export default defineScenario({ … })\`.`);
  }
  const scenarios = [exports.default, ...Object.values(exports)].flat().filter(isScenario);
  const found = scenarios.find((scenario) => scenario.name === name);
  if (found) return found;
  const names = [...new Set(scenarios.map((scenario) => `"${scenario.name}"`))];
  throw new InputError(
    `${module} does not export the scenario "${name}"${names.length > 0 ? `, only ${names.join(', ')}` : ''}.`,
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
