import type { Command } from 'commander';
import { type Engine, replay } from '../harness/index.ts';
import { catalogue } from '../properties/index.ts';
import { engineOption } from './arguments.ts';
import { EXIT, print, printJson, reserveStdout } from './output.ts';
import { fullOption, type StoryFlags, terminalWidth } from './story.ts';
import { resolveTarget } from './target.ts';

interface Flags extends StoryFlags {
  readonly scenario?: string;
  readonly engine?: Engine;
}

async function replayCommand(file: string, { scenario: argument, engine, full, json }: Flags): Promise<void> {
  reserveStdout(json);
  const scenario = argument === undefined ? undefined : (await resolveTarget(argument)).scenario;
  const started = performance.now();
  const { verdict, steps, violation, departure, skipped, trace, report } = await replay(file, {
    scenario,
    catalogue,
    engine,
    full,
    width: terminalWidth(json),
  });
  const elapsedMs = Math.round(performance.now() - started);
  if (json)
    printJson({
      verdict,
      runs: 1,
      steps,
      elapsedMs,
      violation: violation && { ...violation, file },
      departure,
      skipped,
      trace,
    });
  else print(report);
  process.exitCode = EXIT[verdict];
}

export function addReplay(program: Command): void {
  program
    .command('replay')
    .description('run a saved schedule once and tell its story')
    .argument('<file>', 'a schedule file')
    .option('--scenario <scenario>', 'the scenario to run, if it is not in the catalogue or this project')
    .addOption(engineOption())
    .addOption(fullOption())
    .option('--json', 'print the result and the trace as one JSON object')
    .action(replayCommand);
}
