// The TypeScript loader starts a thread and a compiler. A scenario that Node can load by itself does without it.

import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { manifestIn, packageFolder, rootAbove } from '../../base/packages.ts';

const JAVASCRIPT = /\.[cm]?js$/;
/** It also matches in comments and strings, which can only make a file seem to need the loader. */
const SPECIFIER = /(?:\bfrom|\bimport|\b(?:import|require)\s*\()\s*(['"])([^'"\n]+)\1/g;
/** A computed import, or the variables of a Vite app. */
const BEYOND_NODE = /\b(?:import|require)\s*\((?!\s*(['"])[^'"\n]+\1\s*\))|import\.meta\.env|createRequire/;

/** Whether Node takes a file for the kind of module that it is written as. The loader forgives the other kind. */
function isAsDeclared(file: string, text: string): boolean {
  const isModule =
    file.endsWith('.mjs') || (file.endsWith('.js') && manifestIn(rootAbove(dirname(file))).type === 'module');
  return isModule || !/^\s*(import|export)\b/m.test(text);
}

/**
 * The files that a module imports, with a manifest for each package, if all are JavaScript that Node finds by itself.
 * In any doubt it returns nothing.
 */
export function plainImportsOf(entry: string): string[] | undefined {
  const files = new Set([entry]);
  const manifests: string[] = [];
  for (const file of files) {
    if (!JAVASCRIPT.test(file) || !existsSync(file) || !statSync(file).isFile()) return undefined;
    const text = readFileSync(file, 'utf8');
    if (BEYOND_NODE.test(text) || !isAsDeclared(file, text)) return undefined;
    for (const [, , specifier] of text.matchAll(SPECIFIER)) {
      if (specifier.startsWith('.')) files.add(resolve(dirname(file), specifier));
      else if (!isBuiltin(specifier) && !/^(statequake|xstate)(\/|$)/.test(specifier)) {
        // A path within a package may lack its extension, and a package that is linked in may be TypeScript.
        const folder = /^(@[^/]+\/)?[^/]+$/.test(specifier) && packageFolder(specifier, dirname(file));
        if (!folder || !realpathSync(folder).includes('node_modules')) return undefined;
        manifests.push(join(realpathSync(folder), 'package.json'));
      }
    }
  }
  return [...files, ...manifests];
}
