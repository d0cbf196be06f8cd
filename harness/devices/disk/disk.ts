// One disk: its tree of files as processes see it, and the changes that have not been synced.

import { resolve, sep } from 'node:path';
import { START_DATE } from '../../model/host.ts';
import type { Change, Naming, Write } from './changes.ts';
import { codeOf, fail } from './errors.ts';
import { Directory, File, type Inode, IS_WINDOWS } from './inodes.ts';
import { CONTENTS, type Overlap, STATUS } from './overlap.ts';

const MAX_LINKS = 40;
const MAX_NAME_BYTES = 255;
const PAGE_BYTES = 4096;

/** Where a path leads. There may be nothing there yet. */
export interface Place {
  readonly directory: Directory;
  /** It is `.` or `..` if the path ends in one of those, and empty for the root. */
  readonly name: string;
  readonly inode: Inode | undefined;
  /** Whether the path ends in a slash. */
  readonly wantsDirectory: boolean;
}

/** A path as POSIX would write it, with a drive as its first directory. */
const posix = (path: string): string =>
  IS_WINDOWS
    ? path
        .replace(/^\\\\\?\\/, '')
        .replaceAll('\\', '/')
        .replace(/^(?=\w:)/, '/')
    : path;

const pageOf = (at: number): number => Math.floor(at / PAGE_BYTES);
const sharePage = (a: Write, b: Write): boolean =>
  pageOf(a.at) <= pageOf(b.end - 1) && pageOf(b.at) <= pageOf(a.end - 1);

export class Disk {
  readonly root = new Directory(2, 0o755, START_DATE, sep);
  /** In order. A change is pushed, and all else replaces the list, so a list and a length stand for one moment. */
  unsynced: Change[] = [];
  /** For one that nodes share. */
  overlap: Overlap | undefined = undefined;
  private inodes = 2;

  constructor() {
    this.root.nlink = 1;
  }

  nextIno(): number {
    return ++this.inodes;
  }

  /** With `follows`, a symbolic link at the end of the path is followed too. */
  find(given: string, follows: boolean): Place {
    if (given === '') fail('ENOENT');
    const path = posix(IS_WINDOWS ? resolve(given) : given.startsWith('/') ? given : `${process.cwd()}/${given}`);
    let wantsDirectory = path.endsWith('/');
    const names = path.split('/').filter(Boolean).reverse();
    let [directory, name, inode] = [this.root, '', this.root as Inode | undefined];
    for (let links = 0; names.length > 0;) {
      if (inode?.kind !== 'directory') fail(inode ? 'ENOTDIR' : 'ENOENT');
      directory = inode;
      name = names.pop()!;
      if (Buffer.byteLength(name) > MAX_NAME_BYTES) fail('ENAMETOOLONG');
      this.overlap?.uses(directory, name);
      inode = name === '.' ? directory : name === '..' ? (directory.parent ?? directory) : directory.get(name);
      if (inode?.kind !== 'link' || !(follows || names.length > 0)) continue;
      if (++links > MAX_LINKS) fail('ELOOP');
      const target = posix(inode.target);
      wantsDirectory ||= names.length === 0 && target.endsWith('/');
      names.push(...target.split('/').filter(Boolean).reverse());
      inode = target.startsWith('/') ? this.root : directory;
    }
    return { directory, name, inode, wantsDirectory };
  }

  /** What is at a path, which has to be there. */
  get(path: string, follows = true): Inode {
    const { inode = fail('ENOENT'), wantsDirectory } = this.find(path, follows || path.endsWith('/'));
    this.overlap?.uses(inode, STATUS);
    return wantsDirectory && inode.kind !== 'directory' ? fail('ENOTDIR') : inode;
  }

  /** The same, or nothing. */
  peek(path: string, follows = true): Inode | undefined {
    try {
      return this.get(path, follows);
    } catch (thrown) {
      return void codeOf(thrown);
    }
  }

  /** Puts a file there for good, with the directories above it. A path that ends in a slash is a directory. */
  install(path: string, contents: string | Uint8Array, at: number): void {
    const names = posix(resolve(path)).split('/').filter(Boolean);
    const last = path.endsWith('/') ? undefined : names.pop();
    let directory = this.root;
    for (const name of names) {
      const entry = directory.get(name);
      const found = entry?.kind === 'link' ? this.peek(entry.path) : entry;
      const next = found?.kind === 'directory' ? found : new Directory(this.nextIno(), 0o755, at);
      if (next !== found) directory.set(name, next);
      directory = next;
    }
    if (last === undefined) return;
    const file = new File(this.nextIno(), 0o644, at);
    file.put(0, Buffer.from(contents));
    directory.set(last, file);
  }

  change(change: Change): void {
    change.apply();
    this.unsynced.push(change);
  }

  /** As `fsync` does: the bytes of a file, or the names in a directory. */
  sync(inode: Inode): void {
    this.overlap?.uses(inode, CONTENTS);
    const synced = inode.kind === 'directory' ? this.namingsOf(inode) : this.changesOf(inode);
    if (synced.size > 0) this.unsynced = this.unsynced.filter((change) => !synced.has(change));
  }

  /** After a failed `fsync`, Linux takes the pages for clean. They are written only if they change again. */
  abandon(inode: Inode): void {
    this.overlap?.uses(inode, CONTENTS);
    for (const change of this.unsynced) if (change.kind === 'write' && change.file === inode) change.isAbandoned = true;
  }

  private changesOf(file: Inode): Set<Change> {
    const all = this.unsynced.filter((change) => change.kind !== 'naming' && change.file === file);
    const fresh = all.filter((change) => change.kind !== 'write' || !change.isAbandoned);
    const isWritten = (change: Change, index: number): boolean =>
      change.kind !== 'write' ||
      !change.isAbandoned ||
      fresh.some((other) => (other.kind === 'write' ? sharePage(other, change) : all.indexOf(other) > index));
    return new Set(all.filter(isWritten));
  }

  private namingsOf(directory: Directory): Set<Change> {
    const synced: Naming[] = [];
    for (const change of this.unsynced.toReversed()) {
      if (change.kind === 'naming' && (change.touches(directory) || synced.some((later) => later.needs(change))))
        synced.push(change);
    }
    return new Set(synced);
  }
}
