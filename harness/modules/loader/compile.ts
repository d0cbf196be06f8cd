// Compiles a file, once, to a function that evaluates it.

import type { AnyNode } from 'acorn';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { extname, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Loader, TransformOptions } from 'esbuild';
import { isInPackage, manifestIn } from '../../base/packages.ts';
import { outside } from '../../platform/in-scope.ts';
import { addHooks } from './bench-hooks.ts';
import { IS_INSTANCE, MODULE, OWN, RECORDED, type Request, Rewrite } from './rewrite.ts';
import { Syntax } from './syntax.ts';

type Evaluator = (...parameters: unknown[]) => unknown;

export interface Compiled {
  readonly isModule: boolean;
  /** Whether it is part of the test bench: the file that was asked for, or one that defines a scenario. */
  readonly isBench: boolean;
  readonly hasAwait: boolean;
  readonly requests: readonly Request[];
  /** The globals that it names, with `Math.random` by that name, and those of them outside its functions. */
  readonly globals: readonly string[];
  readonly globalsAtLoad: readonly string[];
  /** Whether it assigns to a member of `process`. */
  readonly changesProcess?: boolean;
  /**
   * The function, which takes the values of `PARAMETERS`. The first bench has a copy for itself: V8 makes slower code of a
   * function that has had many closures, and protocols run on the bench's.
   */
  evaluator(isForFirstBench: boolean): Evaluator;
}

interface CompileOptions {
  readonly root: string;
  readonly isEntry: boolean;
  /** The text of a file that is not on the disk. */
  readonly text?: string;
  readonly define: Record<string, string>;
  compilerOptions(): object;
}

/** What has been compiled, until something has noted which script of V8's each file is. */
export const compiledCode: [code: object, file: string][] = [];

const COMMON = [MODULE, IS_INSTANCE, OWN, RECORDED, 'globalThis', 'global'];
/** As under vitest, a project's own ES modules have those of CommonJS too. */
const PARAMETERS = [...COMMON, 'require', '__filename', '__dirname', 'module', 'exports'];

const STYLE = /^\.(css|less|sass|scss|styl|stylus|pcss|postcss)$/;
const ASSET = /^\.(a?png|jpe?g|gif|svg|ico|webp|avif|bmp|mp[34]|webm|ogg|wav|flac|woff2?|[ot]tf|eot|pdf|txt)$/i;
const LOADERS: Record<string, Loader> = { '.ts': 'ts', '.mts': 'ts', '.cts': 'ts', '.tsx': 'tsx', '.jsx': 'jsx' };

const packageOf = (file: string): string => /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file)![0];

const textOf = (file: string): string => new TextDecoder().decode(readFileSync(file));

/** The code of a file. For one that is not code, it is what vitest would give in its place. */
function sourceOf(file: string, query: string, root: string): string {
  const value = (data: string): string => `export default ${JSON.stringify(data)};`;
  const asked = new URLSearchParams(query);
  const extension = extname(file);
  if (asked.has('raw')) return value(textOf(file));
  if (asked.has('url') || ASSET.test(extension)) return value(`/${relative(root, file).replaceAll(sep, '/')}`);
  if (!STYLE.test(extension)) return textOf(file);
  return file.endsWith(`.module${extension}`) ? 'export default new Proxy({}, { get: (_, name) => name });' : value('');
}

/** It is loaded only when needed. It refuses to load under jsdom, whose `Uint8Array` is not Node's. */
function esbuild(): typeof import('esbuild') {
  const { Uint8Array: theirs } = globalThis;
  Reflect.set(globalThis, 'Uint8Array', Object.getPrototypeOf(Buffer.prototype).constructor);
  try {
    return createRequire(import.meta.url)('esbuild') as typeof import('esbuild');
  } finally {
    globalThis.Uint8Array = theirs;
  }
}

function stripTypes(code: string, file: string, options: CompileOptions): { code: string; map: string } {
  const { transformSync } = esbuild();
  const tsconfigRaw = { compilerOptions: options.compilerOptions() } as TransformOptions['tsconfigRaw'];
  process.setSourceMapsEnabled(true);
  return transformSync(code, {
    loader: LOADERS[extname(file)] ?? 'js',
    sourcefile: pathToFileURL(file).href,
    sourcemap: 'external',
    sourcesContent: false,
    target: `node${process.versions.node}`,
    jsx: 'automatic',
    define: options.define,
    tsconfigRaw,
  });
}

