// What vitest would take from a project's Vite config and its `.env` files.

import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { InputError, messageOf } from '../../base/errors.ts';
import { rootAbove, upFrom } from '../../base/packages.ts';

interface Alias {
  readonly find: string | RegExp;
  readonly replacement: string;
}

export interface ViteSettings {
  readonly root: string;
  readonly aliases: readonly Alias[];
  readonly define: Record<string, string>;
  readonly env: Record<string, unknown>;
  /** Those that it was read from. */
  readonly files: readonly string[];
}

type Aliases = readonly Alias[] | Record<string, string>;

interface Config {
  readonly root?: string;
  readonly envDir?: string | false;
  readonly envPrefix?: string | string[];
  readonly define?: Record<string, unknown>;
  readonly resolve?: { readonly alias?: Aliases };
  readonly test?: { readonly alias?: Aliases; readonly env?: Record<string, string> };
}

const NAMES = ['vitest', 'vite'].flatMap((tool) =>
  ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'].map((extension) => `${tool}.config.${extension}`),
);

const listed = (aliases: Aliases = []): readonly Alias[] =>
  Array.isArray(aliases) ? aliases : Object.entries(aliases).map(([find, to]) => ({ find, replacement: to as string }));

export function settingsOf(folder: string, config: Config = {}, files: string[] = []): ViteSettings {
  const root = resolve(folder, config.root ?? '');
  const envFiles = ['.env', '.env.local', '.env.test', '.env.test.local']
    .map((name) => resolve(root, config.envDir || '', name))
    .filter((file) => config.envDir !== false && statSync(file, { throwIfNoEntry: false })?.isFile());
  const shown = envFiles
    .flatMap((file) => Object.entries(parseEnv(new TextDecoder().decode(readFileSync(file)))))
    .filter(([name]) => [config.envPrefix ?? 'VITE_'].flat().some((prefix) => name.startsWith(prefix)));
  const defined = Object.entries(config.define ?? {}).map(([name, value]): [string, string] => [
    name,
    typeof value === 'string' ? value : String(JSON.stringify(value)),
  ]);
  const usual = { MODE: 'test', DEV: true, PROD: false, SSR: false, BASE_URL: '/' };
  return {
    root,
    aliases: [...listed(config.test?.alias), ...listed(config.resolve?.alias)],
    define: Object.fromEntries(defined),
    env: { ...usual, ...Object.fromEntries(shown), ...process.env, ...config.test?.env },
    files: [...files, ...envFiles],
  };
}

/** The settings for a file, from the nearest config within its package. `load` gives a module's exports. */
export async function viteSettingsFor(
  file: string,
  load: (config: string) => Promise<{ default?: unknown }>,
): Promise<ViteSettings> {
  const root = rootAbove(dirname(file));
  const folders = upFrom(dirname(file)).filter((folder) => folder.length >= root.length);
  const path = folders.flatMap((folder) => NAMES.map((name) => join(folder, name))).find(existsSync);
  if (path === undefined) return settingsOf(root);
  try {
    const made = (await load(path)).default;
    const config = (await (typeof made === 'function' ? made({ mode: 'test', command: 'serve' }) : made)) as Config;
    return settingsOf(dirname(path), config, [path]);
  } catch (error) {
    throw new InputError(`Cannot read the aliases in ${path}: ${messageOf(error)}`, { cause: error });
  }
}
