import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import type { CheckResult, ProveResult } from '../harness/index.ts';

export const EXIT = { holds: 0, violated: 1, badInput: 2, inconclusive: 3, crashed: 70 } as const;

let hasPrintedJson = false;
let failure: string | undefined;

/** Node's own stream for a file writes once, and loses what a disk that has just filled up did not take. */
function writeWhole(stream: Writable, fd: number): void {
  stream._write = (chunk: Buffer, _encoding, done) => {
    try {
      writeFileSync(fd, chunk);
    } catch (error) {
      return done(error as Error);
    }
    done();
  };
}

/** From now on, output that cannot be written is noted for `flushOutput`. The command goes on, and saves its files. */
export function watchOutput(): void {
  for (const [stream, name] of [
    [process.stdout, 'standard output'],
    [process.stderr, 'standard error'],
  ] as const) {
    const { fd } = stream;
    if (!(stream instanceof Socket)) writeWhole(stream, fd);
    stream.on('error', ({ code, message }: NodeJS.ErrnoException) => {
      // A reader such as `head` may have had enough of a text, but a part of a JSON value is of no use.
      if (code !== 'EPIPE') failure ??= `Cannot write to ${name}: ${message}.`;
      else if (hasPrintedJson && stream === process.stdout) failure ??= `Cannot write to ${name}: its reader has left.`;
    });
  }
}

/** Waits until all output has been written, and says why if some of it could not be. */
export async function flushOutput(): Promise<string | undefined> {
  for (const stream of [process.stdout, process.stderr]) await new Promise((resolve) => stream.write('', resolve));
  // A stream emits its error after it has called back.
  await setImmediate();
  return failure;
}

/** With `--json`, standard output holds one value, so whatever a user's code logs goes to standard error. */
export function reserveStdout(json: boolean | undefined): void {
  if (json) console.log = console.info = console.debug = console.error;
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown, replacer?: (key: string, value: unknown) => unknown): void {
  hasPrintedJson = true;
  print(JSON.stringify(value, replacer, 2));
}

/** Prints the result of a check or a proof, and sets the exit code. */
export function printCheck({ report, ...facts }: CheckResult | ProveResult, json: boolean | undefined): void {
  if (json) printJson(facts);
  else print(report);
  process.exitCode = EXIT[facts.verdict];
}

interface StatusLine {
  show(text: () => string): void;
  clear(): void;
}

/** Shows progress on standard error: a live line on a terminal, and elsewhere a line every ten seconds. */
export function statusLine(): StatusLine {
  const { stderr } = process;
  const interval = stderr.isTTY ? 0.1 : 10;
  let shownAt = process.uptime();
  return {
    show(text) {
      if (process.uptime() - shownAt < interval) return;
      shownAt = process.uptime();
      stderr.write(stderr.isTTY ? `\r${text().slice(0, (stderr.columns || 80) - 1)}\x1b[K` : `${text()}\n`);
    },
    clear() {
      if (stderr.isTTY) stderr.write('\r\x1b[K');
    },
  };
}
