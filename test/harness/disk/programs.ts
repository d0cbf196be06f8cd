// Random programs of calls to `node:fs`, each in any of its three forms, on a few paths that get in each other's way.

import fs from 'node:fs';
import { promisify } from 'node:util';
import fc from 'fast-check';

const NAMES = ['a', 'b', 'old', 'dir', 'dir/a', 'dir/old', 'dir/sub', 'dir/sub/a', 'link', 'link/a', 'new/a'];
const ODD = ['dir/', 'a/', 'old/', 'dir/.', 'dir/../a', 'link/../b', 'old/a', 'dir//a'];
const FLAGS = ['r', 'r+', 'w', 'w+', 'wx', 'a', 'a+', 'ax', 'as'];

class Path {
  constructor(readonly name: string) {}
}

/** One of the descriptors that the program has opened, which it may have closed. */
class Descriptor {
  constructor(readonly index: number) {}
}

const plain = fc.constantFrom(...NAMES).map((name) => new Path(name));
const path = fc.oneof(
  { weight: 6, arbitrary: plain },
  fc.constantFrom(...ODD).map((name) => new Path(name)),
);
const fd = fc.nat(3).map((index) => new Descriptor(index));
const text = fc.constantFrom('', 'x', 'hello', 'ünï\n', '0123456789');
const bytes = text.map((one) => Buffer.from(one));
const position = fc.constantFrom(null, 0, 2, 14);
const one = <T>(...values: T[]) => fc.constantFrom(...values);

const CALLS: [name: string, ...args: fc.Arbitrary<unknown>[]][] = [
  ['open', path, one(...FLAGS)],
  ['open', plain, one('r+', 'w+', 'a+')],
  ['open', plain, one('r+', 'w+', 'a+')],
  ['close', fd],
  ['write', fd, text, position],
  ['writev', fd, fc.array(bytes, { minLength: 1, maxLength: 3 }), position],
  ['read', fd, fc.constant('buffer'), one(0, 1), one(1, 7), position],
  ['ftruncate', fd, one(0, 3, 20)],
  ['fstat', fd],
  ['fsync', fd],
  ['readFile', path, one('utf8', 'hex', undefined)],
  ['writeFile', path, fc.oneof(text, bytes), one(undefined, { flag: 'wx' }, { flush: true }, { mode: 0o600 })],
  ['appendFile', path, text],
  ['truncate', path, one(0, 2, 9)],
  ['rename', path, path],
  ['link', plain, path],
  ['symlink', one('a', 'dir', 'link', 'dir/sub', 'nothing'), path],
  ['readlink', path],
  ['realpath', plain],
  ['unlink', path],
  ['mkdir', path],
  ['mkdir', plain, one({ recursive: true })],
  ['rmdir', path],
  ['rm', plain, one({}, { force: true }, { recursive: true }, { recursive: true, force: true })],
  ['readdir', path, one(undefined, { withFileTypes: true })],
  ['stat', path, one({}, { throwIfNoEntry: false })],
  ['lstat', path],
  ['access', path],
  ['chmod', path, one(0o700, 0o755)],
  ['copyFile', plain, plain, one(0, fs.constants.COPYFILE_EXCL)],
];

const call = fc.oneof(
  ...CALLS.map(([name, ...args]) =>
    fc.record({ name: fc.constant(name), form: one('sync', 'callback', 'promise'), args: fc.tuple(...args) }),
  ),
);

export const programs = (seed: number, numRuns: number) =>
  fc.sample(fc.array(call, { minLength: 30, maxLength: 30 }), { seed, numRuns });

export type Program = ReturnType<typeof programs>[number];

function described(result: unknown): unknown {
  if (Array.isArray(result)) return result.map(described);
  if (result instanceof fs.Dirent) return [result.name, result.isFile(), result.isDirectory(), result.isSymbolicLink()];
  if (!(result instanceof fs.Stats)) return result;
  return result.isDirectory() ? [result.mode] : [result.mode, result.size, result.nlink];
}

/** Runs a program in a directory, and says what came of each call. */
export async function perform(program: Program, directory: string): Promise<string[]> {
  const api = fs as unknown as Record<string, (...args: unknown[]) => unknown> & { promises: typeof api };
  const open: number[] = [];
  const closed = 2 ** 30;
  const log: string[] = [];
  for (const { name, form, args: given } of program) {
    const args = given.map((arg) => {
      if (arg instanceof Descriptor) return open[arg.index % open.length] ?? closed;
      return arg instanceof Path ? `${directory}/${arg.name}` : arg === 'buffer' ? Buffer.alloc(8, '-') : arg;
    });
    const hasPromise = form === 'promise' && name !== 'open' && !(given[0] instanceof Descriptor);
    let outcome: unknown;
    try {
      const code = form === 'sync' ? api[`${name}Sync`] : hasPromise ? api.promises[name] : promisify(api[name]);
      const result = await code(...args);
      if (name === 'open') open.push(result as number);
      else outcome = [described(result), name === 'read' && args[1]];
      if (name === 'close') open[open.indexOf(args[0] as number)] = closed;
    } catch (error) {
      // Node's three forms differ in the error of a recursive `mkdir` through a link that leads nowhere.
      outcome =
        name === 'mkdir' && args[1]
          ? 'fails'
          : [String(error), Object.entries(error as object).sort(([a], [b]) => a.localeCompare(b))];
    }
    log.push(`${form} ${name} ${JSON.stringify(given)}: ${JSON.stringify(outcome)}`);
  }
  for (const descriptor of open) if (descriptor !== closed) fs.closeSync(descriptor);
  return log;
}
