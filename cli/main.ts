#!/usr/bin/env node
// Nothing that is imported statically here needs XState, so a wrong or missing one is reported like any other mistake.

import { InputError, markUnfinished, OWN_CODE, requireXState5 } from '../harness/base/index.ts';
import { exitWith, guardExit, reportError } from './exit.ts';
import { startingShard } from './shard.ts';
import { reserveSignals } from './signals.ts';

async function main(): Promise<number> {
  const starting = startingShard(process.argv.slice(2));
  if (starting) markUnfinished(starting.out, starting.shard);
  requireXState5(OWN_CODE);
  await import('xstate').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ERR_MODULE_NOT_FOUND') throw error;
    throw new InputError('Statequake needs XState 5, which is not installed. Run: npm install xstate@5');
  });
  if (starting) {
    const { forgetShard } = await import('../harness/search/index.ts');
    for (const target of starting.targets) forgetShard(starting.out, target, starting.shard);
  }
  const { runProgram } = await import('./program.ts');
  return runProgram();
}

guardExit();
reserveSignals();
await exitWith(await main().catch(reportError));
