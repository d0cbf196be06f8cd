import { spawn } from 'node:child_process';
import { stat } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { InputError } from '../base/errors.ts';
import { writeText } from '../base/files.ts';
import { collect, type ShownRun } from './collect.ts';
import { renderPage } from './html.ts';

const STATELY_INSPECTOR = 'https://stately.ai/inspect';

interface PageOptions {
  /** Where the page's button sends the run. Default: Stately's hosted inspector. */
  readonly inspector?: string;
}

function requireWebAddress(address: string): void {
  if (URL.canParse(address) && /^https?:$/.test(new URL(address).protocol)) return;
  throw new InputError(`The inspector's address must start with http:// or https://, and "${address}" does not.`);
}

/** A slip of the hand must not put a page in place of a schedule or a scenario. */
async function requireReplaceable(file: string): Promise<void> {
  const existing = await stat(file).catch(() => undefined);
  const refuse = (why: string): never => {
    throw new InputError(`Cannot write the page to "${file}": it ${why}. Name a file that ends in .html.`);
  };
  if (/(^|[\\/])$/.test(file) || existing?.isDirectory()) refuse('is a folder');
  const isPage = existing?.isFile() && (existing.size === 0 || /\.html?$/i.test(file));
  if (existing && !isPage) refuse('exists and is not an HTML file');
}

/** Writes the page of a run, whole or not at all. */
export async function writePage(file: string, run: ShownRun, options: PageOptions = {}): Promise<void> {
  const { inspector = STATELY_INSPECTOR } = options;
  requireWebAddress(inspector);
  await requireReplaceable(file);
  await writeText(dirname(file), basename(file), await renderPage(await collect(run, inspector)));
}

/** Hands a page to the desktop's browser. Where there is none, nothing happens. */
export function openPage(file: string): void {
  const opener = process.platform === 'darwin' ? 'open' : process.platform === 'win32' ? 'explorer' : 'xdg-open';
  spawn(opener, [resolve(file)], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}
