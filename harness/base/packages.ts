import { existsSync, readFileSync } from 'node:fs';
import { dirname, extname, join, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { InputError } from './errors.ts';

/** A folder and all those above it, nearest first. */
export function upFrom(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...upFrom(dirname(folder))];
}

/** The nearest folder at or above this one that has a package.json, or else this one. */
export function rootAbove(folder: string): string {
  return upFrom(folder).find((above) => existsSync(join(above, 'package.json'))) ?? folder;
}

/** The folder that holds this copy's `harness`, compiled or not. */
export const OWN_CODE = join(dirname(fileURLToPath(import.meta.url)), '../..');

export const OWN_FOLDERS = ['harness', 'net', 'machines', 'properties', 'claims', 'libraries']
  .map((name) => join(OWN_CODE, name, sep))
  .filter(existsSync);

/** One of this copy's modules, such as `harness/index`, as a source or as built. */
export const ownModule = (path: string): URL => pathToFileURL(join(OWN_CODE, path + extname(import.meta.url)));

export const isOwnCode = (file: string): boolean => OWN_FOLDERS.some((folder) => file.startsWith(folder));

export const isInPackage = (file: string): boolean => file.includes(`${sep}node_modules${sep}`);

interface Manifest {
  readonly name?: string;
  readonly version?: string;
  readonly sideEffects?: unknown;
}

/** A folder's package.json. It is empty if there is none to read. */
export function manifestIn(folder: string): Manifest {
  try {
    return { ...(JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8').trim()) as Manifest) };
  } catch {
    return {};
  }
}

/** Where the package is installed that code in `folder` gets by this name. */
export function packageFolder(name: string, folder: string): string | undefined {
  return upFrom(folder)
    .map((above) => join(above, 'node_modules', name))
    .find((installed) => existsSync(join(installed, 'package.json')));
}

const haveXState5 = new Set<string>();

/** Throws an `InputError` if code in `folder` would get an XState outside the peer range. */
export function requireXState5(folder: string): void {
  if (haveXState5.has(folder)) return;
  const installed = packageFolder('xstate', folder);
  const version = installed && manifestIn(installed).version;
  if (!version) return;
  const [major, minor] = version.split('.').map(Number);
  if (major !== 5 || minor < 20) {
    throw new InputError(
      `Statequake works with XState 5, from 5.20 on, but ${installed} is XState ${version}. Run: npm install xstate@5`,
    );
  }
  haveXState5.add(folder);
}
