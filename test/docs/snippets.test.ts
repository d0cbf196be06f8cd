// Follows each page of the manual in a project of its own. A `ts` block whose first line is `// name.ts` writes that
// file, a `diff` block edits one, and a `console` block runs its `$` lines and must print what it shows. Then the
// project is type-checked. Run with UPDATE_DOCS=1 to rewrite the printed output instead.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, exec, project, ROOT, writeFiles } from '../support/cli.ts';

const BLOCK = /^```(ts|diff|console)\n([^]*?)^```$/gm;
const PROGRESS = /^([\d,]+ (run|state)s?, .*|Found a violation .*)\n/gm;
const read = (page: string) => readFileSync(join(ROOT, page), 'utf8');
const pages = readdirSync(join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' }).map((name) => `docs/${name}`);
const withSnippets = ['README.md', ...pages].filter((page) => page.endsWith('.md') && read(page).match(BLOCK));

function applyDiff(cwd: string, diff: string): void {
  const [header, ...lines] = diff.trimEnd().split('\n');
  const name = header.replace('--- ', '');
  const side = (other: string) => lines.flatMap((line) => (line.startsWith(other) ? [] : [line.slice(1)])).join('\n');
  const text = readFileSync(join(cwd, name), 'utf8');
  expect(text).toContain(side('+'));
  writeFiles(cwd, { [name]: text.replace(side('+'), () => side('-')) });
}

function transcript(cwd: string, session: string): string {
  const commands = session.split('\n').filter((line) => line.startsWith('$ '));
  const outputs = commands.map((line) => {
    const { stdout, stderr } = exec(cwd, 'sh', [
      '-c',
      line
        .slice(2)
        .replace(/^(npx )?statequake/, `"${process.execPath}" "${CLI}"`)
        .replaceAll('npx tsx', `"${ROOT}/node_modules/.bin/tsx"`),
    ]);
    return `${line}\n${stdout}${stderr.replace(PROGRESS, '')}`;
  });
  return outputs.join('');
}

const withoutTimes = (text: string) => text.replace(/(, |\()[\d.]+ s\)/g, ')');

test.each(withSnippets)('the snippets of %s work as shown', { timeout: 900_000 }, (page) => {
  const compilerOptions = { strict: true, module: 'nodenext', noEmit: true, skipLibCheck: true, types: ['node'] };
  const cwd = project({ 'tsconfig.json': JSON.stringify({ compilerOptions }), 'empty.ts': 'export {};' });
  const updated = read(page).replace(BLOCK, (block, language: string, body: string) => {
    if (language === 'diff') {
      applyDiff(cwd, body);
    } else if (language === 'ts') {
      const name = /^\/\/ (\S+\.ts)\n/.exec(body)?.[1];
      if (!name) throw new Error(`This block does not say which file it is:\n${body}`);
      writeFiles(cwd, { [name]: body });
    } else {
      const actual = transcript(cwd, body);
      if (withoutTimes(actual) !== withoutTimes(body)) return `\`\`\`console\n${actual}\`\`\``;
    }
    return block;
  });
  if (process.env.UPDATE_DOCS) writeFileSync(join(ROOT, page), updated);
  expect(updated).toBe(read(page));

  const files = readdirSync(cwd);
  const tool = (name: string, ...args: string[]) => {
    const { status, stdout, stderr } = exec(cwd, join(ROOT, 'node_modules/.bin', name), args);
    expect(status, stdout + stderr).toBe(0);
  };
  if (files.filter((name) => name.endsWith('.ts')).length > 1) tool('tsc');
  if (files.some((name) => name.endsWith('.test.ts'))) tool('vitest', 'run', '--testTimeout', '600000');
});
