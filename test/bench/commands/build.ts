// A built copy of Statequake, with the files by which its command can check the planted bugs and their twins.

import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { catalogue } from 'statequake/catalogue';
import type { Bug } from '../bugs/index.ts';

const ROOT = join(import.meta.dirname, '../../..');
const BUGS = 'test/bench/bugs';

/** Where each bug is exported, so that a command loads its protocol and no other. */
const homes = new Map<string, { file: string; list: string; index: number }>();
for (const file of readdirSync(join(ROOT, BUGS), { recursive: true, encoding: 'utf8' })) {
  if (!file.endsWith('.ts') || /(index|\.test)\.ts$/.test(file)) continue;
  for (const [list, bugs] of Object.entries<unknown>(await import(join(ROOT, BUGS, file))))
    if (list.endsWith('Bugs')) (bugs as Bug[]).forEach(({ name }, index) => homes.set(name, { file, list, index }));
}

export class Build {
  constructor(
    readonly name = 'This build',
    readonly folder = ROOT,
  ) {}

  /** Builds a commit in a temporary folder, unless that has been done. */
  static of(commit: string): Build {
    const git = (...args: string[]) => execFileSync('git', args, { cwd: ROOT, maxBuffer: 2 ** 30 });
    const hash = git('rev-parse', '--short', '--verify', `${commit}^{commit}`).toString().trim();
    const folder = join(tmpdir(), `statequake-at-${hash}`);
    const marker = join(folder, 'built');
    if (!existsSync(marker)) {
      mkdirSync(folder, { recursive: true });
      execFileSync('tar', ['-x'], { cwd: folder, input: git('archive', hash) });
      execFileSync('npm', ['ci'], { cwd: folder, stdio: ['ignore', 'ignore', 'inherit'] });
      writeFileSync(marker, '');
    }
    return new Build(hash, folder);
  }

  /** The command's argument for a bug or its twin. */
  target(bug: Bug, version: 'buggy' | 'correct'): string {
    if (catalogue.some(({ name }) => name === bug[version].name)) return bug[version].name;
    const { file, list, index } = homes.get(bug.name)!;
    const path = join(this.folder, '.statequake', `${list}-${index}-${version}.ts`);
    mkdirSync(join(path, '..'), { recursive: true });
    writeFileSync(
      path,
      `import { ${list} } from '../${BUGS}/${file}';\nexport default ${list}[${index}].${version};\n`,
    );
    return path;
  }

  /** Runs Node. Gives the JSON that it prints, and the CPU seconds of all its threads and child processes. */
  time<T>(...args: string[]): { output: T; stderr: string; seconds: number } {
    const script = ['-c', '"$@"; times >&3', 'sh', process.execPath, ...args];
    const { output } = spawnSync('bash', script, {
      cwd: this.folder,
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    });
    const [, stdout, stderr, times] = output as string[];
    if (!stdout) throw new Error(`${args.join(' ')} failed in ${this.folder}:\n${stderr}`);
    const [user, system] = [...times.matchAll(/(\d+)m([\d.]+)s/g)].slice(2).map(([, m, s]) => 60 * +m + +s);
    return { output: JSON.parse(stdout) as T, stderr, seconds: user + system };
  }
}
