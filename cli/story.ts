// How the commands that tell a story lay it out.

import { Option } from 'commander';
import { wrapLine } from '../harness/base/index.ts';
import type { CheckResult, ProveResult } from '../harness/index.ts';
import { DEFAULT_WIDTH, MIN_WIDTH } from '../harness/run/index.ts';

export function fullOption(): Option {
  return new Option('--full', 'tell every step of the story, with nothing cut');
}

/** What goes to a file, a pipe or JSON is the same from any terminal. */
export function terminalWidth(json: boolean | undefined): number {
  const { isTTY, columns } = process.stdout;
  return isTTY && columns > 0 && !json ? Math.max(MIN_WIDTH, columns) : DEFAULT_WIDTH;
}

/** Wraps the headline and the notes around a story. The lines that are there to be copied stay whole. */
export function fitReport({ report, violation }: CheckResult | ProveResult, width: number): string {
  return violation ? report.replace(/^(✗|Note:) .*/gm, (line) => wrapLine(line, width).join('\n')) : report;
}
