// Ties a shard's result to the code that it ran. Paths count from the project's root, and line ends do not count, so
// checkouts of one commit agree wherever they are.

import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { z } from 'zod';
import { manifestIn, OWN_CODE, packageFolder, rootAbove } from '../../base/packages.ts';
import { tsconfigOf } from '../../run/scenario/tsconfig.ts';
import { loadedFiles } from '../../run/scenario/typescript.ts';

export const codeSchema = z.object({
  /** The name in the project's package.json. */
  project: z.string().optional(),
  /** The scenario's file. A catalogue scenario has none. */
  module: z.string().optional(),
  /** A digest of the host and the folder in which the shard ran. */
  checkout: z.string(),
  /** The project's files that had been imported when the search began. Others may follow by `import()`. */
  imports: z.array(z.string()),
  /** A digest of each of the project's files. */
  files: z.record(z.string(), z.string()),
  /** A digest of what decides where an import leads. */
  resolution: z.string().optional(),
  /** The version of each package: by name, or by folder if the scenario would get another by that name. */
  packages: z.record(z.string(), z.string()),
});

export type Code = z.infer<typeof codeSchema>;

const OWN_FOLDERS = ['harness', 'machines', 'properties'].map((name) => join(OWN_CODE, name, sep));

const digest = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);
const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();
export const pathFrom = (folder: string, to: string): string => relative(folder, to).replaceAll(sep, '/');

function digestOf(file: string): string | undefined {
  return isFile(file) ? digest(readFileSync(file, 'latin1').replaceAll('\r\n', '\n')) : undefined;
}

/** With a digest, since builds from a git URL share their version, and the catalogue's machines are in them. */
function ownVersion(): string {
  const files = OWN_FOLDERS.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => /(?<!\.d)\.[jt]s$/.test(name))
      .map((name) => digestOf(join(folder, name))!),
  );
  return `${manifestIn(rootAbove(OWN_CODE)).version}+${digest(files.toSorted().join())}`;
}

/** A scenario's file and its project, as they are on this machine. */
export class Project {
  readonly root: string;
  readonly name: string | undefined;
  readonly module: string | undefined;
  readonly checkout: string;
  private readonly folder: string;

  /** Without a file, it is the catalogue. */
  constructor(private readonly file?: string) {
    if (file !== undefined) this.file = existsSync(file) ? realpathSync(file) : resolve(file);
    this.folder = this.file === undefined ? OWN_CODE : dirname(this.file);
    this.root = rootAbove(this.folder);
    this.name = manifestIn(this.root).name;
    this.module = this.file && pathFrom(this.root, this.file);
    this.checkout = digest(`${hostname()} ${this.file}`);
  }

  private packageAt(key: string): string | undefined {
    if (key.startsWith('./')) return join(this.root, key);
    return packageFolder(key, this.folder) ?? packageFolder(key, OWN_CODE);
  }

  private versions(keys: Iterable<string>): Code['packages'] {
    const versions: Code['packages'] = {};
    for (const key of keys) {
      const folder = this.packageAt(key);
      const version = folder && manifestIn(folder).version;
      if (version) versions[key] = version;
    }
    return { ...versions, statequake: ownVersion() };
  }

  private digests(paths: readonly string[]): Code['files'] {
    return Object.fromEntries(paths.map((path) => [path, digestOf(resolve(this.root, path)) ?? 'missing']));
  }

  private resolution(paths: readonly string[]): string | undefined {
    if (this.file === undefined) return undefined;
    const roots = new Set(paths.map((path) => rootAbove(dirname(resolve(this.root, path)))));
    const maps = [...roots].map(manifestIn).map(({ type, imports, exports, main }) => [type, imports, exports, main]);
    const tsconfig = tsconfigOf(this.file);
    // `${configDir}` has been replaced by a whole path.
    const folder = tsconfig && dirname(tsconfig.path).replaceAll(sep, '/');
    const options = folder && JSON.stringify(tsconfig.config.compilerOptions ?? {}).replaceAll(folder, '');
    return digest(JSON.stringify([maps, options]));
  }

  /** The code that this thread has loaded. What `earlier` has seen stays as it was then, since files may be edited. */
  async loaded(earlier?: Code): Promise<Code> {
    // Statequake's own packages were loaded before anything was watching, and a scenario may share them.
    const keys = new Set(['xstate', ...Object.keys(manifestIn(rootAbove(OWN_CODE)).dependencies ?? {})]);
    const paths: string[] = [];
    for (const file of this.file === undefined ? [] : [this.file, ...(await loadedFiles())]) {
      const [, folder, name] = /^(.*\/node_modules\/((?:@[^/]+\/)?[^/]+))\//.exec(file.replaceAll(sep, '/')) ?? [];
      if (folder && file !== this.file) {
        const named = this.packageAt(name);
        keys.add(named && realpathSync(named) === resolve(folder) ? name : `./${pathFrom(this.root, folder)}`);
      } else if (isFile(file) && !OWN_FOLDERS.some((own) => file.startsWith(own)) && !isOwnManifest(file)) {
        paths.push(pathFrom(this.root, file));
      }
    }
    const imports = earlier?.imports ?? [...new Set(paths)].toSorted();
    return {
      project: this.name,
      module: this.module,
      checkout: this.checkout,
      imports,
      files: { ...this.digests(paths), ...earlier?.files },
      resolution: earlier?.resolution ?? this.resolution(imports),
      packages: { ...this.versions(keys), ...earlier?.packages },
    };
  }

  /** Whether these are the sources of that code, in whatever state. A folder with none of its files is not. */
  holds(code: Code): boolean {
    if (this.checkout === code.checkout) return true;
    const own = code.imports.filter((path) => path !== 'package.json');
    return this.name === code.project && own.some((path) => isFile(resolve(this.root, path)));
  }

  /** The same files and packages as they are now. Nothing is run. */
  now(code: Code): Code {
    return {
      ...code,
      files: this.digests(Object.keys(code.files)),
      resolution: this.resolution(code.imports),
      packages: this.versions(Object.keys(code.packages)),
    };
  }
}

const isOwnManifest = (file: string): boolean => file === join(rootAbove(OWN_CODE), 'package.json');

/** The first thing in which two states of the code differ. */
export function difference(a: Code, b: Code): string | undefined {
  if (a.module !== b.module) return "the scenario's file";
  const changed = (key: 'files' | 'packages'): string | undefined =>
    Object.keys(a[key]).find((name) => Object.hasOwn(b[key], name) && a[key][name] !== b[key][name]);
  const file = changed('files');
  if (file !== undefined) return file === a.module ? `the scenario's file, ${file}` : file;
  const name = changed('packages');
  if (name !== undefined) return `the version of ${name} (${a.packages[name]} and ${b.packages[name]})`;
  if (a.resolution !== b.resolution) return 'the settings of tsconfig.json or package.json';
  const extra = [...a.imports, ...b.imports].find((path) => !a.imports.includes(path) || !b.imports.includes(path));
  return extra && `whether ${extra} is imported`;
}
