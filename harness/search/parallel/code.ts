// Ties a shard's result to the code that it ran. Paths count from the project's root, and line ends do not count, so
// checkouts of one commit agree wherever they are.

import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { z } from 'zod';
import { manifestIn, OWN_CODE, OWN_FOLDERS, packageFolder, rootAbove } from '../../base/packages.ts';
import { loadedFiles } from '../../modules/loader/project.ts';

export const codeSchema = z.object({
  /** The name in the project's package.json. */
  project: z.string().optional(),
  /** The scenario's file. A catalogue scenario has none. */
  module: z.string().optional(),
  /** A digest of the host and the folder in which the shard ran. */
  checkout: z.string(),
  /** A digest of each file that was loaded, and the version of each package that is loaded once. */
  files: z.record(z.string(), z.string()),
});

export type Code = z.infer<typeof codeSchema>;

const digest = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);
export const pathFrom = (folder: string, to: string): string => relative(folder, to).replaceAll(sep, '/');

const digestOf = (file: string): string =>
  existsSync(file) ? digest(readFileSync(file, 'latin1').replaceAll('\r\n', '\n')) : 'missing';

function versions(): Code['files'] {
  const version = (name: string): string => String(manifestIn(packageFolder(name, OWN_CODE) ?? '').version);
  // Builds from a git URL share their version, and the catalogue's machines are in them.
  const own = OWN_FOLDERS.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => /(?<!\.d)\.[jt]s$/.test(name))
      .map((name) => digestOf(join(folder, name))),
  );
  return {
    'the version of statequake': digest(own.toSorted().join()),
    'the version of xstate': version('xstate'),
    'the version of fast-check': version('fast-check'),
  };
}

/** A scenario's file and its project, as they are on this machine. */
export class Sources {
  readonly root: string;
  readonly name: string | undefined;
  readonly module: string | undefined;
  readonly checkout: string;

  /** Without a file, it is the catalogue. */
  constructor(given?: string) {
    const file = given && (existsSync(given) ? realpathSync(given) : resolve(given));
    this.root = rootAbove(file ? dirname(file) : OWN_CODE);
    this.name = manifestIn(this.root).name;
    this.module = file && pathFrom(this.root, file);
    this.checkout = digest(`${hostname()} ${file}`);
  }

  private codeOf(paths: readonly string[]): Code {
    const files = Object.fromEntries(paths.map((path) => [path, digestOf(resolve(this.root, path))]));
    return { project: this.name, module: this.module, checkout: this.checkout, files: { ...files, ...versions() } };
  }

  /** The code that has been loaded. What `earlier` has seen stays as it was then, since files may be edited. */
  loaded(earlier?: Code): Code {
    const code = this.codeOf([...loadedFiles].map((file) => pathFrom(this.root, file)));
    return { ...code, files: { ...code.files, ...earlier?.files } };
  }

  /** Whether these are the sources of that code, in whatever state. A folder with none of its files is not. */
  holds({ checkout, project, files }: Code): boolean {
    const isHere = (path: string): boolean => !path.endsWith('.json') && existsSync(resolve(this.root, path));
    return this.checkout === checkout || (this.name === project && Object.keys(files).some(isHere));
  }

  /** The same files as they are now. Nothing is run. */
  now({ files }: Code): Code {
    return this.codeOf(Object.keys(files));
  }
}

/** The first thing in which two states of the code differ. */
export function difference(a: Code, b: Code): string | undefined {
  if (a.module !== b.module) return "the scenario's file";
  const file = Object.keys(a.files).find((name) => Object.hasOwn(b.files, name) && a.files[name] !== b.files[name]);
  return file !== undefined && file === a.module ? `the scenario's file, ${file}` : file;
}
