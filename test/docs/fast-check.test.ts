// What users copy has to run on fast-check 4 and 5. Version 5 needs Node 22, so the other tests run only on 4.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/cli.ts';

/** The exports of fast-check 4.11 that 5.0 lacks. */
const GONE = 'default|Stream|stream|infiniteStream|check|defaultReportMessage|asyncDefaultReportMessage';
const ONLY_IN_4 = new RegExp(String.raw`\bimport (?!\* as fc from)[^;]*'fast-check'|\bfc\.(${GONE})\b`, 'g');

const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');
const filesIn = (...folders: string[]) =>
  folders
    .flatMap((folder) =>
      readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
    )
    .filter((file) => /\.(md|[jt]s)$/.test(file));
const examplesIn = (file: string) => (read(file).match(/@example[^]*?\*\//g) ?? []).join(';');

test('the manual, the examples, TSDoc and what init writes use only what both versions have', () => {
  const texts = [
    ...['README.md', ...filesIn('docs', 'examples', 'templates', 'harness/init')].map((file) => [file, read(file)]),
    ...filesIn('harness', 'net').map((file) => [file, examplesIn(file)]),
  ];
  expect(texts.flatMap(([file, text]) => text.match(ONLY_IN_4)?.map((use) => `${file}: ${use}`) ?? [])).toEqual([]);
});

test('a default import and a missing export are found', () => {
  const text = "import * as fc from 'fast-check'; fc.string(); import fc from 'fast-check'; fc.stream(values);";
  expect(text.match(ONLY_IN_4)).toEqual(["import fc from 'fast-check'", 'fc.stream']);
});
