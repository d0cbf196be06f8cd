import { existsSync, lstatSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { count, InputError, writeTexts } from '../harness/base/index.ts';
import { SCENARIO_FILE } from '../harness/run/index.ts';
import { shellWord } from '../harness/search/index.ts';
import { print, statusLine } from './output.ts';

/** The files of the sample, and where in the package each comes from. */
const SAMPLE = { 'checkout.scenario.ts': 'examples/checkout.ts', 'checkout.test.ts': 'templates/checkout.test.ts' };

/** A link that leads nowhere is in the way too. */
function isTaken(file: string): boolean {
  try {
    return Boolean(lstatSync(file));
  } catch {
    return false;
  }
}

function requireFree(files: readonly string[], cure: string): void {
  const taken = files.find(isTaken);
  if (taken) throw new InputError(`${taken} exists already, so nothing was written. ${cure}`);
}

async function writeSample(folder: string): Promise<void> {
  const root = dirname(createRequire(import.meta.url).resolve('statequake/package.json'));
  const [scenario, test] = Object.keys(SAMPLE).map((name) => join(folder, name));
  requireFree([scenario, test], 'Give another folder: statequake init <dir>.');
  const texts = Object.entries(SAMPLE).map(
    ([name, source]) => [name, readFileSync(join(root, source), 'utf8')] as const,
  );
  await writeTexts(folder, Object.fromEntries(texts));
  print(`Wrote ${scenario}, which has a bug, and ${test}.`);
  print(`Find the bug: npx statequake check ${shellWord(scenario)}`);
  print(`Or as a test: npx vitest run ${shellWord(test)}`);
}

async function writeScenario(module: string): Promise<void> {
  const { filesFor, MARK, scenarioFor } = await import('../harness/init/index.ts');
  const names = filesFor(module);
  const [scenario, test] = [names.scenario, names.test].map((name) => join(names.folder, name));
  const requireRoom = (): void => requireFree([scenario, test], 'Move it away to have a new one written.');
  requireRoom();
  const status = statusLine();
  let rounds = 0;
  const written = await scenarioFor(module, () => {
    rounds++;
    status.show(() => `Running the machines of ${module}: round ${rounds}`);
  }).finally(() => status.clear());
  await writeTexts(names.folder, { [names.scenario]: written.scenario, [names.test]: written.test }, async () =>
    requireRoom(),
  );
  const places = written.scenario.split('\n').filter((line) => line.includes(MARK)).length;
  print(`Wrote ${scenario} and ${test}.`);
  if (places === 0) print('Nothing is left to fill in.');
  else {
    const when = written.canRun ? 'It runs as it stands.' : 'It cannot run until you have filled that in.';
    print(`The scenario has ${count(places, 'place')} marked TODO, for what only you can know. ${when}`);
  }
  print(`Check it: npx statequake check ${shellWord(scenario)}`);
  print(`Or as a test: npx vitest run ${shellWord(test)}`);
}

async function initCommand(target: string): Promise<void> {
  const found = existsSync(target) ? statSync(target) : undefined;
  if (!found && SCENARIO_FILE.test(target)) throw new InputError(`There is no file ${target}.`);
  await (found?.isFile() ? writeScenario(target) : writeSample(target));
}

export function addInit(program: Command): void {
  program
    .command('init')
    .description('write a scenario and its test for the machines of a module, or else a sample with a real bug')
    .argument('[module or dir]', 'a module that exports machines, or a folder for the sample', '.')
    .action(initCommand);
}
