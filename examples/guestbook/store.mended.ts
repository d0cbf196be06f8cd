import { closeSync, fsyncSync, openSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

export { load } from './store.ts';

function sync(path: string): void {
  const descriptor = openSync(path, 'r');
  fsyncSync(descriptor);
  closeSync(descriptor);
}

/** The file is the old one or the new one at every moment, and the new one is on the disk when this returns. */
export function save(file: string, entries: Record<string, string>): void {
  writeFileSync(`${file}.new`, JSON.stringify(entries));
  sync(`${file}.new`);
  renameSync(`${file}.new`, file);
  sync(dirname(file));
}
