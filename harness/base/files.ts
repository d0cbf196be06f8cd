import { readFileSync, statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { InputError, messageOf } from './errors.ts';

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

/** Writes a file whole or not at all, and makes its folder. */
export async function writeText(folder: string, name: string, text: string): Promise<string> {
  const file = join(folder, name);
  try {
    await mkdir(folder, { recursive: true });
    await writeFileAtomic(file, text);
  } catch (error) {
    throw new InputError(`Cannot write ${file}: ${messageOf(error)}.`);
  }
  return file;
}
