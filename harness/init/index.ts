// What the command uses of this folder.

import { realpathSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { manifestIn, packageFolder, requireXState5, rootAbove } from '../base/packages.ts';
import { shownPath } from '../base/text.ts';
import { projectOf } from '../modules/loader/open.ts';
import { SCENARIO_FILE } from '../run/scenario/load.ts';
import { Draft } from './draft.ts';
import { Rounds } from './rounds.ts';
import { isTypeScript, MARK, scenarioText, testText } from './text.ts';

export { MARK };

/** Where the scenario and the test of a module go: beside it, unless it is in a package. */
export function filesFor(module: string): { name: string; folder: string; scenario: string; test: string } {
  const real = realpathSync(module);
  const stem = basename(module, extname(module));
  const inPackage = /.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?([^\\/]+)/.exec(real)?.[1];
  const name = stem === 'index' ? (inPackage ?? basename(dirname(real))) : stem;
  const folder = inPackage ? '.' : dirname(module);
  const { type } = manifestIn(rootAbove(realpathSync(folder))) as { type?: string };
  const extension = isTypeScript(module) ? 'ts' : type === 'module' ? 'js' : 'mjs';
  return { name, folder, scenario: `${name}.scenario.${extension}`, test: `${name}.scenario.test.${extension}` };
}

/** What `init` has to write. */
interface Written {
  readonly scenario: string;
  readonly test: string;
  /** Whether it runs before its marked places have been filled in. */
  readonly canRun: boolean;
}

/** The texts of the files that `filesFor` names. Nothing is written, and the module runs only in simulated nodes. */
export async function scenarioFor(module: string, onRound: () => void): Promise<Written> {
  const { name, folder, scenario } = filesFor(module);
  const real = realpathSync(module);
  if (!SCENARIO_FILE.test(real)) throw new InputError(`${shownPath(real)} is not a TypeScript or JavaScript module.`);
  requireXState5(dirname(real));
  const file = join(realpathSync(folder), scenario);
  const draft = new Draft(name, real, file, packageFolder('fast-check', dirname(file)) !== undefined);
  const runs = await new Rounds(draft, await projectOf(file), onRound).finish();
  return {
    scenario: scenarioText(draft),
    test: testText(draft, runs),
    canRun: draft.obstacle === undefined,
  };
}
