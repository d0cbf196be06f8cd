import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A file in a folder of its own, which is removed when the test ends. */
export function scratchFile(text: string, name = 'updates.csv'): string {
  const folder = mkdtempSync(join(tmpdir(), 'statequake-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}
