// The papers' pages show commands without their output, and give the verdict of a check in a comment.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { check, run } from 'statequake';
import { expect, test } from 'vitest';
import { catalogue } from '../../properties/index.ts';
import { ROOT, scratch, statequake, writeFiles } from '../support/cli.ts';

const pages = ['papers.md', ...readdirSync(join(ROOT, 'docs/protocols')).map((name) => `protocols/${name}`)];
const text = pages.map((page) => readFileSync(join(ROOT, 'docs', page), 'utf8')).join('');
const valueOf = (given: string) => (/^(\d+|true|false)$/.test(given) ? JSON.parse(given) : given);
const checks = Array.from(
  text.matchAll(/^statequake check (\S+)(.*?) +# (holds|violated)(?:: (\w+))?$/gm),
  ([, name, flags, verdict, finding]) => ({
    name,
    scenario: catalogue.find((entry) => entry.name === name)!,
    params: Object.fromEntries(Array.from(flags.matchAll(/(\w+)=(\S+)/g), ([, key, value]) => [key, valueOf(value)])),
    verdict,
    finding,
  }),
);
const saidTo = (expected: string) => checks.filter(({ verdict }) => verdict === expected);

test('every check that is shown has a verdict', () => {
  expect(checks).toHaveLength(text.match(/^statequake check /gm)!.length);
});

// Other tests search these scenarios, so one run is enough to show that the parameters are right.
test.each(saidTo('holds'))('$name holds with $params', async ({ scenario, params }) => {
  expect((await run(scenario, { params })).verdict).toBe('holds');
});

test.each(saidTo('violated'))('$name is violated with $params', async ({ scenario, params, finding }) => {
  const { report } = await check(scenario, { params, shrink: false, workers: 1, out: scratch() });
  expect(report).toMatch(new RegExp(`^✗ .*: violated${finding ? `[^]*Finding ${finding} ` : ''}`));
});

test('the sites that are shown get their configuration', () => {
  const cwd = scratch();
  writeFiles(cwd, { 'sites.csv': /^```csv\n([^`]*)/m.exec(text)![1] });
  expect(statequake(cwd, /^statequake (ldmd .*)/m.exec(text)![1].split(' ')).status).toBe(0);
  expect(readFileSync(join(cwd, 'conf/a.example.edu.conf'), 'utf8')).toContain('".*" idd.example.edu');
});
