// The system calls of one process, as Linux answers them for a user who may do anything.

import { constants } from 'node:fs';
import { dirname, resolve, sep } from 'node:path';
import { count } from '../../base/text.ts';
import { type Change, Naming, type Slot, Truncation, Write } from './changes.ts';
import type { Disk, Place } from './disk.ts';
import { codeOf, fail } from './errors.ts';
import { Directory, File, type Inode, Link, Special } from './inodes.ts';
import { CONTENTS, STATUS } from './overlap.ts';

const { O_APPEND, O_CREAT, O_DIRECTORY, O_DSYNC, O_EXCL, O_NOFOLLOW, O_RDWR, O_SYNC, O_TRUNC, O_WRONLY } = constants;
const { S_IFSOCK } = constants;

/** Far above the real ones, so that one which gets out of a run cannot name a real file. */
export const FIRST_DESCRIPTOR = 1_000_000;
const UMASK = 0o022;

/** The calls that change a disk. A crash may fall before or after each. */
export type EffectName =
  'create' | 'write' | 'truncate' | 'sync' | 'rename' | 'link' | 'unlink' | 'mkdir' | 'rmdir' | 'attributes';

export interface OpenFile {
  readonly inode: Inode;
  readonly flags: number;
  position: number;
  /** What its last write fell short by, and the error that a write of those bytes gets. */
  unwritten?: { readonly bytes: Buffer; readonly code: string };
  /** For one that is no file: where what is written to it goes. */
  readonly sink?: 'log' | 'nowhere';
}

const SINKS = new Map<string, OpenFile['sink']>([
  ['/dev/null', 'nowhere'],
  ['/dev/stdout', 'log'],
  ['/dev/stderr', 'log'],
]);

const sinkTo = (sink: OpenFile['sink']): OpenFile => ({
  inode: new File(1, 0o666, 0),
  flags: O_RDWR,
  position: 0,
  sink,
});
const isWritable = (flags: number): boolean => (flags & (O_WRONLY | O_RDWR)) !== 0;
const isEntry = ({ name }: Place): boolean => name !== '' && name !== '.' && name !== '..';

/** A path as a story tells it: from the working directory, if it is below that. */
export function shown(path: string): string {
  const here = process.cwd() + sep;
  return path.startsWith(here) ? path.slice(here.length) : path;
}

const shownAt = ({ directory, name }: Place): string => shown(directory.pathOf(name));

function announce(inode: Inode): void {
  for (const listeners of [inode.listeners, inode.nlink > 0 ? inode.parent?.listeners : undefined])
    for (const listener of listeners ?? []) listener('change', inode.name);
}

export abstract class Files {
  /** Those that keep the process from ending. */
  readonly watchers = new Set<object>();

  constructor(
    readonly disk: Disk,
    protected readonly descriptors = new Map<number, OpenFile>(),
  ) {}

  /** The time, in milliseconds since 1970. */
  protected abstract now(): number;
  /** Does something that changes the disk. `words` follow the node's id in a story. */
  protected abstract perform(name: EffectName, words: string, effect: () => void, bytes?: number): void;
  /** The error with which the write or sync in progress is to fail, if any, and how many bytes get through first. */
  protected abstract takeError():
    { readonly code: string; readonly isShort?: boolean; readonly writes?: number } | undefined;
  protected abstract log(text: string): void;
  /** Ends the run, because the process has tried something that is not simulated. */
  abstract refuse(what: string): never;
  /** Has `finish` called when an asynchronous call that starts now is over. `words` name the step in which it is. */
  abstract later(words: string, finish: () => void): void;
  /** Whether a crash has ended the process. */
  abstract readonly isStopped: boolean;

  /** Makes one call of the process, which may be about a path. */
  call<T>(make: () => T, _mayChange: boolean, _path: string | undefined): T | undefined {
    return make();
  }

