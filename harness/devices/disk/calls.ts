// The functions of Node's native `fs` binding, on a simulated disk. Each takes the arguments that the native one does.

import { constants } from 'node:fs';
import { join, resolve } from 'node:path';
import { hashText, mix } from '../../base/hash.ts';
import { codeOf, fail } from './errors.ts';
import { type Files, shown } from './files.ts';
import type { Directory, Inode } from './inodes.ts';
import { binding } from './native.ts';
import { CONTENTS, STATUS } from './overlap.ts';

const { COPYFILE_EXCL, COPYFILE_FICLONE_FORCE, O_CREAT, O_EXCL, O_RDONLY, O_TRUNC, O_WRONLY, X_OK } = constants;
const { S_IFDIR, S_IFLNK, S_IFREG } = constants;

export interface Call {
  /** Its name in errors. */
  readonly syscall: string;
  /** What its first arguments are. A path is given to `run` as a string. */
  readonly takes: 'a path' | 'two paths' | 'a descriptor';
  /** Whether it may change the disk, and so tells of itself. */
  readonly changes?: boolean;
  run(files: Files, ...args: never[]): unknown;
}

type Encoding = BufferEncoding | 'buffer' | undefined;
type Position = number | bigint | null | undefined;
type Run = Call['run'];

const onPath = (syscall: string, run: Run): Call => ({ syscall, takes: 'a path', run });
const onPaths = (syscall: string, run: Run): Call => ({ syscall, takes: 'two paths', run });
const onDescriptor = (syscall: string, run: Run): Call => ({ syscall, takes: 'a descriptor', run });
const changing = (call: Call): Call => ({ ...call, changes: true });

function encoded(text: string, encoding: Encoding): string | Buffer {
  return encoding === 'buffer' ? Buffer.from(text) : encoding ? Buffer.from(text).toString(encoding) : text;
}

function positionOf(given: Position): number | undefined {
  const isGiven = typeof given === 'bigint' || Number.isSafeInteger(given);
  return isGiven && given! >= 0 ? Number(given) : undefined;
}

const bytesOf = (view: ArrayBufferView): Uint8Array => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
const numbers = (values: number[], isBig: boolean): Float64Array | BigInt64Array =>
  isBig ? BigInt64Array.from(values, BigInt) : new Float64Array(values);

const BLOCK_BYTES = 4096;
const TYPES = { file: S_IFREG, directory: S_IFDIR, link: S_IFLNK };
/** As libuv numbers them, with 0 for one that Node is to ask about. */
const ENTRY_TYPES = { special: 0, file: 1, directory: 2, link: 3 };

function secondsAndNanoseconds(ms: number): number[] {
  const seconds = Math.floor(ms / 1000);
  return [seconds, 1000 * Math.round((ms - 1000 * seconds) * 1000)];
}

function statOf(inode: Inode, isBig: boolean): Float64Array | BigInt64Array {
  const { kind, permissions, nlink, uid, gid, ino, atime, mtime, ctime, birthtime } = inode;
  const size = kind === 'file' ? inode.size : kind === 'link' ? Buffer.byteLength(inode.target) : BLOCK_BYTES;
  const mode = permissions | (kind === 'special' ? inode.type : TYPES[kind]);
  const blocks = 8 * Math.ceil(size / BLOCK_BYTES);
  const times = [atime, mtime, ctime, birthtime].flatMap(secondsAndNanoseconds);
  return numbers([1, mode, nlink, uid, gid, 0, BLOCK_BYTES, ino, size, blocks, ...times], isBig);
}

const IS_NODE_20 = process.version.startsWith('v20.');

const stat = (syscall: string, follows: boolean): Call =>
  onPath(syscall, ({ disk }, path: string, isBig: boolean, _: unknown, mustExist?: boolean) => {
    try {
      return statOf(disk.get(path, follows), isBig);
    } catch (thrown) {
      const code = codeOf(thrown);
      return mustExist === false && (code === 'ENOENT' || (code === 'ENOTDIR' && follows && !IS_NODE_20))
        ? undefined
        : fail(code);
    }
  });

function readInto(files: Files, descriptor: number, views: Uint8Array[], position: Position): number {
  const wanted = views.reduce((sum, { length }) => sum + length, 0);
  const bytes = files.read(descriptor, wanted, positionOf(position));
  views.reduce((start, view) => (view.set(bytes.subarray(start, start + view.length)), start + view.length), 0);
  return bytes.length;
}

