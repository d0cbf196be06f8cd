import { readFileSync, writeFileSync } from 'node:fs';

export function load(file: string): Record<string, string> {
  return JSON.parse(readFileSync(file, 'utf8'));
}

export function save(file: string, entries: Record<string, string>): void {
  // The bug: this empties the file before it writes, and nothing waits for the disk.
  writeFileSync(file, JSON.stringify(entries));
}
