import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

export const ROOT = join(import.meta.dirname, '../..');
export const CLI = join(ROOT, 'dist/cli/main.js');

/** A folder that goes when the test ends. */
export function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), 'statequake-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

/** A user's project, with the built package linked in. */
export function project(files: Record<string, string> = {}, folder = scratch()): string {
  writeFiles(folder, { 'package.json': '{ "type": "module" }', ...files });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/statequake'));
  for (const name of ['xstate', 'fast-check', 'vitest', '@types'])
    symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name));
  return folder;
}

/** Runs a program as a user would, outside this test run. */
export function exec(cwd: string, program: string, args: string[]) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(VITEST|npm_(package|lifecycle|config_local)|NODE_ENV|FORCE_COLOR)/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), NO_COLOR: '1' };
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: 'utf8', maxBuffer: 2 ** 28 });
  return { status, stdout, stderr, json: () => JSON.parse(stdout) };
}

/** Runs the built command. */
export function statequake(cwd: string, args: string[], nodeFlags: string[] = []) {
  return exec(cwd, process.execPath, [...nodeFlags, CLI, ...args]);
}