/** The three forms of a call that sets attributes: through a link, on the link itself, and by a descriptor. */
function setting(
  name: string,
  syscall: string,
  what: string,
  valuesOf: (...args: never[]) => object,
): [string, Call][] {
  const set =
    (find: (files: Files, first: never) => Inode): Run =>
    (files, first, ...args) =>
      files.setAttributes(find(files, first), what, valuesOf(...args));
  return [
    [
      name,
      onPath(
        syscall,
        set(({ disk }, path: string) => disk.get(path)),
      ),
    ],
    [
      `l${name}`,
      onPath(
        `l${syscall}`,
        set(({ disk }, path: string) => disk.get(path, false)),
      ),
    ],
    [
      `f${name}`,
      onDescriptor(
        `f${syscall}`,
        set((files, descriptor: number) => files.opened(descriptor).inode),
      ),
    ],
  ];
}

const ATTRIBUTES = [
  ...setting('chmod', 'chmod', 'mode', (mode: number) => ({ permissions: mode & 0o7777 })),
  ...setting('chown', 'chown', 'owner', (uid: number, gid: number) => ({
    ...(uid >= 0 && { uid }),
    ...(gid >= 0 && { gid }),
  })),
  ...setting('utimes', 'utime', 'times', (atime: number, mtime: number) => ({
    atime: 1000 * atime,
    mtime: 1000 * mtime,
  })),
];

function copyFile(files: Files, from: string, to: string, mode: number): void {
  const [source, target] = [files.disk.get(from), files.disk.peek(to)];
  if (source === target && source.kind === 'file' && !(mode & COPYFILE_EXCL)) return;
  if (mode & COPYFILE_FICLONE_FORCE) fail('ENOTSUP');
  if (source.kind === 'special') files.close(files.open(from, O_RDONLY, 0));
  const flags = O_WRONLY | O_CREAT | O_TRUNC | (mode & COPYFILE_EXCL ? O_EXCL : 0);
  const descriptor = files.open(to, flags, source.permissions);
  try {
    files.opened(descriptor).inode.permissions = source.permissions;
    files.disk.overlap?.uses(source, CONTENTS);
    files.writeAll(descriptor, source.kind === 'file' ? Buffer.from(source.bytes) : fail('EISDIR'));
  } catch (thrown) {
    files.unlink(to);
    throw thrown;
  } finally {
    files.close(descriptor);
  }
}

function mkdtemp(files: Files, prefix: string, encoding: Encoding): string | Buffer {
  const suffix = (mix(hashText(shown(prefix)), files.disk.nextIno()) >>> 1).toString(36).padStart(6, '0');
  files.mkdir(prefix + suffix, 0o700);
  return encoded(prefix + suffix, encoding);
}

function entriesAt({ disk }: Files, path: string): ReturnType<Directory['list']> {
  const inode = disk.get(path);
  return inode.kind === 'directory' ? inode.list() : fail('ENOTDIR');
}

function readdirRecursive(files: Files, path: string, encoding: Encoding, withTypes: boolean): unknown {
  const directories = [''];
  const found: { below: string; name: string; type: number }[][] = [];
  for (const below of directories) {
    const entries = entriesAt(files, join(path, below));
    found.push(entries.map(([name, { kind }]) => ({ below, name, type: ENTRY_TYPES[kind] })));
    for (const [name] of entries)
      if (files.disk.peek(join(path, below, name))?.kind === 'directory') directories.push(join(below, name));
  }
  const all = found.flat();
  const names = all.map(({ below, name }) => encoded(withTypes ? name : join(below, name), encoding));
  return withTypes ? [names, all.map(({ type }) => type), found.map(({ length }) => length), directories] : names;
}

