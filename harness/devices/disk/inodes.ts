// Files, directories and symbolic links. One that has a `real` path starts as a copy of what is there, which is made when
// it is first needed. This is the only file of the disk that touches the real one, and it only reads.

import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import { hashText } from '../../base/hash.ts';
import { START_DATE } from '../../model/host.ts';
import { outside } from '../../platform/in-scope.ts';
import { fail } from './errors.ts';

export const IS_WINDOWS = sep === '\\';

const [UID, GID] = [process.getuid?.() ?? 0, process.getgid?.() ?? 0];

// A test may replace these with spies.
const { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync } = fs;

function really<T>(read: () => T): T {
  try {
    return outside(read);
  } catch (error) {
    return fail((error as NodeJS.ErrnoException).code ?? 'EIO');
  }
}

/** Hears of a change to an inode or, with a `name`, to one of its entries. */
export type Listener = (event: 'change' | 'rename', name: string) => void;

abstract class Attributes {
  nlink = 0;
  uid = UID;
  gid = GID;
  atime: number;
  mtime: number;
  ctime: number;
  /** Where it was last given a name. */
  parent: Directory | undefined = undefined;
  name = '';
  listeners: Set<Listener> | undefined = undefined;
  /** Whether it is anything but an unchanged copy of a real one. */
  isOwn: boolean;

  constructor(
    readonly ino: number,
    public permissions: number,
    readonly birthtime: number,
    protected real?: string,
  ) {
    this.atime = this.mtime = this.ctime = birthtime;
    this.isOwn = real === undefined;
  }

  get path(): string {
    const { parent, name } = this;
    return parent ? parent.pathOf(name) : sep;
  }
}

const EMPTY = Buffer.alloc(0);

export class File extends Attributes {
  readonly kind = 'file';
  /** The real file's, until that has been read. */
  size = 0;
  /** It may be longer than the file. */
  private buffer: Buffer = EMPTY;
  private decoded: string | undefined = undefined;

  /** They are valid until it next changes. */
  get bytes(): Buffer {
    const { real } = this;
    if (real !== undefined) {
      this.buffer = really(() => readFileSync(real));
      this.size = this.buffer.length;
      this.real = undefined;
    }
    return this.buffer.subarray(0, this.size);
  }

  get text(): string {
    return (this.decoded ??= this.bytes.toString());
  }

  resize(size: number): void {
    const { bytes } = this;
    if (size > this.buffer.length) bytes.copy((this.buffer = Buffer.allocUnsafe(Math.max(size, 2 * bytes.length))));
    if (size > bytes.length) this.buffer.fill(0, bytes.length, size);
    this.size = size;
    this.decoded = undefined;
    this.isOwn = true;
  }

  put(at: number, bytes: Uint8Array): void {
    this.resize(Math.max(this.bytes.length, at + bytes.length));
    this.buffer.set(bytes, at);
  }
}

export class Link extends Attributes {
  readonly kind = 'link';
  target = '';
}

/** A socket, or a real device or pipe. Only its name is simulated. */
export class Special extends Attributes {
  readonly kind = 'special';
  type = 0;
}

let temporary: string | undefined;

/** Other programs come and go in the real folder for temporary files, so a listing of it has only what nodes have met. */
const isListed = (real: string): boolean =>
  real !== (temporary ??= really(() => realpathSync(tmpdir()))) || real === process.cwd();

export class Directory extends Attributes {
  readonly kind = 'directory';
  /** A name without an inode is known not to be there. */
  private readonly entries = new Map<string, Inode | undefined>();

  pathOf(name: string): string {
    return this.parent ? this.path + sep + name : IS_WINDOWS ? name : sep + name;
  }

  get(name: string): Inode | undefined {
    const { real, entries } = this;
    if (real !== undefined && !entries.has(name))
      this.set(name, copyOf(IS_WINDOWS && !this.parent ? name + sep : join(real, name)));
    return entries.get(name);
  }

  set(name: string, inode: Inode | undefined): void {
    const old = this.entries.get(name);
    if (old) old.nlink--;
    this.entries.set(name, inode);
    if (!inode) return;
    inode.nlink++;
    inode.parent = this;
    inode.name = name;
  }

  /** Those that it has met so far. */
  known(): [name: string, Inode][] {
    return [...this.entries].filter((entry): entry is [string, Inode] => entry[1] !== undefined);
  }

  /** All its entries, in the order of their names. */
  list(): [name: string, Inode][] {
    const { real } = this;
    if (real !== undefined && isListed(real)) for (const name of really(() => readdirSync(real))) this.get(name);
    return this.known().sort(([a], [b]) => (a < b ? -1 : 1));
  }
}

export type Inode = File | Directory | Link | Special;

/** Its number and times do not depend on the computer, so that a run does not. */
function copyOf(real: string): Inode | undefined {
  const stats = really(() => lstatSync(real, { throwIfNoEntry: false }));
  if (!stats) return undefined;
  const made = [2 ** 32 + (hashText(real) >>> 0), stats.mode & 0o7777, START_DATE, real] as const;
  if (stats.isDirectory()) return new Directory(...made);
  if (stats.isFile()) return Object.assign(new File(...made), { size: stats.size });
  if (stats.isSymbolicLink()) return Object.assign(new Link(...made), { target: really(() => readlinkSync(real)) });
  return Object.assign(new Special(...made), { type: stats.mode & fs.constants.S_IFMT });
}
