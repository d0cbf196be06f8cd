// A node that runs a module as `node path` would.

import { constants } from 'node:os';
import type { AnyEventObject } from 'xstate';
import { z } from 'zod';
import { InputError } from '../../base/errors.ts';
import { requireShape, strict } from '../../base/schema.ts';
import type { ModuleLogic } from '../../model/logic-types.ts';
import { PROGRAM, type ProgramLogic, type ProgramOptions } from '../../model/program.ts';
import type { NodeSpec } from '../../model/system.ts';
import { importBy, moduleOfLogic } from '../../modules/bench/from-module.ts';
import { noteOwnFile } from '../../modules/state/closures.ts';
import { callerOf, refuse } from '../../platform/caller.ts';
import { listensTo, tell } from '../../platform/process.ts';
import { startProgram } from './running.ts';

const options = strict({
  origin: z.string().optional(),
  env: z.record(z.string(), z.string()).optional(),
  argv: z.array(z.string()).optional(),
  startAt: z.unknown().optional(),
  clockOffset: z.unknown().optional(),
  globals: z.unknown().optional(),
  files: z.unknown().optional(),
  disk: z.unknown().optional(),
});

/** An event that is named after a signal is that signal. */
function receive(event: AnyEventObject): void {
  const host = callerOf('A program');
  const { type } = event;
  if (type in constants.signals) {
    if (type === 'SIGKILL' || !tell(host, type, type)) host.exit();
  } else if (listensTo(host, 'message')) tell(host, 'message', event);
  else
    refuse(
      host,
      `Program "${host.id}" was sent the event ${type}. A program takes only signals, such as { type: 'SIGTERM' }, ` +
        "unless it listens with process.on('message').",
    );
}

/**
 * A node that runs a module as `node path` would, such as a server made with Express. Its id is its host name, as in
 * `http://api:3000`. `path` counts from the file that calls this.
 *
 * It is `done` when it has nothing left to wait for, or exits with 0. An event that is named after a signal is that
 * signal, and any other goes to `process.on('message')`. `nodes[id].exports` is undefined until each export has its value.
 *
 * @example api: program('./server/main.ts', { origin: 'https://notes.test', env: { PORT: '3000' } })
 */
// oxlint-disable-next-line typescript/no-explicit-any -- nothing says what the module exports
export function program<Exports = any>(
  path: string,
  given: ProgramOptions = {},
): NodeSpec<ModuleLogic<ProgramLogic, Exports>> {
  if (typeof path !== 'string') throw new InputError("program takes a path, as in program('./server.ts').");
  requireShape(options, given, 'A program');
  const { env, argv, ...rest } = given;
  const main = importBy(program, path);
  const machine: ProgramLogic & { [PROGRAM]: true } = {
    [PROGRAM]: true,
    getInitialSnapshot: () => ({ status: 'active', output: undefined, error: undefined }),
    getPersistedSnapshot: (snapshot) => snapshot,
    start: () => startProgram(callerOf('A program'), main, { env, argv }),
    transition: (snapshot, event) => (receive(event), snapshot),
  };
  moduleOfLogic.set(machine, undefined);
  return { ...rest, machine: machine as never };
}

noteOwnFile(program, import.meta.url);