export const CALLS: Readonly<Record<string, Call>> = {
  open: onPath('open', (files, path: string, flags: number, mode: number) => files.open(path, flags, mode)),
  close: onDescriptor('close', (files, descriptor: number) => files.close(descriptor)),
  read: onDescriptor(
    'read',
    (files, descriptor: number, view: ArrayBufferView, start: number, length: number, at: Position) =>
      readInto(files, descriptor, [bytesOf(view).subarray(start, start + length)], at),
  ),
  readBuffers: onDescriptor('read', (files, descriptor: number, views: ArrayBufferView[], at: Position) =>
    readInto(files, descriptor, views.map(bytesOf), at),
  ),
  writeBuffer: changing(
    onDescriptor(
      'write',
      (files, descriptor: number, view: ArrayBufferView, start: number, length: number, at: Position) =>
        files.write(descriptor, Buffer.from(bytesOf(view).subarray(start, start + length)), positionOf(at)),
    ),
  ),
  writeBuffers: changing(
    onDescriptor('write', (files, descriptor: number, views: ArrayBufferView[], at: Position) =>
      files.write(descriptor, Buffer.concat(views.map(bytesOf)), positionOf(at)),
    ),
  ),
  writeString: changing(
    onDescriptor('write', (files, descriptor: number, text: string, at: Position, encoding: string) =>
      files.write(descriptor, Buffer.from(text, Buffer.isEncoding(encoding) ? encoding : 'utf8'), positionOf(at)),
    ),
  ),
  ftruncate: changing(
    onDescriptor('ftruncate', (files, descriptor: number, size: number) => files.truncate(descriptor, size)),
  ),
  fsync: changing(onDescriptor('fsync', (files, descriptor: number) => files.sync(descriptor))),
  fdatasync: changing(onDescriptor('fdatasync', (files, descriptor: number) => files.sync(descriptor))),

  stat: stat('stat', true),
  lstat: stat('lstat', false),
  fstat: onDescriptor('fstat', (files, descriptor: number, isBig: boolean) => {
    const { inode } = files.opened(descriptor);
    files.disk.overlap?.uses(inode, STATUS);
    return statOf(inode, isBig);
  }),
  statfs: onPath('statfs', ({ disk }, path: string, isBig: boolean) => {
    disk.get(path);
    // An ext4 of 64 GB, half full. Later versions of Node have the size of a fragment after that of a block.
    const sizes = [BLOCK_BYTES, ...(binding.statFsValues.length > 7 ? [BLOCK_BYTES] : [])];
    return numbers([0xef53, ...sizes, 2 ** 24, 2 ** 23, 2 ** 23, 2 ** 22, 2 ** 21], isBig);
  }),
  access: onPath('access', ({ disk }, path: string, mode: number) => {
    const { kind, permissions } = disk.get(path);
    if (mode & X_OK && kind !== 'directory' && !(permissions & 0o111)) fail('EACCES');
  }),
  existsSync: onPath('access', ({ disk }, path: string) => disk.peek(path) !== undefined),
  realpath: onPath('realpath', ({ disk }, path: string, encoding: Encoding) => {
    disk.get(path);
    const { directory, name, inode } = disk.find(path, true);
    return encoded(inode!.kind === 'directory' ? inode!.path : directory.pathOf(name), encoding);
  }),
  readlink: onPath('readlink', ({ disk }, path: string, encoding: Encoding) => {
    const inode = disk.get(path, false);
    return inode.kind === 'link' ? encoded(inode.target, encoding) : fail('EINVAL');
  }),
  readdir: onPath('scandir', (files, path: string, encoding: Encoding, withTypes: boolean) => {
    const entries = entriesAt(files, path);
    const names = entries.map(([name]) => encoded(name, encoding));
    return withTypes ? [names, entries.map(([, { kind }]) => ENTRY_TYPES[kind])] : names;
  }),
  readdirRecursive: onPath('scandir', readdirRecursive),

  mkdir: changing(
    onPath('mkdir', (files, path: string, mode: number, isRecursive: boolean) => {
      const first = isRecursive ? files.mkdirs(path, mode) : files.mkdir(path, mode);
      return first && resolve(first);
    }),
  ),
  mkdtemp: changing(onPath('mkdtemp', mkdtemp)),
  rmdir: changing(onPath('rmdir', (files, path: string) => files.rmdir(path))),
  unlink: changing(onPath('unlink', (files, path: string) => files.unlink(path))),
  rename: changing(onPaths('rename', (files, from: string, to: string) => files.rename(from, to))),
  link: changing(onPaths('link', (files, existing: string, path: string) => files.link(existing, path))),
  symlink: changing(onPaths('symlink', (files, target: string, path: string) => files.symlink(target, path))),
  copyFile: changing(onPaths('copyfile', copyFile)),
  ...Object.fromEntries(ATTRIBUTES.map(([name, call]) => [name, changing(call)])),
};
