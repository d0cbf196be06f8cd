// What a loss of power does to a disk. The model is the weakest of "All File Systems Are Not Created Equal" (Pillai and
// others, OSDI 2014), which is what a program has to survive if it is to be right on any POSIX file system:
//
// - `fsync` or `fdatasync` of a file makes its bytes and its length last, and so does a write under O_SYNC or O_DSYNC.
//   It does nothing for the file's name. `fsync` of a directory makes the names in it last, and not its own name.
// - Any change that has not been synced may be lost, whether or not later ones are kept. So a rename may outlast the
//   bytes that were written before it, and a truncation the write that followed it.
// - A write may be torn. Its end may be lost from any byte on, and whole sectors from anywhere. Lost bytes keep what they
//   held before. If the file has grown all the same, they are zeros, where the paper has any garbage.
//
// It is stronger than the paper's in two ways, without which no program could replace a file:
//
// - A rename is kept or lost whole.
// - The changes to one name keep their order, and so do the changes in a directory and its removal.
//
// A file's mode, owner and times are never lost.

import { count } from '../../base/text.ts';
import { type Change, type Naming, Write } from './changes.ts';
import type { Disk } from './disk.ts';
import { shown } from './files.ts';
import type { Inode } from './inodes.ts';

/** One change that is lost, or some bytes of one write. */
export interface Loss {
  /** Which of the changes that had not been synced it is, counted back from the last, which is 1. */
  readonly last: number;
  /** The first of its bytes that is lost. Default 0. */
  readonly from?: number;
  /** The first that is not lost again. With it, the file grows as if none had been. Default: all the rest are lost. */
  readonly to?: number;
}

function applyTorn({ file, at, bytes }: Write, { from = 0, to }: Loss): void {
  if (to !== undefined && file.size < at + bytes.length) file.resize(at + bytes.length);
  if (from > 0) new Write(file, at, bytes.subarray(0, from)).apply();
  if (to !== undefined && to < bytes.length) new Write(file, at + to, bytes.subarray(to)).apply();
}

const pathsOf = (change: Change): string[] =>
  change.kind === 'naming' ? change.slots.map(({ directory, name }) => directory.pathOf(name)) : [change.file.path];

interface Held {
  readonly inode: Inode | undefined;
  readonly bytes: Buffer | undefined;
}

function heldAt(disk: Disk, path: string): Held {
  const inode = disk.peek(path, false);
  return { inode, bytes: inode?.kind === 'file' ? Buffer.from(inode.bytes) : undefined };
}

/** What has become of a path, if anything has. `synced` is what it would hold if every change were lost. */
function fateOf(before: Held, after: Held, synced: Held): string | undefined {
  if (after.inode !== before.inode)
    return !after.inode ? 'is gone' : !before.inode ? 'is back' : `is the old ${after.inode.kind} again`;
  const [was, is] = [before.bytes, after.bytes];
  if (!was || !is || was.equals(is)) return undefined;
  const differs = was.findIndex((byte, index) => byte !== is[index]);
  const kept = differs < 0 ? was.length : differs;
  const keeps = `keeps ${count(kept, 'byte').split(' ')[0]} of ${count(was.length, 'byte')}`;
  if (kept === is.length) return keeps;
  if (synced.bytes?.equals(is)) return 'has its old contents again';
  return `${keeps}, and then has ${is.subarray(kept).includes(0) ? 'zeros' : 'old ones'}`;
}

/** Loses some of the changes that have not been synced, or by default all. Returns what became of each path, in words. */
export function lose(disk: Disk, losses: readonly Loss[] | undefined): string[] {
  const changes = disk.unsynced;
  const paths = [...new Set(changes.toReversed().flatMap(pathsOf))];
  const held = (): Held[] => paths.map((path) => heldAt(disk, path));
  const before = held();
  for (const change of changes.toReversed()) change.undo();
  const synced = held();
  const lostNames: Naming[] = [];
  for (const [index, change] of losses ? changes.entries() : []) {
    const loss = losses!.find(({ last }) => last === changes.length - index);
    if (change.kind === 'naming' && (loss || lostNames.some((lost) => change.needs(lost)))) lostNames.push(change);
    else if (!loss) change.apply();
    else if (change.kind === 'write') applyTorn(change, loss);
  }
  disk.unsynced = [];
  const fates = held().flatMap((after, index) => {
    const fate = fateOf(before[index], after, synced[index]);
    return fate ? [{ fate, path: shown(paths[index]) }] : [];
  });
  // A temporary file that comes back is seldom what matters.
  const rank = ({ fate }: { fate: string }): number => Number(fate === 'is back');
  return fates.sort((a, b) => rank(a) - rank(b)).map(({ fate, path }) => `${path} ${fate}`);
}
