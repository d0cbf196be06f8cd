import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exec, ROOT, scratch } from '../support/cli.ts';

test('the demo shows a protocol that holds, and then a short story of a planted mistake', () => {
  const cwd = scratch();
  const script = [join(ROOT, 'node_modules/tsx/dist/cli.mjs'), join(ROOT, 'scripts/demo.ts')];
  const { status, stdout, stderr } = exec(cwd, process.execPath, script);
  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(
    /✓ lease: holds[^]*we planted[^]*✗ lease: violated[^]*the stream of h1 was closed \d+ ms early/,
  );
  // The demo's last words tell this story.
  expect(stdout).toMatch(/h1 +gets GRANT[^]*grantor +⚡ crashes[^]*grantor +restarts → idle\n/);
  expect(stdout.match(/^ *\d+ ms /gm)!.length).toBeLessThanOrEqual(8);
  expect(stdout).not.toMatch(/Finding|Parameters|observer|its clock/);
  expect(existsSync(join(cwd, /statequake replay (\S+)/.exec(stdout)![1]))).toBe(true);
}, 60_000);
