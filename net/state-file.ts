// The file in which a node keeps what outlives its process.

import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fsyncSync,
  openSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Snapshot } from 'xstate';
import type { Codec } from './codec.ts';
import type { SavedTimer } from './timers.ts';

/** What the next start begins from: an input, or else a snapshot. */
export interface Origin {
  readonly input?: unknown;
  readonly snapshot?: Snapshot<unknown>;
  readonly timers?: readonly SavedTimer[];
}

export class StateFile {
  readonly path: string;
  /** What the file is known to hold for good. What a start finds there may not have been synced yet. */
  private saved: string | undefined;

  constructor(
    path: string,
    private readonly node: string,
    private readonly codec: Codec,
  ) {
    this.path = resolve(path);
  }

  /** Undefined if nothing has been saved. */
  read(): Origin | undefined {
    const { path, node } = this;
    try {
      accessSync(dirname(path), constants.W_OK);
      if (!existsSync(path)) return undefined;
      const { node: owner, ...origin } = Object(this.codec.decode(new TextDecoder().decode(readFileSync(path))));
      if (typeof owner !== 'string') throw new Error('it is not the state of a node');
      if (owner !== node) throw new Error(`it is the state of ${JSON.stringify(owner)}`);
      return origin as Origin;
    } catch (error) {
      throw new Error(`Node '${node}' cannot keep its state in ${path}: ${(error as Error).message}`, { cause: error });
    }
  }

  textOf(origin: Origin): string {
    return this.codec.encode({ node: this.node, ...origin }, `Node '${this.node}' cannot save its state`);
  }

  /** A loss of power leaves the old text or the new one, and once this has returned, the new one. */
  write(text: string): void {
    if (text === this.saved) return;
    this.saved = undefined;
    writeFileSync(`${this.path}.new`, Buffer.from(text), { flush: true, mode: 0o600 });
    renameSync(`${this.path}.new`, this.path);
    // Windows cannot sync a folder.
    if (process.platform !== 'win32') {
      const folder = openSync(dirname(this.path), 'r');
      try {
        fsyncSync(folder);
      } finally {
        closeSync(folder);
      }
    }
    this.saved = text;
  }
}
