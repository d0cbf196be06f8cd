import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError, ownModule, unknownName } from '../harness/base/index.ts';
import { type AnyScenario, loadScenario, SCENARIO_FILE } from '../harness/run/index.ts';
import type { CheckOptions } from '../harness/search/index.ts';

interface Target {
  readonly scenario: AnyScenario;
  readonly source: NonNullable<CheckOptions['source']>;
}

/** The scenario that a command's argument means: a name in the catalogue, or a file with a default export. */
export async function resolveTarget(argument: string): Promise<Target> {
  if (SCENARIO_FILE.test(argument))
    return { scenario: await loadScenario({ module: argument }), source: { module: resolve(argument) } };
  const { catalogue } = await import('../properties/index.ts');
  const scenario = catalogue.find(({ name }) => name === argument);
  const module = fileURLToPath(ownModule('properties/index'));
  if (scenario) return { scenario, source: { module, name: argument, catalogue: true } };
  if (argument.endsWith('.json'))
    throw new InputError(`${argument} is not a scenario. To run a schedule file, use replay.`);
  const names = catalogue.map(({ name }) => name);
  throw new InputError(
    `${unknownName('scenario', argument, names)} A scenario of your own is a .ts, .js or .mjs file.`,
  );
}
