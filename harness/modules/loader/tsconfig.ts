import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { createFilesMatcher, parseTsconfig, type TsConfigResult } from 'get-tsconfig';
import { InputError, messageOf } from '../../base/errors.ts';
import { upFrom } from '../../base/packages.ts';

/** A configuration, after those that it refers to. */
function withReferences(path: string, seen: Set<string>): TsConfigResult[] {
  if (seen.has(path) || !existsSync(path)) return [];
  if (statSync(path).isDirectory()) return withReferences(join(path, 'tsconfig.json'), seen);
  seen.add(path);
  let config: TsConfigResult['config'];
  try {
    config = parseTsconfig(path);
  } catch (error) {
    throw new InputError(`Cannot read ${path}: ${messageOf(error)}`, { cause: error });
  }
  const referred = (config.references ?? []).flatMap((to) => withReferences(resolve(dirname(path), to.path), seen));
  return [...referred, { path, config }];
}

/**
 * The configuration that governs a file: as in an editor, the nearest that includes it, by itself or through its
 * `references`. A file that none includes, as scenarios outside `src` often are, gets the nearest that has aliases.
 */
export function tsconfigOf(file: string): TsConfigResult | undefined {
  // A JavaScript scenario takes the aliases of the TypeScript beside it, with or without `allowJs`.
  const names = [file, file.replace(/\.[cm]?jsx?$/, '.ts')];
  const seen = new Set<string>();
  const passed: TsConfigResult[] = [];
  for (const folder of upFrom(dirname(file))) {
    let configs: TsConfigResult[];
    try {
      configs = withReferences(join(folder, 'tsconfig.json'), seen);
    } catch (error) {
      // A broken file further up may have nothing to do with this project.
      if (passed.length > 0) break;
      throw error;
    }
    const including = configs.find((config) => names.some(createFilesMatcher(config)));
    if (including) return including;
    passed.push(...configs);
  }
  return passed.find(({ config }) => config.compilerOptions?.paths ?? config.compilerOptions?.baseUrl) ?? passed[0];
}
