import type { Command } from 'commander';
import { DEFAULT_OUT } from '../harness/base/index.ts';
import { check, replay } from '../harness/index.ts';
import { catalogue } from '../properties/index.ts';
import { EXIT, print, printJson, reserveStdout } from './output.ts';
import { interruptSignal } from './signals.ts';
import { fullOption, printFitted, type StoryFlags, terminalWidth } from './story.ts';
import { resolveTarget } from './target.ts';

interface Flags extends StoryFlags {
  readonly scenario?: string;
  readonly out: string;
}

async function shrinkCommand(file: string, { scenario: argument, out, full, json }: Flags): Promise<void> {
  reserveStdout(json);
  const given = argument === undefined ? undefined : await resolveTarget(argument);
  const width = terminalWidth(json);
  const { scenario, verdict, steps, report } = await replay(file, {
    scenario: given?.scenario,
    catalogue,
    full,
    width,
  });
  if (verdict !== 'violated') {
    if (json) printJson({ verdict, runs: 1, steps });
    else print(`${report}\n\nThere is no violation to shrink.`);
    process.exitCode = EXIT[verdict];
    return;
  }
  const { source } = given ?? (catalogue.includes(scenario) ? await resolveTarget(scenario.name) : {});
  const signal = interruptSignal();
  const result = await check(scenario, { from: file, runs: 1, workers: 1, out, source, full, width, signal });
  printFitted(result, width, json);
}

export function addShrink(program: Command): void {
  program
    .command('shrink')
    .description('make a saved schedule as small as it can be, and save that as a new file')
    .argument('<file>', 'a schedule file')
    .option('--scenario <scenario>', 'the scenario to run, if it is not in the catalogue or this project')
    .option('--out <dir>', 'where to save the smaller schedule', DEFAULT_OUT)
    .addOption(fullOption())
    .option('--json', 'print the result as one JSON object')
    .action(shrinkCommand);
}
