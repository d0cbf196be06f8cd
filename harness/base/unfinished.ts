// A shard leaves a mark in its folder from its start until its result is written. However it fails, and whatever
// older results lie there, `merge` then knows of it. This needs no other package, so it can be the first thing done.

import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from './errors.ts';

type Shard = readonly [index: number, count: number];

const markOf = (folder: string, [index, count]: Shard): string => join(folder, `shard-${index}-of-${count}.unfinished`);

/** The shard that left this file, if it is a mark. */
export function unfinishedShard(file: string): Shard | undefined {
  const found = /shard-(\d+)-of-(\d+)\.unfinished$/.exec(file);
  return found ? [Number(found[1]), Number(found[2])] : undefined;
}

export function markUnfinished(folder: string, shard: Shard): void {
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(markOf(folder, shard), 'This shard of a Statequake check is still running, or has failed.\n');
    // No shard of this check would ever remove the marks of one with another number of shards.
    for (const other of readdirSync(folder).map(unfinishedShard))
      if (other && other[1] !== shard[1]) markFinished(folder, other);
  } catch (error) {
    throw new InputError(`Cannot write in the folder "${folder}": ${messageOf(error)}. Choose another with --out.`);
  }
}

export function markFinished(folder: string, shard: Shard): void {
  rmSync(markOf(folder, shard), { force: true });
}
