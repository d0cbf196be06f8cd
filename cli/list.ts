import type { Command } from 'commander';
import { catalogue } from '../properties/index.ts';
import { print, printJson } from './output.ts';

function listCommand({ json }: { json?: boolean }): void {
  const entries = catalogue.map(({ name, description, params }) => ({
    name,
    description,
    params: Object.keys(params),
  }));
  if (json) return printJson(entries);
  const width = Math.max(...entries.map(({ name }) => name.length));
  for (const { name, description } of entries) print(`${name.padEnd(width)}  ${description}`);
}

export function addList(program: Command): void {
  program
    .command('list')
    .description('list the catalogue')
    .option('--json', 'print it as a JSON array')
    .action(listCommand);
}
