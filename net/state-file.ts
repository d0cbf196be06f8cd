// The file in which a node keeps what outlives its process. It holds a checksum, a space and the state.

import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { AnyActor } from 'xstate';
import type { Codec } from './codec.ts';
import type { NodeOptions } from './options.ts';
import { type SavedTimer, timersOf } from './timers.ts';

/** What a start begins from: an input, or else a snapshot. */
export interface Origin {
  readonly input?: unknown;
  readonly snapshot?: unknown;
  readonly timers?: SavedTimer[];
}

const checksumOf = (text: string): string => createHash('sha256').update(text).digest('hex');

/** A loss of power leaves the old text or the new one, and once this has returned, the new one. */
function replace(path: string, text: string): void {
  fs.writeFileSync(`${path}.new`, Buffer.from(text), { flush: true, mode: 0o600 });
  fs.renameSync(`${path}.new`, path);
  // Windows cannot sync a folder.
  if (process.platform === 'win32') return;
  const folder = fs.openSync(dirname(path), 'r');
  try {
    fs.fsyncSync(folder);
  } finally {
    fs.closeSync(folder);
  }
}

export class StateFile {
  readonly path: string;
  private unsaved: Origin | undefined;
  /** What the file is known to hold for good. What a start finds there may not have been synced yet. */
  private saved: string | undefined;

  constructor(
    private readonly options: NodeOptions,
    private readonly codec: Codec,
  ) {
    this.path = resolve(options.file!);
  }

  /** Undefined if nothing has been saved. */
  read(): Origin | undefined {
    const { path } = this;
    try {
      fs.accessSync(dirname(path), fs.constants.W_OK);
      if (!fs.existsSync(path)) return undefined;
      const [, checksum, text = ''] = /^(\w+) (.*)$/s.exec(fs.readFileSync(path, 'utf8').trim()) ?? [];
      if (checksum !== checksumOf(text)) throw new Error('it is damaged, or is not the state of a node');
      const { node, ...origin } = this.codec.decode(text) as Origin & { node: string };
      if (node !== this.options.id) throw new Error(`it is the state of ${JSON.stringify(node)}`);
      return origin;
    } catch (error) {
      throw this.unusable(error);
    }
  }

  unusable(cause: unknown): Error {
    return new Error(`Node '${this.options.id}' cannot start from ${this.path}: ${(cause as Error).message}`, {
      cause,
    });
  }

  /** Takes what is to be kept of the root as it is now. A stopped snapshot would be restored as stopped. */
  note(root: AnyActor): void {
    const { restart, rearmTimers } = this.options;
    const last = root.getSnapshot();
    if (last.status === 'stopped' || last.status === 'error') return;
    if (typeof restart === 'function') this.unsaved = { input: restart(last) };
    else this.unsaved = { snapshot: root.getPersistedSnapshot(), timers: rearmTimers ? timersOf(root) : [] };
  }

  /** Saves what was last noted. It returns the disk's error, if there is one. */
  save(): Error | undefined {
    const { id, restart } = this.options;
    if (!this.unsaved) return undefined;
    const text = this.codec.encode(
      { node: id, ...this.unsaved },
      `Node '${id}' cannot save its state`,
      restart === 'snapshot',
    );
    try {
      if (text !== this.saved) replace(this.path, `${checksumOf(text)} ${text}\n`);
      [this.saved, this.unsaved] = [text, undefined];
      return undefined;
    } catch (error) {
      this.saved = undefined;
      return error as Error;
    }
  }
}