function parsed(code: string, file: string): Syntax {
  const asScript = (): Syntax => new Syntax(code, { sourceType: 'commonjs' });
  if (file.endsWith('.cjs')) return asScript();
  try {
    return new Syntax(code, { sourceType: 'module' });
  } catch (error) {
    try {
      return asScript();
    } catch {
      throw error;
    }
  }
}

/** V8 copies a literal several times as fast as it parses JSON, and a server's packages have much of that. */
function compileJson(file: string): Compiled {
  const literal = JSON.stringify(JSON.parse(textOf(file))).replace(/(?<=[{,])"__proto__":/g, '["__proto__"]:');
  // oxlint-disable-next-line no-eval
  const evaluate = (0, eval)(`(module) => { module.exports = ${literal}; }`) as Evaluator;
  return {
    isModule: false,
    isBench: false,
    hasAwait: false,
    requests: [],
    globals: [],
    globalsAtLoad: [],
    evaluator: () => evaluate,
  };
}

function assignsToProcess(node: AnyNode): boolean {
  if (node.type !== 'AssignmentExpression' || node.left.type !== 'MemberExpression') return false;
  const { object } = node.left;
  const owner = object.type === 'MemberExpression' ? object.property : object;
  return 'name' in owner && owner.name === 'process';
}

export function compile(file: string, query: string, options: CompileOptions): Compiled {
  if (extname(file) === '.json' && !/\b(raw|url)\b/.test(query)) return compileJson(file);
  const isOwn = !isInPackage(file);
  const source = options.text ?? sourceOf(file, query, options.root);
  const needsEsbuild = extname(file) in LOADERS || (isOwn && Object.keys(options.define).length > 0);
  const { code, map } = needsEsbuild ? stripTypes(source, file, options) : { code: source, map: undefined };
  const syntax = parsed(code, file);
  const rewrite = new Rewrite(syntax, () => !isOwn && manifestIn(packageOf(file)).sideEffects === false);
  const isBench =
    options.isEntry ||
    rewrite.requests.some(({ names }) => names?.includes('defineScenario') || names?.includes('defineSystem'));
  rewrite.expressions(isOwn || isBench, isBench ? (node) => addHooks(syntax, rewrite.edits, node) : undefined);
  const { requests, hasAwait } = rewrite;
  const isModule = rewrite.isModule || /\.m[jt]s$/.test(file);
  const parameters = !isModule ? PARAMETERS : isOwn ? PARAMETERS.slice(0, -2) : COMMON;
  let text = `${rewrite.finish(parameters, isModule)}\n//# sourceURL=${pathToFileURL(file).href}`;
  if (map) {
    const given = JSON.parse(map) as { mappings: string };
    const moved = JSON.stringify({ ...given, mappings: rewrite.edits.moved(given.mappings) });
    text += `\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(moved).toString('base64')}`;
  }
  const free = syntax.nodes.filter((node) => syntax.referenceAt(node)?.resolved === null);
  const nameAt = ({ start, end }: (typeof free)[number]): string =>
    /^(Math\.\w+|[\w$]*)/.exec(code.slice(start, end + 10))![0];
  const copies: Evaluator[] = [];
  function evaluator(isForFirstBench: boolean): Evaluator {
    const copy = Number(isForFirstBench);
    if (!copies[copy]) {
      // Node applies source maps to what `eval` compiles, and not to what `node:vm` does.
      // oxlint-disable-next-line no-eval
      copies[copy] = outside(() => (0, eval)(`${text}\n// ${copy}`) as Evaluator);
      compiledCode.push([copies[copy], file]);
    }
    return copies[copy];
  }
  return {
    isModule,
    isBench,
    hasAwait,
    requests,
    globals: [...new Set(free.map(nameAt))],
    globalsAtLoad: free.filter((node) => !syntax.isInFunction(node)).map(nameAt),
    changesProcess: syntax.nodes.some(assignsToProcess),
    evaluator,
  };
}
