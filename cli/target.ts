import { extname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError, unknownName } from '../harness/base/index.ts';
import { type AnyScenario, loadScenario, SCENARIO_FILE } from '../harness/run/index.ts';
import type { CheckOptions } from '../harness/search/index.ts';
import { catalogue } from '../properties/index.ts';

interface Target {
  readonly scenario: AnyScenario;
  readonly source: NonNullable<CheckOptions['source']>;
}

/** The scenario that a command's argument means: a name in the catalogue, or a file with a default export. */
export async function resolveTarget(argument: string): Promise<Target> {
  const scenario = catalogue.find(({ name }) => name === argument);
  if (scenario) {
    const module = fileURLToPath(new URL(`../properties/index${extname(import.meta.url)}`, import.meta.url));
    return { scenario, source: { module, name: argument, catalogue: true } };
  }
  if (SCENARIO_FILE.test(argument)) {
    return { scenario: await loadScenario({ module: argument }), source: { module: resolve(argument) } };
  }
  if (argument.endsWith('.json'))
    throw new InputError(`${argument} is not a scenario. To run a schedule file, use replay.`);
  const names = catalogue.map(({ name }) => name);
  throw new InputError(
    `${unknownName('scenario', argument, names)} A scenario of your own is a .ts, .js or .mjs file.`,
  );
}