  protected apply(change: Change): void {
    this.disk.change(change);
    this.disk.overlap?.changed(change);
    const now = this.now();
    if (change.kind !== 'naming') {
      change.file.mtime = change.file.ctime = now;
      return announce(change.file);
    }
    for (const { directory, name, inode } of change.slots) {
      directory.mtime = directory.ctime = now;
      if (inode) Object.assign(inode, { ctime: now, isOwn: true });
      for (const listener of directory.listeners ?? []) listener('rename', name);
    }
  }

  private name(effect: EffectName, words: string, ...slots: Slot[]): void {
    const { overlap } = this.disk;
    for (const { directory, name, inode } of overlap ? slots : []) {
      const old = directory.get(name);
      overlap!.claims(directory, name, CONTENTS, STATUS);
      for (const linked of [old, inode]) if (linked) overlap!.claims(linked, STATUS);
    }
    this.perform(effect, words, () => {
      const unnamed = slots.map(({ directory, name }) => [directory.get(name), name] as const);
      this.apply(new Naming(slots));
      for (const [inode, name] of unnamed) for (const listener of inode?.listeners ?? []) listener('rename', name);
    });
  }

  /** A place at which something new can be made. */
  private vacancy(path: string, isForDirectory = false): Place {
    const place = this.disk.find(path, false);
    if (place.inode) fail('EEXIST');
    return place.wantsDirectory && !isForDirectory ? fail('ENOENT') : place;
  }

  protected add(file: OpenFile): number {
    let descriptor = FIRST_DESCRIPTOR;
    while (this.descriptors.has(descriptor)) descriptor++;
    this.descriptors.set(descriptor, file);
    return descriptor;
  }

  opened(descriptor: number): OpenFile {
    return this.descriptors.get(descriptor) ?? (descriptor <= 2 ? sinkTo('log') : fail('EBADF'));
  }

  pathOf(descriptor: number): string | undefined {
    const file = this.descriptors.get(descriptor);
    return file?.sink ? undefined : file?.inode.path;
  }

  open(path: string, flags: number, mode: number): number {
    if (SINKS.has(path)) return this.add(sinkTo(SINKS.get(path)));
    const isExclusive = (flags & O_CREAT) !== 0 && (flags & O_EXCL) !== 0;
    const place = this.disk.find(path, path.endsWith('/') ? !(flags & O_CREAT) : !isExclusive && !(flags & O_NOFOLLOW));
    const { inode, wantsDirectory } = place;
    if (flags & O_CREAT && wantsDirectory && isEntry(place)) fail('EISDIR');
    if (!inode) {
      if (!(flags & O_CREAT)) fail('ENOENT');
      const file = new File(this.disk.nextIno(), mode & 0o7777 & ~UMASK, this.now());
      this.name('create', `creates ${shownAt(place)}`, { ...place, inode: file });
      return this.add({ inode: file, flags, position: 0 });
    }
    if (isExclusive) fail('EEXIST');
    if (inode.kind !== 'directory' && (wantsDirectory || flags & O_DIRECTORY)) fail('ENOTDIR');
    if (inode.kind === 'link') fail('ELOOP');
    if (inode.kind === 'special' && inode.type === S_IFSOCK) fail('ENXIO');
    if (inode.kind === 'special') this.refuse(`opens ${path}, which is a device or a pipe`);
    if (inode.kind === 'directory' && (isWritable(flags) || flags & (O_CREAT | O_TRUNC))) fail('EISDIR');
    if (inode.kind === 'file' && flags & O_TRUNC) this.resize(inode, 0);
    return this.add({ inode, flags, position: 0 });
  }

  close(descriptor: number): void {
    this.opened(descriptor);
    this.descriptors.delete(descriptor);
  }

