// Puts the simulated disk beneath `node:fs`, in the place of its native binding. So Node's own code checks arguments and
// makes handles, streams and `Stats`, however a function was imported or stored.

import fs from 'node:fs';
import { inspect } from 'node:util';
import { InputError } from '../../base/errors.ts';
import { isInPackage } from '../../base/packages.ts';
import type { Scope } from '../../model/host.ts';
import { outside } from '../../platform/in-scope.ts';
import { type Native, patch } from '../../platform/patch.ts';
import { type Call, CALLS } from './calls.ts';
import { Disks } from './disks.ts';
import { codeOf, systemError } from './errors.ts';
import { type Files, FIRST_DESCRIPTOR, shown } from './files.ts';
import { binding, type Request } from './native.ts';
import { scratchOf } from './scratch.ts';

const { accessSync, fstatSync } = fs;
const { O_CREAT, O_TRUNC } = fs.constants;

/** The files that some code sees, unless those are the real ones. */
function filesIn(scope: Scope, first: unknown): Files | undefined {
  const { host, loading } = scope;
  if (host) return Disks.of(host).filesOf(host);
  const path = typeof first === 'string' ? first : undefined;
  if (path) rejectReadByPredicate(scope, path);
  if (!loading || loading.isBench || (typeof first === 'number' && first < FIRST_DESCRIPTOR)) return undefined;
  if (path && !isInPackage(path)) loading.did('uses a file');
  return scratchOf(scope);
}

/** A predicate would get the real file, and so judge something that no node has. */
function rejectReadByPredicate(scope: Scope, path: string): void {
  const owner = scope.hosts?.().find((host) => Disks.of(host).isOwn(host.id, path));
  if (!owner) return;
  throw new InputError(
    `A property uses node:fs on ${shown(path)}, which is on the disk of node "${owner.id}" and not on the real one. ` +
      `Read it with nodes.${owner.id}.disk.read(path).`,
  );
}

/** Wraps a function for code that has a simulated disk. */
export function patchForDisks<Self>(
  owner: object,
  name: string,
  virtual: (files: Files, args: unknown[], native: Native, self: Self) => unknown,
): void {
  patch<Self>(owner, name, (scope, args, native, self) => {
    const files = filesIn(scope, args[0]);
    return files ? virtual(files, args, native, self) : native.apply(self, args);
  });
}

function isReallyOpen(descriptor: number): boolean {
  try {
    return !outside(() => fstatSync(descriptor)).isSocket();
  } catch {
    return false;
  }
}

/** Node leaves it to the binding to check these. A real call that only reads throws the same error. */
function checkArguments(files: Files, { takes, syscall }: Call, [first, second, third]: unknown[]): void {
  if (takes === 'a descriptor') {
    if (typeof first !== 'number' || first !== (first | 0) || first < 0) outside(() => fstatSync(first as number));
    else if (first > 2 && first < FIRST_DESCRIPTOR && isReallyOpen(first))
      files.refuse('uses a file that was opened outside any node');
  }
  const mode = syscall === 'access' ? second : syscall === 'copyfile' ? third : undefined;
  if (mode !== undefined && mode !== ((mode as number) & 7)) outside(() => accessSync('.', mode as number));
}

function answer(files: Files, { syscall, takes, changes, run }: Call, args: unknown[]): unknown {
  const mayChange = changes ?? (syscall === 'open' && ((args[1] as number) & (O_CREAT | O_TRUNC)) !== 0);
  const [path, dest] = takes === 'a descriptor' ? [] : (args as string[]);
  try {
    return files.call(() => run(files, ...(args as never[])), mayChange, takes === 'two paths' ? dest : path);
  } catch (thrown) {
    const template = syscall === 'mkdtemp' ? `${path}XXXXXX` : path;
    throw systemError(codeOf(thrown), syscall, template, takes === 'two paths' ? dest : undefined);
  }
}

/** What names the step in which an asynchronous call is over. */
function wordsFor(files: Files, { syscall, takes, changes }: Call, [first]: unknown[]): string {
  const path = takes === 'a descriptor' ? files.pathOf(first as number) : (first as string);
  return `disk call ${syscall}${changes || path === undefined ? '' : ` ${shown(path)}`}`;
}

