// The changes that a disk can undo, and so lose.

import type { Directory, File, Inode } from './inodes.ts';

export class Write {
  readonly kind = 'write';
  /** A sync of it has failed, and so no later one will try again. */
  isAbandoned = false;
  private covered!: Buffer;
  private sizeBefore = 0;

  constructor(
    readonly file: File,
    public at: number,
    readonly bytes: Buffer,
    readonly isAppend = false,
  ) {}

  get end(): number {
    return this.at + this.bytes.length;
  }

  apply(): void {
    const before = this.file.bytes;
    this.covered = Buffer.from(before.subarray(this.at, this.end));
    this.sizeBefore = before.length;
    this.file.put(this.at, this.bytes);
  }

  undo(): void {
    const { file, at, end, covered, sizeBefore } = this;
    // Only an abandoned one can lie before bytes that stay.
    if (file.size > Math.max(end, sizeBefore)) file.put(at, Buffer.alloc(end - at));
    else file.resize(sizeBefore);
    if (covered.length > 0) file.put(at, covered);
  }
}

export class Truncation {
  readonly kind = 'truncation';
  private cut!: Buffer;
  private sizeBefore = 0;

  constructor(
    readonly file: File,
    private readonly size: number,
  ) {}

  apply(): void {
    const { bytes } = this.file;
    this.cut = Buffer.from(bytes.subarray(this.size));
    this.sizeBefore = bytes.length;
    this.file.resize(this.size);
  }

  undo(): void {
    this.file.resize(this.sizeBefore);
    if (this.cut.length > 0) this.file.put(this.size, this.cut);
  }
}

/** One name in one directory, and what it is to stand for. */
export interface Slot {
  readonly directory: Directory;
  readonly name: string;
  readonly inode: Inode | undefined;
}

/** Names are given or taken away, all at once. */
export class Naming {
  readonly kind = 'naming';
  private readonly before: readonly (Inode | undefined)[];

  constructor(readonly slots: readonly Slot[]) {
    this.before = slots.map(({ directory, name }) => directory.get(name));
  }

  apply(): void {
    for (const { directory, name, inode } of this.slots) directory.set(name, inode);
  }

  undo(): void {
    this.slots.forEach(({ directory, name }, index) => directory.set(name, this.before[index]));
  }

  touches(directory: Inode | undefined): boolean {
    return this.slots.some((slot) => slot.directory === directory);
  }

  private get movesDirectory(): boolean {
    return this.slots.length > 1 && this.before[0]?.kind === 'directory';
  }

  /** Whether it would make no sense on a disk that lacks an earlier one. */
  needs(earlier: Naming): boolean {
    const isShared = ({ directory, name }: Slot): boolean =>
      earlier.slots.some((slot) => slot.directory === directory && slot.name === name);
    return (
      this.slots.some(isShared) ||
      earlier.touches(this.before.at(-1)) ||
      (this.movesDirectory && earlier.movesDirectory)
    );
  }
}

export type Change = Write | Truncation | Naming;