  /** Up to `length` bytes, which are valid until the file next changes. Without `at`, it moves the position. */
  read(descriptor: number, length: number, at: number | undefined): Buffer {
    const file = this.opened(descriptor);
    const { inode, flags, position } = file;
    if (flags & O_WRONLY) fail('EBADF');
    if (inode.kind !== 'file') fail('EISDIR');
    this.disk.overlap?.uses(inode, CONTENTS);
    const bytes = inode.bytes.subarray(at ?? position, (at ?? position) + length);
    if (at === undefined) file.position += bytes.length;
    return bytes;
  }

  /** It keeps `bytes`. One that stops short returns its count, and leaves the error to a write of the rest. */
  write(descriptor: number, bytes: Buffer, at: number | undefined): number {
    const file = this.opened(descriptor);
    const { inode, flags, sink, unwritten } = file;
    if (!isWritable(flags) || inode.kind !== 'file') fail('EBADF');
    if (sink === 'log') this.log(bytes.toString().replace(/\n$/, ''));
    if (sink || bytes.length === 0) return bytes.length;
    if (unwritten) file.unwritten = undefined;
    if (unwritten?.bytes.equals(bytes.subarray(0, unwritten.bytes.length))) fail(unwritten.code);
    this.disk.overlap?.claims(inode, CONTENTS, STATUS);
    let written = bytes;
    const isSynced = (flags & (O_SYNC | O_DSYNC)) !== 0;
    const verb = `${flags & O_APPEND ? 'appends' : 'writes'}${isSynced ? ' and syncs' : ''}`;
    const write = (): void => {
      const error = this.takeError();
      if (error) {
        written = bytes.subarray(0, Math.min(error.writes ?? 0, bytes.length - 1));
        if (written.length === 0) fail(error.code);
        if (error.isShort) file.unwritten = { bytes: bytes.subarray(written.length), code: error.code };
      }
      const start = flags & O_APPEND ? inode.bytes.length : (at ?? file.position);
      this.apply(new Write(inode, start, written, (flags & O_APPEND) !== 0));
      if (at === undefined) file.position = start + written.length;
      if (error && !error.isShort) fail(error.code);
      if (isSynced) this.disk.sync(inode);
    };
    this.perform('write', `${verb} ${count(bytes.length, 'byte')} to ${shown(inode.path)}`, write, bytes.length);
    return written.length;
  }

  /** Goes on until it has written all, or has failed. */
  writeAll(descriptor: number, bytes: Buffer): void {
    const written = this.write(descriptor, bytes, undefined);
    if (written < bytes.length) this.writeAll(descriptor, bytes.subarray(written));
  }

  private resize(file: File, size: number): void {
    this.disk.overlap?.claims(file, CONTENTS, STATUS);
    const words = size === 0 ? `empties ${shown(file.path)}` : `sets ${shown(file.path)} to ${count(size, 'byte')}`;
    this.perform('truncate', words, () => this.apply(new Truncation(file, size)));
  }

  truncate(descriptor: number, size: number): void {
    const { inode, flags, sink } = this.opened(descriptor);
    if (sink || !isWritable(flags) || inode.kind !== 'file') fail('EINVAL');
    this.resize(inode, size);
  }

  sync(descriptor: number): void {
    const { inode, sink } = this.opened(descriptor);
    if (sink) return;
    this.perform('sync', `syncs ${shown(inode.path)}`, () => {
      const error = this.takeError();
      if (!error) return this.disk.sync(inode);
      this.disk.abandon(inode);
      fail(error.code);
    });
  }

  mkdir(path: string, mode: number): void {
    const place = this.vacancy(path, true);
    const inode = new Directory(this.disk.nextIno(), mode & 0o7777 & ~UMASK, this.now());
    this.name('mkdir', `makes the directory ${shownAt(place)}`, { ...place, inode });
  }

