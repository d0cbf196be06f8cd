// Shards are independent searches with seeds derived from one. Each leaves a result file, and merging adds them up.

import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { InputError } from '../../base/errors.ts';
import { readJson, writeText } from '../../base/files.ts';
import { requireShape } from '../../base/schema.ts';
import { readSchedule, type SavedSchedule, savedSchema, stemOf, writeSchedule } from '../../run/schedule-file.ts';
import { replayCommand } from '../report/counterexample.ts';
import { type CheckResult, conclude, type Findings } from '../report/result.ts';
import { addTally, emptyTally, type Shard } from '../trials/tally.ts';

const SHARD_FILE = /\.shard-\d+-of-\d+\.json$/;

/** What must be the same for results to belong to one check, by the name under which a difference is reported. */
export type Settings = Readonly<Record<string, unknown>>;

interface ShardFile {
  readonly settings: Settings;
  readonly findings: Findings & { readonly shard: Shard };
  /** The violation's schedule file, whole, since the two may not travel together. */
  readonly saved?: SavedSchedule;
}

const marks = z.record(z.string(), z.boolean());
const shardFile = z.object({
  settings: z.record(z.string(), z.unknown()),
  findings: z.looseObject({
    scenario: z.string(),
    shard: z.tuple([z.int().positive(), z.int().positive().max(100_000)]),
    ...Object.fromEntries(['seed', 'elapsedMs', 'runs', 'steps', 'confirmed'].map((key) => [key, z.number()])),
    interrupted: z.boolean(),
    faults: z.record(z.string(), z.number()),
    coverage: z.record(z.string(), z.object({ machine: z.string(), states: marks, transitions: marks })),
    exercised: marks,
    onStockActors: z.record(z.string(), z.string()),
    cuts: z.array(z.string()),
    notes: z.array(z.string()),
    exhaustive: z.object({ complete: z.boolean(), scope: z.array(z.string()) }).optional(),
    violation: z.looseObject({ property: z.string(), story: z.string(), faults: z.array(z.unknown()) }).optional(),
  }),
  saved: savedSchema.optional(),
});

const shardName = (scenario: string, [index, shards]: Shard): string =>
  `${stemOf(scenario)}.shard-${index}-of-${shards}.json`;

/** Removes a shard's earlier result, which would otherwise stand in for it if it dies. */
export function forgetShard(folder: string, scenario: string, shard: Shard): void {
  const file = join(folder, shardName(scenario, shard));
  if (existsSync(file)) rmSync(file);
}

/** Writes what `merge` needs of one shard's result, and returns the path. */
export async function saveShard(folder: string, result: CheckResult, settings: Settings): Promise<string> {
  const { report: _report, verdict: _verdict, doubts: _doubts, ...findings } = result;
  const saved = result.violation?.file === undefined ? undefined : readSchedule(result.violation.file);
  return writeText(
    folder,
    shardName(result.scenario, result.shard!),
    `${JSON.stringify({ settings, findings, saved })}\n`,
  );
}

function shardFiles(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' }).filter((name) => SHARD_FILE.test(name));
  return names.toSorted().map((name) => join(path, name));
}

function readShards(paths: readonly string[]): ShardFile[] {
  const files = paths.flatMap(shardFiles);
  if (files.length === 0)
    throw new InputError(`There is no shard result in ${paths.join(', ')}. check --shard i/n writes them to --out.`);
  const byIndex = new Map<number, [string, ShardFile]>();
  const identity = ({ settings, findings: { scenario, seed, shard } }: ShardFile): object => ({
    scenario,
    seed,
    shards: shard[1],
    ...settings,
  });
  for (const file of files) {
    const shard = requireShape(
      shardFile,
      readJson(file, 'shard result'),
      `${file} is not a shard result`,
    ) as unknown as ShardFile;
    const [firstFile, first] = byIndex.values().next().value ?? [file, shard];
    const differing = Object.entries(identity(shard)).find(
      ([key, value]) => !isDeepStrictEqual(value, Reflect.get(identity(first), key)),
    );
    if (differing)
      throw new InputError(
        `${file} and ${firstFile} are shards of different checks: they differ in ${differing[0]}. Merge them separately.`,
      );
    const [index] = shard.findings.shard;
    if (byIndex.has(index))
      throw new InputError(`${file} and ${byIndex.get(index)![0]} are both shard ${index}. Leave one out.`);
    byIndex.set(index, [file, shard]);
  }
  return [...byIndex].toSorted(([a], [b]) => a - b).map(([, [, shard]]) => shard);
}

/** Joins the results of a check's shards, given as files or folders. The smallest violation is saved under `out`. */
export async function mergeShards(paths: readonly string[], out: string): Promise<CheckResult> {
  const shards = readShards(paths);
  const all = shards.map(({ findings }) => findings);
  const tally = emptyTally();
  for (const findings of all) addTally(tally, findings);
  const { scenario, seed, shard, exhaustive } = all[0];
  const present = new Set(all.map((findings) => findings.shard[0]));
  const missingShards = Array.from({ length: shard[1] }, (_, i) => i + 1).filter((index) => !present.has(index));
  const smallest = shards
    .filter(({ findings }) => findings.violation)
    .toSorted((a, b) => a.findings.violation!.faults.length - b.findings.violation!.faults.length)
    .at(0);
  const file = smallest?.saved && (await writeSchedule(out, smallest.saved));
  return conclude({
    scenario,
    seed,
    elapsedMs: all.reduce((longest, { elapsedMs }) => Math.max(longest, elapsedMs), 0),
    interrupted: all.some(({ interrupted }) => interrupted),
    ...tally,
    missingShards,
    exhaustive: exhaustive && { ...exhaustive, complete: all.every((findings) => findings.exhaustive!.complete) },
    violation: smallest && {
      ...smallest.findings.violation!,
      file,
      replayCommand: file && replayCommand(file, undefined),
    },
  });
}
