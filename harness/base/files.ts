import { randomUUID } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { chmod, mkdir, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError, isInputError, messageOf } from './errors.ts';

/** Where schedules, shard results and pages are saved. */
export const DEFAULT_OUT = '.statequake';

const MAX_FILE_BYTES = 64 * 2 ** 20;

/**
 * Reads a text file of bounded size. `what` names it in errors.
 *
 * @example const table = readText('latencies.csv', 'table of latencies');
 */
export function readText(file: string, what: string): string {
  try {
    if (statSync(file).size > MAX_FILE_BYTES)
      throw new Error(`it is over the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB`);
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const causes: Record<string, string> = {
      ENOENT: 'there is no such file',
      EISDIR: 'it is a folder',
      ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text. Save it as UTF-8',
    };
    throw new InputError(
      `Cannot read the ${what} ${file}: ${causes[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error)}.`,
    );
  }
}

export function readJson(file: string, what: string): unknown {
  const text = readText(file, what);
  try {
    return JSON.parse(text) as unknown;
  } catch (error) {
    throw new InputError(
      `The ${what} ${file} is cut short or is not JSON (${messageOf(error)}). Mend it or make it again.`,
    );
  }
}

/** A file's new text, which lies under another name until all of it is on the disk. */
interface Draft {
  readonly path: string;
  readonly target: string;
}

/**
 * Writes some files, given by name, and makes their folder. None is replaced until all have been written whole. That is
 * when `makeRoom` is called, which must take away whatever has one of the names.
 */
export async function writeTexts(
  folder: string,
  texts: Readonly<Record<string, string>>,
  makeRoom?: () => Promise<void>,
): Promise<void> {
  const drafts: Draft[] = [];
  let file = join(folder, Object.keys(texts)[0] ?? '');
  try {
    await mkdir(folder, { recursive: true });
    for (const [name, text] of Object.entries(texts)) {
      file = join(folder, name);
      const old = makeRoom ? undefined : await stat(file).catch(() => undefined);
      const target = old ? await realpath(file) : file;
      const path = join(dirname(target), `.${randomUUID()}.tmp`);
      drafts.push({ path, target });
      await writeFile(path, text, { flush: true });
      if (old) await chmod(path, old.mode).catch(() => {});
    }
    await makeRoom?.();
    for (const { path, target } of drafts) await rename(path, (file = target));
  } catch (error) {
    await Promise.allSettled(drafts.map(({ path }) => rm(path)));
    throw isInputError(error) ? error : new InputError(`Cannot write ${file}: ${messageOf(error)}.`);
  }
}

/** Writes a file whole or not at all, and makes its folder. Returns its path. */
export async function writeText(folder: string, name: string, text: string): Promise<string> {
  await writeTexts(folder, { [name]: text });
  return join(folder, name);
}
