// Shards are independent searches with seeds derived from one. Each leaves a result file, and merging adds them up.

import { readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../base/errors.ts';
import { upFrom } from '../../base/packages.ts';
import { unfinishedShard } from '../../base/unfinished.ts';
import { writeSchedule } from '../../run/schedule-file.ts';
import { replayCommand } from '../report/counterexample.ts';
import { type CheckResult, conclude } from '../report/result.ts';
import { addTally, emptyTally } from '../trials/tally.ts';
import { type Code, difference, Sources } from './code.ts';
import { readShard, SHARD_FILE, type ShardFile } from './shard-file.ts';

type Result = ShardFile & { readonly file: string };

/** The results, and the marks of unfinished shards, that a path stands for. */
function filesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' });
  return names
    .filter((name) => SHARD_FILE.test(name) || unfinishedShard(name))
    .toSorted()
    .map((name) => join(path, name));
}

function requireOneCheck(results: readonly Result[]): void {
  const identity = ({ settings, findings: { scenario, seed, shard } }: Result): Record<string, unknown> => ({
    scenario,
    seed,
    shards: shard[1],
    ...settings,
  });
  const [first] = results;
  const files = new Map<number, string>();
  // A file that only some shards imported has to agree among those.
  const known: Code = structuredClone(first.code);
  for (const result of results) {
    const { file, code, findings } = result;
    const [ours, theirs] = [identity(result), identity(first)];
    const differing =
      Object.keys({ ...ours, ...theirs }).find((key) => !isDeepStrictEqual(ours[key], theirs[key])) ??
      difference(code, known);
    if (differing !== undefined) {
      throw new InputError(
        `${file} and ${first.file} are shards of different checks: they differ in ${differing}. ` +
          'Remove the one that is out of date, or merge them separately.',
      );
    }
    Object.assign(known.files, code.files);
    const [index] = findings.shard;
    if (files.has(index))
      throw new InputError(`${file} and ${files.get(index)} are both shard ${index}. Leave one out.`);
    files.set(index, file);
  }
}

/** The sources of a result, if they are around the working directory or where they were beside the file. */
function sourcesOf({ code, root, file }: Result): Sources | undefined {
  const { module } = code;
  if (module === undefined) return new Sources();
  const roots = [
    ...upFrom(process.cwd()).flatMap((folder) => ['', ...root.fromAbove].map((way) => resolve(folder, way))),
    resolve(dirname(realpathSync(file)), root.fromOut),
  ];
  const projects = roots.map((folder) => new Sources(resolve(folder, module))).filter((project) => project.holds(code));
  // From a folder below the root, the same project is found by a path that leads to another file.
  return projects.find((project) => project.module === module) ?? projects[0];
}

/** Refuses results that are not from the present code. Returns whether that code could be seen. */
function requirePresentCode(results: readonly Result[]): boolean {
  let project: Sources | undefined;
  for (const result of results) project ??= sourcesOf(result);
  if (!project) return false;
  for (const { file, code } of results) {
    const changed = difference(code, project.now(code));
    if (changed !== undefined)
      throw new InputError(`${file} is out of date: the present code differs in ${changed}. Run the shards again.`);
  }
  return true;
}

/** Joins the results of a check's shards, given as files or folders. The smallest violation is saved under `out`. */
export async function mergeShards(paths: readonly string[], out: string): Promise<CheckResult> {
  const files = paths.flatMap(filesAt);
  const marks = files.filter(unfinishedShard);
  const notes = marks.map((mark) => `A shard has failed or is still running: it left ${mark}.`);
  const results = files
    .filter((file) => !unfinishedShard(file))
    .map((file): Result => ({ file, ...readShard(file) }))
    .toSorted((a, b) => a.findings.shard[0] - b.findings.shard[0]);
  if (results.length === 0) {
    const cause = notes[0] ?? 'check --shard i/n writes them to --out.';
    throw new InputError(`There is no shard result in ${paths.join(', ')}. ${cause}`);
  }
  requireOneCheck(results);
  if (!requirePresentCode(results))
    notes.unshift(`${results[0].code.module} is not here, so the shards' code was compared only among them.`);

  const all = results.map(({ findings }) => findings);
  const tally = emptyTally();
  for (const findings of all) addTally(tally, findings);
  tally.notes.push(...notes.slice(0, 10));
  const { scenario, seed, shard, exhaustive } = all[0];
  const missing = new Set(Array.from({ length: shard[1] }, (_, i) => i + 1));
  for (const findings of all) missing.delete(findings.shard[0]);
  for (const mark of marks) missing.add(unfinishedShard(mark)![0]);
  const smallest = results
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
    missingShards: [...missing].toSorted((a, b) => a - b),
    exhaustive: exhaustive && { ...exhaustive, complete: all.every((findings) => findings.exhaustive?.complete) },
    violation: smallest && {
      ...smallest.findings.violation!,
      file,
      replayCommand: file && replayCommand(file, { file: undefined, isLoadable: true }),
    },
  });
}
