import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { gzipSync } from 'node:zlib';
import { builtPath } from '../base/bundled.ts';
import { InputError } from '../base/errors.ts';
import type { PageData } from './data.ts';

/** Reads what the build made of `page/`. */
function bundled(name: string): Promise<string> {
  return readFile(builtPath('viewer', name), 'utf8');
}

const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

function pack(data: PageData): string {
  try {
    return gzipSync(JSON.stringify(data)).toString('base64');
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new InputError(`This run of ${data.steps.length} steps is too large for one page. Inspect a shorter one.`);
  }
}

/**
 * The whole page. Nothing of the run is written as markup: it travels as base64, and the script makes text nodes of it.
 * The policy lets that one script and that one style sheet run, and lets nothing be fetched.
 */
export async function renderPage(data: PageData): Promise<string> {
  const [script, style] = await Promise.all([bundled('main.js'), bundled('style.css')]);
  const policy = `default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(style)}; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Statequake</title>
<style>${style}</style>
</head>
<body>
<noscript>This page needs JavaScript. <code>statequake replay</code> tells the same story as text.</noscript>
<script id="run" type="application/gzip">${pack(data)}</script>
<script>${script}</script>
</body>
</html>
`;
}
