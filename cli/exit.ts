// Exit codes 0 and 1 are verdicts. Node gives the same codes to an uncaught error or a stray `process.exit`, so every
// way out of the process goes through here.

import { inspect } from 'node:util';
import { isInputError, OWN_CODE, printable } from '../harness/base/index.ts';
import { EXIT, flushOutput, watchOutput } from './output.ts';

const realExit = process.exit.bind(process);
let decided: number | undefined;

function complain(text: string): void {
  process.stderr.write(`${text.split('\n').map(printable).join('\n')}\n`);
}

export function exitNow(code: number): never {
  decided = code;
  // Added last, so that no other listener changes the code.
  process.on('exit', () => (process.exitCode = code));
  return realExit(code);
}

/** Exits once the output is written. A scenario's module may have left timers or sockets open. */
export async function exitWith(code: number): Promise<never> {
  decided = code;
  const failure = await flushOutput();
  if (failure === undefined) exitNow(code);
  complain(`error: ${failure}`);
  await flushOutput();
  exitNow(code === EXIT.crashed ? code : EXIT.badInput);
}

/** Tells of an error, and returns the exit code for it. */
export function reportError(error: unknown): number {
  complain(
    isInputError(error)
      ? `error: ${error.message}`
      : `Statequake itself failed. Please report this:\n${inspect(error)}`,
  );
  return isInputError(error) ? EXIT.badInput : EXIT.crashed;
}

/** The innermost place in a stack that is not in Node itself, or in Statequake if `butOwn`. */
function placeOf(error: unknown, butOwn = false): string | undefined {
  const frames = (error instanceof Error ? (error.stack ?? '') : '').split('\n').filter((line) => /^\s+at /.test(line));
  return frames
    .find((frame) => /:\d+\)?$/.test(frame) && !/[ (]node:/.test(frame) && !(butOwn && isOwn(frame)))
    ?.trim();
}

function isOwn(frame: string): boolean {
  return [OWN_CODE, new URL('..', import.meta.url).href].some((folder) => frame.includes(folder));
}

function onStray(what: string, error: unknown): void {
  if (decided !== undefined) return;
  if (isInputError(error) || isOwn(placeOf(error) ?? '')) exitNow(reportError(error));
  complain(`error: ${what} outside any node, such as in code that the scenario's file starts:\n${inspect(error)}`);
  exitNow(EXIT.badInput);
}

export function guardExit(): void {
  process.on('uncaughtException', (error) => onStray('An error was thrown', error));
  process.on('unhandledRejection', (reason) => onStray('A promise was rejected', reason));
  watchOutput();
  process.on('exit', (code) => {
    if (decided !== undefined) return;
    const caller = placeOf(new Error(), true);
    complain(
      caller
        ? `error: process.exit(${code}) was called ${caller}, before there was a result. A scenario must not exit.`
        : 'error: The command was left waiting for a promise that can never settle, so there is no result.',
    );
    // Exiting again from here skips the remaining listeners, one of which could set another code.
    realExit(EXIT.badInput);
  });
}
