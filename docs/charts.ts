// Redraws the charts in docs/protocols/ from the machines. Run it as `npm run docs:charts`.

import { readdir, readFile, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { StateMachine } from 'xstate';
import { mermaidOf } from './mermaid.ts';

const FOLDER = new URL('protocols/', import.meta.url);
const OPENING = /<!-- chart: (.*?) -->/g;
const BLOCK = /<!-- chart: (.*?) -->(?:(?!<!-- chart:)[^])*?<!-- \/chart -->/g;

async function chartNamed(name: string): Promise<string> {
  const [protocol, exported] = name.split('/');
  const module = new URL(`../machines/${protocol}/index.ts`, import.meta.url);
  const machine = ((await import(module.href)) as Record<string, unknown>)[exported];
  if (!(machine instanceof StateMachine))
    throw new Error(`machines/${protocol}/index.ts exports no machine "${exported}".`);
  return `<!-- chart: ${name} -->\n\n\`\`\`mermaid\n${mermaidOf(machine)}\n\`\`\`\n\n<!-- /chart -->`;
}

/** The page, with each `<!-- chart: protocol/export -->` block drawn afresh. */
export async function withCharts(page: string): Promise<string> {
  const names = [...page.matchAll(BLOCK)].map(([, name]) => name);
  const unclosed = [...page.matchAll(OPENING)].find(([, name], index) => name !== names[index]);
  if (unclosed) throw new Error(`${unclosed[0]} has no <!-- /chart --> after it.`);
  const charts = await Promise.all(names.map(chartNamed));
  return page.replace(BLOCK, () => charts.shift()!);
}

export async function protocolPages(): Promise<string[]> {
  const names = (await readdir(FOLDER)).filter((name) => name.endsWith('.md'));
  return names.map((name) => fileURLToPath(new URL(name, FOLDER)));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const file of await protocolPages()) {
    const page = await readFile(file, 'utf8');
    const fresh = await withCharts(page);
    if (fresh === page) continue;
    await writeFile(file, fresh);
    console.log(`Redrew ${file}`);
  }
}
