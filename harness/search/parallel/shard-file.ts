// The result that a shard leaves for `merge`.

import { existsSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { isInputError } from '../../base/errors.ts';
import { readJson, writeText } from '../../base/files.ts';
import { upFrom } from '../../base/packages.ts';
import { requireShape } from '../../base/schema.ts';
import { markFinished } from '../../base/unfinished.ts';
import { SCENARIO_FILE } from '../../run/scenario/load.ts';
import { readSchedule, type SavedSchedule, savedSchema, stemOf } from '../../run/schedule-file.ts';
import type { CheckResult, Findings } from '../report/result.ts';
import type { Shard } from '../trials/tally.ts';
import { type Code, codeSchema, pathFrom, Sources } from './code.ts';

export const SHARD_FILE = /\.shard-\d+-of-\d+\.json$/;

/** What must be the same for results to belong to one check, by the name under which a difference is reported. */
type Settings = Readonly<Record<string, unknown>>;

export interface ShardFile {
  readonly settings: Settings;
  readonly code: Code;
  /** Paths to the project's root: from the working directory or the repository's top, and from this file's folder. */
  readonly root: { readonly fromAbove: readonly string[]; readonly fromOut: string };
  readonly findings: Findings & { readonly shard: Shard };
  /** The violation's schedule file, whole, since the two may not travel together. */
  readonly saved?: SavedSchedule;
}

const marks = z.record(z.string(), z.boolean());
const amount = z.int().nonnegative();

/** The fields of `Tally`. */
const tally = {
  runs: amount,
  steps: amount,
  confirmed: amount,
  faults: z.record(z.string(), amount),
  coverage: z.record(z.string(), z.object({ machine: z.string(), states: marks, transitions: marks })),
  exercised: marks,
  milestones: z.record(z.string(), amount),
  names: z.object({ met: marks, existing: z.record(z.string(), z.array(z.string())) }),
  evidence: z
    .object({
      layouts: z.record(z.string(), z.looseObject({})),
      facts: z.array(z.string()),
      errors: z.record(z.string(), z.string()),
    })
    .optional(),
  refusals: z.record(z.string(), z.string()),
  onStockActors: z.record(z.string(), z.string()),
  cuts: z.array(z.string()),
  unearned: z.array(z.string()),
  notes: z.array(z.string()),
};

const shardFile = z.object({
  settings: z.record(z.string(), z.unknown()),
  code: codeSchema,
  root: z.object({ fromAbove: z.array(z.string()), fromOut: z.string() }),
  findings: z.looseObject({
    ...tally,
    scenario: z.string(),
    shard: z
      .tuple([z.int().positive(), z.int().positive().max(100_000)])
      .refine(([index, count]) => index <= count, 'The index is above the count.'),
    seed: z.int(),
    elapsedMs: z.number(),
    interrupted: z.boolean(),
    exhaustive: z.object({ complete: z.boolean(), scope: z.array(z.string()) }).optional(),
    violation: z.looseObject({ property: z.string(), story: z.string(), faults: z.array(z.unknown()) }).optional(),
  }),
  saved: savedSchema.optional(),
});

export function readShard(file: string): ShardFile {
  const data = readJson(file, 'shard result');
  return requireShape(shardFile, data, `${file} is not a shard result`) as ShardFile;
}

/**
 * Removes the results that a starting shard outdates: its own, and those of its scenario with another number of
 * shards. `target` is a file or a name in the catalogue. A file is not loaded, since that may fail.
 */
export function forgetShard(folder: string, target: string, [index, count]: Shard): void {
  const project = SCENARIO_FILE.test(target) ? new Sources(target) : undefined;
  const isOwn = ({ code, findings }: ShardFile): boolean =>
    project
      ? code.module === project.module && code.project === project.name
      : code.module === undefined && findings.scenario === target;
  for (const name of readdirSync(folder)) {
    const isSibling = name.endsWith(`-of-${count}.json`) && !name.endsWith(`.shard-${index}-of-${count}.json`);
    if (!SHARD_FILE.test(name) || isSibling) continue;
    try {
      if (isOwn(readShard(join(folder, name)))) rmSync(join(folder, name), { force: true });
    } catch (error) {
      // Another shard has just removed it, or `merge` will refuse it too.
      if (!isInputError(error)) throw error;
    }
  }
}

/**
 * Notes the code of the scenario that has just been loaded from `module`, or from the catalogue. Returns the function
 * that writes what `merge` needs of the shard's result, and gives the path.
 */
export function beginShard(
  folder: string,
  module: string | undefined,
  settings: Settings,
): (result: CheckResult) => Promise<string> {
  const project = new Sources(module);
  const atStart = project.loaded();
  const repository = upFrom(project.root).find((above) => existsSync(join(above, '.git'))) ?? project.root;
  const fromAbove = ['.', repository].map((start) => pathFrom(start, project.root));
  return async ({ report: _report, verdict: _verdict, doubts: _doubts, ...findings }) => {
    const shard = findings.shard!;
    const content: ShardFile = {
      settings,
      code: project.loaded(atStart),
      root: { fromAbove, fromOut: pathFrom(realpathSync(folder), project.root) },
      findings: { ...findings, shard },
      saved: findings.violation?.file === undefined ? undefined : readSchedule(findings.violation.file),
    };
    const name = `${stemOf(findings.scenario)}.shard-${shard[0]}-of-${shard[1]}.json`;
    const file = await writeText(folder, name, `${JSON.stringify(content)}\n`);
    markFinished(folder, shard);
    return file;
  };
}
