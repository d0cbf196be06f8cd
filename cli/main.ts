#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { isInputError, printable } from '../harness/base/index.ts';
import { addCheck } from './check.ts';
import { addClaims } from './claims.ts';
import { addInit } from './init.ts';
import { addInspect } from './inspect.ts';
import { addLdmd } from './ldmd.ts';
import { addList } from './list.ts';
import { addMerge } from './merge.ts';
import { EXIT } from './output.ts';
import { addPlanPulls } from './plan-pulls.ts';
import { addReplay } from './replay.ts';
import { addSizeRepair } from './size-repair.ts';

const { version } = createRequire(import.meta.url)('statequake/package.json') as { version: string };

const program = new Command('statequake')
  .description('Finds the crashes and delays that break XState actors.')
  .version(version)
  .exitOverride();
for (const add of [
  addInit,
  addCheck,
  addReplay,
  addInspect,
  addMerge,
  addClaims,
  addList,
  addLdmd,
  addSizeRepair,
  addPlanPulls,
])
  add(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT.badInput;
  } else if (isInputError(error)) {
    console.error(`error: ${error.message.split('\n').map(printable).join('\n')}`);
    process.exitCode = EXIT.badInput;
  } else {
    console.error('Statequake itself failed. Please report this:\n', error);
    process.exitCode = EXIT.crashed;
  }
}
// A scenario's module may have left timers or sockets open.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
