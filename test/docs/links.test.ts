// Every relative link in the Markdown pages has to lead to a file, and its anchor to a heading of that file.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/cli.ts';

const FENCED = /^( *)```[^]*?^\1```$/gm;
const LINK = /\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: (\S+)/gm;

const pagesIn = (folder: string, recursive: boolean) =>
  readdirSync(join(ROOT, folder), { recursive, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name));

/** The anchors that GitHub gives to the headings of a page. A repeated heading gets a number. */
function anchorsOf(markdown: string): string[] {
  const slugs = [...markdown.replace(FENCED, '').matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/\]\(.*?\)/g, '')
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const repeats = slugs.slice(0, index).filter((other) => other === slug).length;
    return repeats > 0 ? `${slug}-${repeats}` : slug;
  });
}

function brokenLinks(page: string, markdown: string): string[] {
  const prose = markdown.replace(FENCED, '').replace(/`[^`\n]*`/g, '');
  const targets = [...prose.matchAll(LINK)].map(([, inline, reference]) => inline ?? reference);
  return targets.filter((target) => {
    if (/^[a-z]+:/.test(target)) return false;
    const [path, anchor] = target.split('#').map(decodeURIComponent);
    const file = join(ROOT, dirname(page), path);
    if (!existsSync(file)) return true;
    if (anchor === undefined) return false;
    return !anchorsOf(path === '' ? markdown : readFileSync(file, 'utf8')).includes(anchor);
  });
}

test.each([...pagesIn('.', false), ...pagesIn('docs', true), ...pagesIn('examples', false)])(
  'the links of %s resolve',
  (page) => {
    expect(brokenLinks(page, readFileSync(join(ROOT, page), 'utf8'))).toEqual([]);
  },
);

test('a missing file or heading is found', () => {
  const markdown = [
    '# `run` and replay',
    '## Run and replay',
    '[good](#run-and-replay), [good](#run-and-replay-1), [`good`](../README.md#statequake), [web](https://a.test/b#c)',
    '[bad](#run-and-replay-2), [`bad`](nothing.md), [bad](../README.md#nothing), [bad](#comment), `[code](code.md)`',
    '[bad]: reference.md',
    '```sh\n# comment\n[code](code.md)\n```',
  ].join('\n');
  expect(brokenLinks('docs/page.md', markdown)).toEqual([
    '#run-and-replay-2',
    'nothing.md',
    '../README.md#nothing',
    '#comment',
    'reference.md',
  ]);
});
