// The functions of `node:fs` that get to the real disk by some other way than the calls of its binding, in one version
// of Node or another. Here they are made of those that do not.

import fs, { type CopyOptions, type Dirent } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { callbackify, promisify } from 'node:util';
import type { Native } from '../../platform/patch.ts';
import { make, patchForDisks } from './binding.ts';
import { CALLS } from './calls.ts';
import { codeOf, systemError } from './errors.ts';
import type { Files } from './files.ts';
import { binding } from './native.ts';

type Callback = (error: Error | null, result?: unknown) => void;
type Options = { flag?: string; mode?: number; encoding?: string; signal?: AbortSignal } | undefined;

const { open, close, copyFileSync, lstatSync, readdirSync, readFileSync, rmdirSync, statSync, unlinkSync } = fs;
const { open: openHandle } = fs.promises;

const coded = (code: string, message: string): Error => Object.assign(new Error(message), { code });
const textOf = (path: unknown): string => (path instanceof URL ? fileURLToPath(path) : String(path));

/** For a function of a path and a callback: opens the file, has `use` do the rest, and closes it. */
function withOpened([file, ...rest]: unknown[], flag: string, use: (fd: number, done: Callback) => void): void {
  const [options, callback] = rest.slice(-2) as [Options, Callback];
  if (typeof file === 'number') return use(file, callback);
  open(file as string, options?.flag ?? flag, options?.mode, (failure, fd) => {
    if (failure) return callback(failure);
    use(fd, (error, ...result) =>
      close(fd, (late) => ((error ?? late) ? callback(error ?? late) : callback(null, ...result))),
    );
  });
}

/** Whether Node would turn a call down before it gets to a file. */
function isTurnedDown(options: Options | string, callback: unknown): boolean {
  const { encoding, signal } = (typeof options === 'string' ? { encoding: options } : options) ?? {};
  return (
    typeof callback !== 'function' ||
    !!signal?.aborted ||
    (!!encoding && encoding !== 'buffer' && !Buffer.isEncoding(encoding))
  );
}

/** Some versions of Node have stored the binding's functions for `readFile`, and later ones do it all in one native job. */
function installWholeFiles(): void {
  patchForDisks(fs, 'readFile', (files, args, native) => {
    const options = (args.length > 2 ? args[1] : undefined) as BufferEncoding;
    if (isTurnedDown(options, args.at(-1))) return native(...args);
    const read = { ...CALLS.read, run: (_: Files, fd: number) => readFileSync(fd, options) };
    return withOpened([args[0], options, args.at(-1)], 'r', (fd, oncomplete) =>
      make(files, read, [fd, Object.assign(new binding.FSReqCallback(), { oncomplete })]),
    );
  });
  if (!('WriteFileJob' in binding)) return;
  patchForDisks(fs, 'writeFile', (_, args, native) => {
    const options = (args.length > 3 ? args[2] : undefined) as Options;
    if (isTurnedDown(options, args.at(-1))) return native(...args);
    return withOpened([args[0], options, args.at(-1)], 'w', (fd, done) => native(fd, args[1], options, done));
  });
  for (const [name, flag] of Object.entries({ readFile: 'r', writeFile: 'w', appendFile: 'a' })) {
    patchForDisks(fs.promises, name, async (_, [file, ...rest], native) => {
      const options = rest[flag === 'r' ? 0 : 1] as Options & { flush?: boolean };
      const isHandle = typeof (file as { fd?: unknown } | undefined)?.fd === 'number';
      if (isHandle || options?.flush || options?.signal?.aborted) return native(file, ...rest);
      const handle = await openHandle(file as string, options?.flag ?? flag, options?.mode);
      return (native(handle, ...rest) as Promise<unknown>).finally(() => handle.close());
    });
  }
}

/** What `opendir` gives. It has the entries that were there when it was opened. */
class Dir {
  #entries: Dirent[] | undefined;
  readonly #path: string;

  constructor(files: Files, path: string, options: unknown) {
    try {
      if (files.disk.get(path).kind !== 'directory') throw systemError('ENOTDIR', 'opendir', path);
    } catch (thrown) {
      throw systemError(codeOf(thrown), 'opendir', path);
    }
    this.#path = path;
    const given = typeof options === 'string' ? { encoding: options as 'utf8' } : (options as object);
    this.#entries = readdirSync(path, { ...given, withFileTypes: true });
  }

  get path(): string {
    return this.#path;
  }

