import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { EXIT } from './output.ts';

const { version } = createRequire(import.meta.url)('statequake/package.json') as { version: string };

const program = new Command('statequake')
  .description('Finds the crashes and delays that break XState actors.')
  .version(version)
  .exitOverride();

type Add = (program: Command) => void;

const COMMANDS = new Map<string, () => Promise<Add>>([
  ['init', async () => (await import('./init.ts')).addInit],
  ['check', async () => (await import('./check.ts')).addCheck],
  ['prove', async () => (await import('./prove.ts')).addProve],
  ['replay', async () => (await import('./replay.ts')).addReplay],
  ['shrink', async () => (await import('./shrink.ts')).addShrink],
  ['inspect', async () => (await import('./inspect.ts')).addInspect],
  ['merge', async () => (await import('./merge.ts')).addMerge],
  ['claims', async () => (await import('./claims.ts')).addClaims],
  ['list', async () => (await import('./list.ts')).addList],
  ['ldmd', async () => (await import('./ldmd.ts')).addLdmd],
  ['size-repair', async () => (await import('./size-repair.ts')).addSizeRepair],
  ['plan-pulls', async () => (await import('./plan-pulls.ts')).addPlanPulls],
]);

/** Runs the command that the process's arguments name, and returns its exit code. */
export async function runProgram(): Promise<number> {
  // Only the help needs them all.
  const named = COMMANDS.get(process.argv[2]);
  for (const load of named ? [named] : COMMANDS.values()) (await load())(program);
  try {
    await program.parseAsync();
    return Number(process.exitCode ?? 0);
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    return error.exitCode === 0 ? 0 : EXIT.badInput;
  }
}
