import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { mkdir, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { InputError, messageOf } from '../errors.ts';
import { requireShape, strict } from '../schema.ts';
import type { StepPrint } from '../trace/fingerprint.ts';
import type { Schedule } from './schedule.ts';
import { scheduleSchema } from './schema.ts';

export const FORMAT = 1;
export const MAX_FILE_BYTES = 64 * 2 ** 20;
/** A longer run is saved with the prints of its first steps only. */
export const MAX_SAVED_STEPS = 5000;

/** What a schedule file holds. */
export interface SavedSchedule {
  readonly format: typeof FORMAT;
  readonly scenario: string;
  /** The module that exports the scenario, relative to the project's root. A catalogue scenario has none. */
  readonly module?: string;
  /** The property that the run violated. */
  readonly property?: string;
  readonly schedule: Schedule;
  /** The steps of the saved run, by which a replay notices that the machines have changed. */
  readonly steps?: readonly StepPrint[];
}

const savedSchema: z.ZodType<SavedSchedule> = strict({
  format: z.literal(FORMAT, `Expected "format": ${FORMAT}. Is this a schedule file?`),
  scenario: z.string(),
  module: z.string().optional(),
  property: z.string().optional(),
  schedule: scheduleSchema,
  steps: z.array(z.tuple([z.number(), z.string(), z.string(), z.string(), z.number()])).optional(),
});

/** Reads a text file of bounded size. `what` names it in errors. */
export function readTextSync(file: string, what: string): string {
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

export async function readText(file: string, what: string): Promise<string> {
  return readTextSync(file, what);
}

export async function readJson(file: string, what: string): Promise<unknown> {
  const text = await readText(file, what);
  try {
    return JSON.parse(text) as unknown;
  } catch (error) {
    throw new InputError(
      `The ${what} ${file} is cut short or is not JSON (${messageOf(error)}). Restore it or make it again.`,
    );
  }
}

export async function readSchedule(file: string): Promise<SavedSchedule> {
  const data = await readJson(file, 'schedule file');
  const format = (data as { format?: unknown } | null)?.format;
  if (typeof format === 'number' && format > FORMAT) {
    throw new InputError(
      `${file} has the newer format ${format}, and this version reads format ${FORMAT}. Upgrade statequake.`,
    );
  }
  if (format === undefined)
    throw new InputError(`${file} is not a schedule file: it has no "format". Use one that check saved.`);
  return requireShape(savedSchema, data, `The schedule file ${file} has the wrong shape`);
}

/** JSON with one fault or step a line, which reads and diffs well. */
function serialise({ schedule, steps, ...head }: SavedSchedule): string {
  const field = (indent: string, key: string, text: string): string => `${indent}${JSON.stringify(key)}: ${text}`;
  const fields = (indent: string, object: object): string[] =>
    Object.entries(object)
      .filter(([, value]) => value !== undefined)
      .map(([key, value]: [string, unknown]) => {
        if (!Array.isArray(value) || value.length === 0) return field(indent, key, JSON.stringify(value));
        return field(
          indent,
          key,
          `[\n${value.map((item) => `${indent}  ${JSON.stringify(item)}`).join(',\n')}\n${indent}]`,
        );
      });
  const inner = field('  ', 'schedule', `{\n${fields('    ', schedule).join(',\n')}\n  }`);
  return `{\n${[...fields('  ', head), inner, ...fields('  ', { steps })].join(',\n')}\n}\n`;
}

function stemOf(scenario: string): string {
  return (
    scenario
      .replace(/[^\p{L}\p{N}]+/gu, '-')
      .replace(/^-|-$/g, '')
      .slice(0, 40) || 'scenario'
  );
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

/** Saves a schedule under a name made from its content, so that it never replaces a different one. Returns the path. */
export async function writeSchedule(folder: string, saved: SavedSchedule): Promise<string> {
  const text = serialise({ ...saved, steps: saved.steps?.slice(0, MAX_SAVED_STEPS) });
  const stem = `${stemOf(saved.scenario)}-${createHash('sha256').update(text).digest('hex').slice(0, 10)}`;
  for (let copy = 1; ; copy++) {
    const name = `${stem}${copy > 1 ? `-${copy}` : ''}.json`;
    // A file of that name differs only if someone has edited it.
    const existing = await readFile(join(folder, name), 'utf8').catch(() => text);
    if (existing === text) return writeText(folder, name, text);
  }
}

/** The files in a folder whose names say that they may be schedules of a scenario. */
export async function listSchedules(folder: string, scenario: string): Promise<string[]> {
  const names = await readdir(folder).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return [];
    throw new InputError(`Cannot read the folder ${folder}: ${error.message}.`);
  });
  const own = names.filter((name) => name.startsWith(`${stemOf(scenario)}-`) && name.endsWith('.json'));
  return own.toSorted().map((name) => join(folder, name));
}
