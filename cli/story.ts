// How the commands that tell a story lay it out.

import { Option } from 'commander';
import { wrapLine } from '../harness/base/index.ts';
import type { CheckResult, ProveResult } from '../harness/index.ts';
import { DEFAULT_WIDTH, MIN_WIDTH } from '../harness/run/index.ts';
import { printCheck } from './output.ts';

export interface StoryFlags {
  readonly full?: boolean;
  readonly json?: boolean;
}

export function fullOption(): Option {
  return new Option('--full', 'tell every step of the story, with nothing cut');
}

/** What goes to a file, a pipe or JSON is the same from any terminal. */
export function terminalWidth(json: boolean | undefined): number {
  const { isTTY, columns } = process.stdout;
  return isTTY && columns > 0 && !json ? Math.max(MIN_WIDTH, columns) : DEFAULT_WIDTH;
}

/** Prints a result, and wraps the headline and the notes around a story. Lines to be copied stay whole. */
export function printFitted(result: CheckResult | ProveResult, width: number, json: boolean | undefined): void {
  const { report, violation } = result;
  const fitted = violation ? report.replace(/^(✗|Note:) .*/gm, (line) => wrapLine(line, width).join('\n')) : report;
  printCheck({ ...result, report: fitted }, json);
}
