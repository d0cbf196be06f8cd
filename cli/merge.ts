import type { Command } from 'commander';
import { DEFAULT_OUT, mergeShards } from '../harness/search/index.ts';
import { printCheck } from './output.ts';

async function mergeCommand(paths: string[], { out, json }: { out: string; json?: boolean }): Promise<void> {
  printCheck(await mergeShards(paths, out), json);
}

export function addMerge(program: Command): void {
  program
    .command('merge')
    .description('join the results and coverage of check --shard into one verdict')
    .argument('<results...>', 'shard results, or folders that hold them')
    .option('--out <dir>', 'where to save a failing schedule', DEFAULT_OUT)
    .option('--json', 'print the result as one JSON object')
    .action(mergeCommand);
}
