// The programs of examples/net: as real processes, and then under faults.

import { createHash } from 'node:crypto';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { check } from 'statequake';
import { expect, test } from 'vitest';
import lease from '../../examples/net/lease/scenario.ts';
import upload from '../../examples/net/upload/scenario.ts';
import { loadScenario } from '../../harness/run/index.ts';
import { exec, project, ROOT, scratch } from '../support/cli.ts';

const npm = (...args) => exec(ROOT, 'npm', ['run', '--silent', ...args]);

test('a file gets through real bistros, one of which is killed', () => {
  const file = join(scratch(), 'a file.bin');
  writeFileSync(file, createHash('shake256', { outputLength: 1_000_001 }).digest());
  const { status, stdout, stderr } = npm('net:upload', '--', file);
  expect(stdout, stderr).toMatch(/b1 +holds piece 1, of 500001 bytes[^]*Killed b1[^]*has the file, of 1000001 bytes/);
  expect([status, stdout.trim().split('\n').at(-1)]).toEqual([0, 'The server has the same bytes.']);
  expect(npm('net:upload', '--', 'none.bin')).toMatchObject({ status: 2, stderr: expect.stringContaining('none.bin') });
});

test("a real stream closes when its holder is killed, and the other holder's goes on", () => {
  const { status, stdout, stderr } = npm('net:lease');
  expect(stdout, stderr).toMatch(
    /Killed ada[^]*closes the stream to ada[^]*bob +has got 24 frames[^]*Her stream has stopped/,
  );
  expect(status).toBe(0);
});

test.each([upload, lease])('$name holds under every fault', async (scenario) => {
  const { verdict, violation } = await check(scenario, { runs: 100, workers: 1, out: scratch() });
  expect(verdict, violation?.story).toBe('holds');
});

test('a clock that is set the wrong way breaks a lease', async () => {
  const { violation } = await check(lease, { params: { anyJump: true }, shrink: false, workers: 1, out: scratch() });
  expect(violation.property).toBe('a holder that trusts its lease has a stream');
});

test.each([
  ['upload/client.ts', 'readFileSync(file)', 'readFileSync(file).subarray(1)', 'what the server stores is the file'],
  ['upload/server.ts', 'estate: { files,', 'estate: { files: new Map(),', /^once the client is acknowledged/],
  ['upload/server.ts', 'setTimeout(writeCopy, 100, bytes)', '', /^the client has ended/],
  ['lease/grantor.ts', 'records: { leases,', 'records: { leases: [],', 'a holder that trusts its lease has a stream'],
  ['lease/grantor.ts', 'streams.delete(holder)', '', 'the stream of a dead holder closes'],
  ['lease/holder.ts', ".send({ type: 'WATCH' })", '', 'a live holder gets a lease again'],
])('a mistake in %s, at %s, is found', async (name, from, to, property) => {
  const cwd = project();
  cpSync(join(ROOT, 'examples/net'), cwd, { recursive: true });
  writeFileSync(join(cwd, name), readFileSync(join(cwd, name), 'utf8').replace(from, to));
  const scenario = await loadScenario({ module: join(cwd, name, '../scenario.ts') });
  expect((await check(scenario, { shrink: false, workers: 1, out: cwd })).violation.property).toMatch(property);
});
