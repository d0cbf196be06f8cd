import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { addCheck } from './check.ts';
import { addClaims } from './claims.ts';
import { addInit } from './init.ts';
import { addInspect } from './inspect.ts';
import { addLdmd } from './ldmd.ts';
import { addList } from './list.ts';
import { addMerge } from './merge.ts';
import { EXIT } from './output.ts';
import { addPlanPulls } from './plan-pulls.ts';
import { addProve } from './prove.ts';
import { addReplay } from './replay.ts';
import { addShrink } from './shrink.ts';
import { addSizeRepair } from './size-repair.ts';

const { version } = createRequire(import.meta.url)('statequake/package.json') as { version: string };

const program = new Command('statequake')
  .description('Finds the crashes and delays that break XState actors.')
  .version(version)
  .exitOverride();
for (const add of [
  addInit,
  addCheck,
  addProve,
  addReplay,
  addShrink,
  addInspect,
  addMerge,
  addClaims,
  addList,
  addLdmd,
  addSizeRepair,
  addPlanPulls,
])
  add(program);

/** Runs the command that the process's arguments name, and returns its exit code. */
export async function runProgram(): Promise<number> {
  try {
    await program.parseAsync();
    return Number(process.exitCode ?? 0);
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    return error.exitCode === 0 ? 0 : EXIT.badInput;
  }
}