/** The call takes effect as its time is up. */
function answerLater(files: Files, call: Call, args: unknown[], done: Request['oncomplete']): void {
  files.later(wordsFor(files, call, args), () => {
    let result: unknown;
    try {
      result = answer(files, call, args);
    } catch (error) {
      return files.isStopped ? undefined : done(error as Error);
    }
    if (result === undefined) done(null);
    else done(null, result);
  });
}

const isRequest = (arg: unknown): boolean => arg === binding.kUsePromises || arg instanceof binding.FSReqCallback;

/** Makes a call in whichever of its three forms its arguments ask for. */
export function make(files: Files, call: Call, given: unknown[]): unknown {
  const paths = { 'a descriptor': 0, 'a path': 1, 'two paths': 2 }[call.takes];
  const args = given.map((arg, index) =>
    index < paths && typeof arg !== 'string' ? Buffer.from(arg as Uint8Array).toString() : arg,
  );
  checkArguments(files, call, args);
  const request = given.find(isRequest) as Request | symbol | undefined;
  if (request === undefined) {
    const result = answer(files, call, args);
    if (result instanceof Float64Array && call.syscall !== 'statfs') binding.statValues.set(result);
    return result;
  }
  if (typeof request !== 'symbol')
    return answerLater(files, call, args, (...outcome) => request.oncomplete(...outcome));
  return new Promise((resolve, reject) =>
    answerLater(files, call, args, (error, result) => (error ? reject(error) : resolve(result))),
  );
}

/** What Node keeps inside a `FileHandle`. */
async function openFileHandle(files: Files, args: unknown[]): Promise<object> {
  const fd = await make(files, CALLS.open, args);
  return {
    fd,
    getAsyncId: () => 0,
    close: () => make(files, CALLS.close, [fd, binding.kUsePromises]),
    readStart: () => files.refuse("calls readableWebStream without { type: 'bytes' }"),
    [inspect.custom]: () => 'FileHandle {}',
  };
}

/** Does something with a descriptor, which it opens and closes if it is given a path. */
function withDescriptor<T>(file: unknown, flags: unknown, mode: unknown, use: (descriptor: number) => T): T {
  if (typeof file === 'number') return use(file);
  const descriptor = binding.open(file, flags, mode) as number;
  try {
    return use(descriptor);
  } finally {
    binding.close(descriptor);
  }
}

const READ_TEXT: Call = {
  ...CALLS.read,
  run: (files, descriptor: number) => files.read(descriptor, Infinity, undefined).toString(),
};

const WRITE_TEXT: Call = {
  ...CALLS.writeString,
  run: (files, descriptor: number, text: string) => files.writeAll(descriptor, Buffer.from(text)),
};

/** Those that are made of other calls. */
const COMPOUND: Record<string, (files: Files, args: unknown[]) => unknown> = {
  openFileHandle,
  readFileUtf8: (files, [file, flags]) => withDescriptor(file, flags, 0o666, (fd) => make(files, READ_TEXT, [fd])),
  writeFileUtf8: (files, [file, text, flags, mode]) =>
    void withDescriptor(file, flags, mode, (fd) => make(files, WRITE_TEXT, [fd, text])),
  internalModuleStat({ disk }, args) {
    const inode = disk.peek(args.findLast((arg) => typeof arg === 'string')!);
    return inode ? Number(inode.kind === 'directory') : -2;
  },
};

/** These only read, and only Node's loader of modules calls them. */
const OF_THE_LOADER = new Set(['internalModuleReadJSON', 'legacyMainResolve', 'getFormatOfExtensionlessFile']);

/** Whatever the binding has beyond these and `more` is refused. */
export function installBinding(more: typeof COMPOUND): void {
  for (const [name, native] of Object.entries(binding)) {
    if (typeof native !== 'function' || OF_THE_LOADER.has(name)) continue;
    const refusal = (files: Files): never => files.refuse(`uses ${name}, which this version of Node has added to fs`);
    const call = Object.hasOwn(CALLS, name) && ((files: Files, args: unknown[]) => make(files, CALLS[name], args));
    if (/^[A-Z]/.test(name)) patchForDisks(native.prototype as object, 'run', refusal);
    else patchForDisks(binding, name, call || (COMPOUND[name] ?? more[name] ?? refusal));
  }
}
