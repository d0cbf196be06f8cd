// Output that cannot be written whole gives exit code 2, and replaces nothing. `ulimit -f` stands in for a disk that
// fills up: the write that crosses the limit is short, and the next one fails.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI, exec, project, scratch } from '../support/cli.ts';
import { scenarioSource } from '../support/scenarios.ts';

const shell = (cwd: string, script: string) =>
  exec(cwd, 'bash', ['-c', `statequake() { "${process.execPath}" "${CLI}" "$@"; }; ${script}`]);

describe.skipIf(!existsSync('/dev/full'))('on a full disk', () => {
  test.each([
    ['statequake check s.mjs --runs 5 --json > /dev/full', 'ENOSPC'],
    ['statequake --version > /dev/full', 'ENOSPC'],
    ['ulimit -f 1; statequake list --json > list.json', 'EFBIG'],
  ])('%s names the cause', (script, cause) => {
    const { status, stderr } = shell(project({ 's.mjs': scenarioSource('') }), script);
    expect([status, stderr]).toEqual([2, expect.stringContaining(`error: Cannot write to standard output: ${cause}`)]);
  });

  test('a page that does not fit leaves the earlier one', () => {
    const cwd = project({ 's.mjs': scenarioSource(''), 'out/page.html': 'earlier' });
    const { status, stderr } = shell(cwd, 'ulimit -f 4; statequake inspect s.mjs --out out/page.html');
    expect([status, stderr]).toEqual([2, expect.stringContaining('Cannot write out/page.html: EFBIG')]);
    expect([readdirSync(join(cwd, 'out')), readFileSync(join(cwd, 'out/page.html'), 'utf8')]).toEqual([
      ['page.html'],
      'earlier',
    ]);
  });

  test('a report whose last file does not fit leaves the whole of the earlier one', () => {
    const cwd = scratch();
    const script = `
      const { replaceReport } = await import("${join(CLI, '../report-folder.js')}");
      await replaceReport(".", { "a.csv": "earlier", "b.csv": "earlier" });
      await replaceReport(".", { "a.csv": "later", "b.csv": "x".repeat(5000) });`;
    const { stderr } = shell(cwd, `ulimit -f 4; "${process.execPath}" --input-type=module -e '${script}'`);
    expect(stderr).toContain('Cannot write b.csv: EFBIG');
    expect(readdirSync(cwd)).toEqual(['.claims.sha256', 'a.csv', 'b.csv']);
    expect(readFileSync(join(cwd, 'a.csv'), 'utf8')).toBe('earlier');
  });

  test('a file that is replaced keeps its mode, and a link to it still leads there', () => {
    const cwd = project({ 's.mjs': scenarioSource(''), 'page.html': 'earlier' });
    shell(cwd, 'chmod 600 page.html; ln -s page.html link.html; statequake inspect s.mjs --out link.html');
    expect(readFileSync(join(cwd, 'page.html'), 'utf8')).toContain('</html>');
    expect(statSync(join(cwd, 'page.html')).mode & 0o777).toBe(0o600);
  });
});

test('a reader of JSON that leaves is named as the cause', async () => {
  const child = spawn(process.execPath, [CLI, 'list', '--json']);
  child.stdout.destroy();
  const [[message], [status]] = await Promise.all([once(child.stderr, 'data'), once(child, 'close')]);
  expect([status, String(message)]).toEqual([2, 'error: Cannot write to standard output: its reader has left.\n']);
});
