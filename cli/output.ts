import type { CheckResult, ProveResult } from '../harness/index.ts';

export const EXIT = { holds: 0, violated: 1, badInput: 2, inconclusive: 3, crashed: 70 } as const;

/** With `--json`, standard output holds one value, so whatever a user's code logs goes to standard error. */
export function reserveStdout(json: boolean | undefined): void {
  if (json) console.log = console.info = console.debug = console.error;
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, undefined, 2));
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
