import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { InputError, writeTexts } from '../harness/base/index.ts';
import { shellWord } from '../harness/search/index.ts';
import { print } from './output.ts';

/** The files that it writes, and where in the package each comes from. */
const FILES = { 'checkout.scenario.ts': 'examples/checkout.ts', 'checkout.test.ts': 'templates/checkout.test.ts' };

async function initCommand(folder: string): Promise<void> {
  const root = dirname(createRequire(import.meta.url).resolve('statequake/package.json'));
  const [scenario, test] = Object.keys(FILES).map((name) => join(folder, name));
  const taken = [scenario, test].find((file) => existsSync(file));
  if (taken)
    throw new InputError(
      `${taken} exists already, so nothing was written. Give another folder: statequake init <dir>.`,
    );
  const texts = Object.entries(FILES).map(
    ([name, source]) => [name, readFileSync(join(root, source), 'utf8')] as const,
  );
  await writeTexts(folder, Object.fromEntries(texts));
  print(`Wrote ${scenario}, which has a bug, and ${test}.`);
  print(`Find the bug: npx statequake check ${shellWord(scenario)}`);
  print(`Or as a test: npx vitest run ${shellWord(test)}`);
}

export function addInit(program: Command): void {
  program
    .command('init')
    .description('write a checkout page and its server, with a real bug, and its vitest test')
    .argument('[dir]', 'where to write them', '.')
    .action(initCommand);
}
