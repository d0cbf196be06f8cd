// Replaces one report of `claims` with another, in a folder that may also hold the user's own files.

import { createHash } from 'node:crypto';
import type { Dirent } from 'node:fs';
import { access, constants, mkdir, mkdtemp, readdir, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, messageOf, writeTexts } from '../harness/base/index.ts';

export const PAGE = 'claims.html';
/** The checksum and name of each file of the report, as `sha256sum` prints them. */
const CHECKSUMS = '.claims.sha256';

export interface SetAside {
  readonly folder: string;
  readonly names: readonly string[];
}

const checksumOf = (content: string | Buffer): string => createHash('sha256').update(content).digest('hex');

function cannotWrite(folder: string, error: unknown): InputError {
  return new InputError(`Cannot write in the folder "${folder}": ${messageOf(error)}. Choose another with --out.`);
}

/** Finds out before the long work, not after it. */
export async function requireWritable(folder: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    await access(folder, constants.W_OK);
  } catch (error) {
    throw cannotWrite(folder, error);
  }
}

/** The files of the report in a folder, each with its checksum. Version 0.2 kept none, but its page links to its data. */
async function earlierFiles(folder: string): Promise<Map<string, string | undefined>> {
  const [page, list] = await Promise.all(
    [PAGE, CHECKSUMS].map((name) => readFile(join(folder, name), 'utf8').catch(() => '')),
  );
  const links = page.includes('<title>Statequake claims</title>') ? page.matchAll(/<a href="([^"]+\.csv)">/g) : [];
  return new Map([
    ...Array.from(links, ([, name]) => [name, undefined] as const),
    ...Array.from(list.matchAll(/^(\w{64}) {2}(.+)$/gm), ([, checksum, name]) => [name, checksum] as const),
  ]);
}

/** Clears the earlier report and the names that the new one needs. Only a file that is just as it was written is deleted. */
async function makeRoom(folder: string, needed: readonly string[]): Promise<SetAside | undefined> {
  const earlier = await earlierFiles(folder);
  const isInTheWay = (entry: Dirent): boolean =>
    !entry.isDirectory() && (earlier.has(entry.name) || needed.includes(entry.name));
  const names: string[] = [];
  for (const entry of (await readdir(folder, { withFileTypes: true })).filter(isInTheWay)) {
    const file = join(folder, entry.name);
    if (entry.isFile() && earlier.get(entry.name) === checksumOf(await readFile(file))) await rm(file);
    else names.push(entry.name);
  }
  if (names.length === 0) return undefined;
  const aside = await mkdtemp(join(folder, 'earlier-'));
  for (const name of names) await rename(join(folder, name), join(aside, name));
  return { folder: aside, names };
}

/** Writes a report's files, given by name. Returns those that it had to move out of the way, if any. */
export async function replaceReport(folder: string, files: Record<string, string>): Promise<SetAside | undefined> {
  const checksums = Object.entries(files).map(([name, text]) => `${checksumOf(text)}  ${name}\n`);
  let aside: SetAside | undefined;
  // The list comes first, so that an interrupted report is cleared too.
  await writeTexts(folder, { [CHECKSUMS]: checksums.join(''), ...files }, async () => {
    aside = await makeRoom(folder, Object.keys(files)).catch((error: unknown) =>
      Promise.reject(cannotWrite(folder, error)),
    );
  });
  return aside;
}
