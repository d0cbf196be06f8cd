import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../base/errors.ts';
import { readJson, writeText } from '../base/files.ts';
import { requireShape, strict } from '../base/schema.ts';
import type { Schedule } from '../model/schedule.ts';
import { scheduleSchema } from './schedule-schema.ts';
import type { StepPrint } from '../checks/fingerprint.ts';

export const FORMAT: number = 3;
/** A longer run is saved with the prints of its first steps only. */
export const MAX_SAVED_STEPS = 5000;

/** What a schedule file holds. */
export interface SavedSchedule {
  /** Each format only allows more than the one before, so an older file reads as it is. */
  readonly format: number;
  readonly scenario: string;
  /** The module that exports the scenario, relative to the project's root. A catalogue scenario has none. */
  readonly module?: string;
  /** The property that the run violated. */
  readonly property?: string;
  readonly schedule: Schedule;
  /** The steps of the saved run, by which a replay notices that the machines have changed. */
  readonly steps?: readonly StepPrint[];
}

export const savedSchema: z.ZodType<SavedSchedule> = strict({
  format: z.literal([1, 2, FORMAT], `Expected "format": ${FORMAT}. Is this a schedule file?`),
  scenario: z.string(),
  module: z.string().optional(),
  property: z.string().optional(),
  schedule: scheduleSchema,
  steps: z.array(z.tuple([z.number(), z.string(), z.string(), z.string(), z.number()])).optional(),
});

export function readSchedule(file: string): SavedSchedule {
  const data = readJson(file, 'schedule file');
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

/** A scenario's name as the start of a file name. */
export function stemOf(scenario: string): string {
  return (
    scenario
      .replace(/[^\p{L}\p{N}]+/gu, '-')
      .replace(/^-|-$/g, '')
      .slice(0, 40) || 'scenario'
  );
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
  const own = names.filter((name) => name.startsWith(`${stemOf(scenario)}-`) && /^[^.]+\.json$/.test(name));
  return own.toSorted().map((name) => join(folder, name));
}