  readSync(): Dirent | null {
    if (!this.#entries) throw coded('ERR_DIR_CLOSED', 'Directory handle was closed');
    return this.#entries.shift() ?? null;
  }

  closeSync(): void {
    this.readSync();
    this.#entries = undefined;
  }

  read(callback?: Callback): unknown {
    const read = async (): Promise<Dirent | null> => this.readSync();
    return callback ? callbackify(read)(callback) : read();
  }

  close(callback?: Callback): unknown {
    const end = async (): Promise<void> => this.closeSync();
    return callback ? callbackify(end)(callback) : end();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Dirent> {
    try {
      for (let entry; (entry = this.readSync());) yield entry;
    } finally {
      this.closeSync();
    }
  }

  [Symbol.dispose](): void {
    this.#entries = undefined;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#entries = undefined;
  }
}

function installDirectories(): void {
  Object.setPrototypeOf(Dir.prototype, fs.Dir.prototype);
  const opendir = (files: Files, [path, ...rest]: unknown[]): unknown => {
    const oncomplete = rest.pop() as Callback;
    const call = { ...CALLS.readdir, syscall: 'opendir', run: () => new Dir(files, textOf(path), rest[0]) };
    return make(files, call, [textOf(path), Object.assign(new binding.FSReqCallback(), { oncomplete })]);
  };
  patchForDisks(fs, 'opendirSync', (files, [path, options]) => new Dir(files, textOf(path), options));
  patchForDisks(fs, 'opendir', opendir);
  patchForDisks(fs.promises, 'opendir', (files, [path, options]) =>
    promisify((done: Callback) => opendir(files, [path, options, done]))(),
  );
}

function remove(path: string): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats && unlinkSync(path);
  for (const name of readdirSync(path)) remove(join(path, name));
  rmdirSync(path);
}

function checkCopy(from: string, to: string, follows: boolean, isRecursive: boolean): void {
  const stat = follows ? statSync : lstatSync;
  const [source, target] = [stat(from), stat(to, { throwIfNoEntry: false })];
  if (source.ino === target?.ino) throw coded('ERR_FS_CP_EINVAL', `src and dest cannot be the same ${to}`);
  if (target && source.isDirectory() !== target.isDirectory()) {
    throw source.isDirectory()
      ? coded('ERR_FS_CP_DIR_TO_NON_DIR', `Cannot overwrite non-directory ${to} with directory ${from}`)
      : coded('ERR_FS_CP_NON_DIR_TO_DIR', `Cannot overwrite directory ${to} with non-directory ${from}`);
  }
  if (source.isDirectory() && relative(from, to).split(sep)[0] !== '..')
    throw coded('ERR_FS_CP_EINVAL', `Cannot copy ${from} to a subdirectory of self ${to}`);
  if (source.isDirectory() && !isRecursive)
    throw coded('ERR_FS_EISDIR', `Recursive option not enabled, cannot copy a directory: ${from}`);
  fs.mkdirSync(dirname(resolve(to)), { recursive: true });
}

/** What later versions of Node have moved from JavaScript to the binding. */
export const MOVED: Record<string, (files: Files, args: unknown[]) => unknown> = {
  rmSync: (_, [path]) => remove(String(path)),
  cpSyncCheckPaths: (_, [from, to, follows, isRecursive]) =>
    checkCopy(String(from), String(to), !!follows, !!isRecursive),
  cpSyncOverrideFile(_, [from, to, mode, keepsTimes]) {
    unlinkSync(to as string);
    copyFileSync(from as string, to as string, mode as number);
    const { atime, mtime } = statSync(from as string);
    if (keepsTimes) fs.utimesSync(to as string, atime, mtime);
  },
};

/** With a filter, Node copies a directory in JavaScript. */
function copyWithFilter(_: Files, [from, to, ...rest]: unknown[], native: Native): unknown {
  const options = (typeof rest[0] === 'function' ? {} : rest.shift()) as CopyOptions | undefined;
  return native(from, to, { ...options, filter: options?.filter ?? (() => true) }, ...rest);
}

export function installPastBinding(): void {
  installWholeFiles();
  installDirectories();
  patchForDisks(
    fs,
    'openAsBlob',
    async (_, [path, options]) => new Blob([readFileSync(path as string)], options as object),
  );
  if (!('cpSyncCopyDir' in binding)) return;
  patchForDisks(fs, 'cpSync', copyWithFilter);
  for (const owner of [fs, fs.promises]) patchForDisks(owner, 'cp', copyWithFilter);
}