  /** Returns the first directory that it had to make. */
  mkdirs(path: string, mode: number): string | undefined {
    try {
      this.mkdir(path, mode);
      return path;
    } catch (thrown) {
      const code = codeOf(thrown);
      if (code === 'EEXIST' && this.disk.get(path).kind === 'directory') return undefined;
      if (code !== 'ENOENT' || dirname(path) === path || path === '') fail(code);
    }
    const first = this.mkdirs(dirname(path), mode);
    this.mkdirs(path, mode);
    return first;
  }

  private requireEmpty(directory: Directory): void {
    this.disk.overlap?.uses(directory, CONTENTS);
    if (directory.list().length > 0) fail('ENOTEMPTY');
  }

  rmdir(path: string): void {
    const place = this.disk.find(path, false);
    const { inode = fail('ENOENT'), name } = place;
    if (!isEntry(place)) fail(name === '.' ? 'EINVAL' : name === '..' ? 'ENOTEMPTY' : 'EBUSY');
    if (inode.kind !== 'directory') fail('ENOTDIR');
    this.requireEmpty(inode);
    this.name('rmdir', `removes the directory ${shownAt(place)}`, { ...place, inode: undefined });
  }

  unlink(path: string): void {
    const place = this.disk.find(path, false);
    const { inode = fail('ENOENT') } = place;
    if (inode.kind === 'directory') fail('EISDIR');
    if (place.wantsDirectory) fail('ENOTDIR');
    this.name('unlink', `removes ${shownAt(place)}`, { ...place, inode: undefined });
    this.disk.overlap?.removes(inode);
  }

  rename(from: string, to: string): void {
    const [source, target] = [this.disk.find(from, false), this.disk.find(to, false)];
    if (!isEntry(source) || !isEntry(target)) fail('EBUSY');
    const [inode, old] = [source.inode ?? fail('ENOENT'), target.inode];
    const isDirectory = inode.kind === 'directory';
    for (let above: Inode | undefined = target.directory; above; above = above.parent)
      if (above === inode) fail('EINVAL');
    for (let above: Inode | undefined = source.directory; above; above = above.parent)
      if (above === old) fail('ENOTEMPTY');
    if (!isDirectory && (source.wantsDirectory || target.wantsDirectory)) fail('ENOTDIR');
    if (old === inode) return;
    if (old && isDirectory !== (old.kind === 'directory')) fail(isDirectory ? 'ENOTDIR' : 'EISDIR');
    if (old?.kind === 'directory') this.requireEmpty(old);
    const words = `renames ${shownAt(source)} to ${shownAt(target)}`;
    this.name('rename', words, { ...source, inode: undefined }, { ...target, inode });
  }

  link(existing: string, path: string): void {
    const [inode, place] = [this.disk.get(existing, false), this.vacancy(path)];
    if (inode.kind === 'directory') fail('EPERM');
    this.name('link', `links ${shownAt(place)} to ${shown(resolve(existing))}`, { ...place, inode });
  }

  symlink(target: string, path: string): void {
    const place = target === '' ? fail('ENOENT') : this.vacancy(path);
    const inode = Object.assign(new Link(this.disk.nextIno(), 0o777, this.now()), { target });
    this.name('link', `links ${shownAt(place)} to ${shown(target)}`, { ...place, inode });
  }

  /** Gives a Unix socket its file, and returns the number of that. */
  bind(path: string): number {
    const place = this.vacancy(path);
    const inode = Object.assign(new Special(this.disk.nextIno(), 0o777 & ~UMASK, this.now()), { type: S_IFSOCK });
    this.name('create', `creates ${shownAt(place)}`, { ...place, inode });
    return inode.ino;
  }

  /** These reach the disk at once. */
  setAttributes(inode: Inode, what: string, values: Partial<Inode>): void {
    this.disk.overlap?.claims(inode, STATUS);
    this.disk.overlap?.uses(inode, STATUS);
    this.perform('attributes', `sets the ${what} of ${shown(inode.path)}`, () => {
      Object.assign(inode, values, { ctime: this.now() });
      announce(inode);
    });
  }
}
