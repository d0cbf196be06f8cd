// What a function has closed over, and the file that it comes from. Only V8's inspector can tell.

import { type Runtime, Session } from 'node:inspector';
import { createRequire, isBuiltin } from 'node:module';
import { fileURLToPath } from 'node:url';
import { outside } from '../../platform/in-scope.ts';
import { mainGlobal } from '../../platform/real.ts';
import { compiledCode } from '../loader/compile.ts';

export interface Closure {
  /** Empty for a native or a bound function. */
  readonly script: string;
  /** The innermost first, without the global one. `isLocal` is false for the top level of a module. */
  readonly scopes: readonly { readonly isLocal: boolean; readonly variables: Record<string, unknown> }[];
  /** For a bound function: the function, its `this` and its arguments. For a proxy: its target and its handler. */
  readonly bound: readonly unknown[];
}

const HATCH = Symbol.for('statequake.inspected');
const objectGroup = 'statequake';

/** Values pass to the inspector and back through this. */
const hatch: { value?: unknown } = {};
let session: { readonly post: Session['post']; readonly hatchId: string } | undefined;

/** A session with the thread's own inspector answers before `post` returns. */
function ask<Answer>(post: Session['post'], method: string, params: object = {}): Answer {
  let outcome: [Error | null, unknown] | undefined;
  post(method, params, (error, answer) => (outcome = [error, answer]));
  if (outcome![0]) throw outcome![0];
  return outcome![1] as Answer;
}

function connect(): NonNullable<typeof session> {
  const inspector = new Session();
  inspector.connect();
  const post = inspector.post.bind(inspector);
  Reflect.set(mainGlobal, HATCH, hatch);
  const expression = `globalThis[Symbol.for('${HATCH.description}')]`;
  const { result } = ask<Runtime.EvaluateReturnType>(post, 'Runtime.evaluate', { expression });
  Reflect.deleteProperty(mainGlobal, HATCH);
  return { post, hatchId: result.objectId! };
}

function inspect(code: object): Closure {
  const { post, hatchId } = (session ??= connect());
  const onHatch = (functionDeclaration: string, objectId?: string): Runtime.RemoteObject =>
    ask<Runtime.CallFunctionOnReturnType>(post, 'Runtime.callFunctionOn', {
      objectId: hatchId,
      functionDeclaration,
      objectGroup,
      arguments: objectId ? [{ objectId }] : [],
    }).result;
  hatch.value = code;
  const { objectId } = onHatch('function () { return this.value; }');
  const { internalProperties = [] } = ask<Runtime.GetPropertiesReturnType>(post, 'Runtime.getProperties', {
    objectId,
    ownProperties: true,
  });
  const remote = (name: string): Runtime.RemoteObject | undefined =>
    internalProperties.find((property) => property.name === `[[${name}]]`)?.value;
  const internal = (name: string): unknown => {
    const id = remote(name)?.objectId;
    if (id) onHatch('function (value) { this.value = value; }', id);
    return id && hatch.value;
  };
  const scopes = Array.from((internal('Scopes') ?? []) as { description: string; object: Record<string, unknown> }[])
    .filter(({ description }) => description !== 'Global')
    .map(({ description, object }) => ({ isLocal: description.endsWith(')'), variables: object }));
  const parts = remote('Handler') ? ['Target', 'Handler'] : ['TargetFunction', 'BoundThis', 'BoundArgs'];
  const bound = parts.map(internal);
  const script = (remote('FunctionLocation')?.value as { scriptId?: string } | undefined)?.scriptId ?? '';
  hatch.value = undefined;
  ask(post, 'Runtime.releaseObjectGroup', { objectGroup });
  return { script, scopes, bound };
}

let closures = new WeakMap<object, Closure>();

/** The values of the variables are those of the first time that it was asked for, since `forgetClosures`. */
export function closureOf(code: object): Closure {
  if (!closures.has(code))
    closures.set(
      code,
      outside(() => inspect(code)),
    );
  return closures.get(code)!;
}

export function forgetClosures(): void {
  closures = new WeakMap();
}

const files = new Map<string, string | undefined>([['', undefined]]);

/** V8 walks the whole heap to list its scripts, and leaves out those that have hardly run. */
let listingsLeft = Infinity;

/** Does some work during which no other code runs, so that a second listing would tell nothing new. */
export function withOneListing(work: () => void): void {
  listingsLeft = 1;
  try {
    work();
  } finally {
    listingsLeft = Infinity;
  }
}

/** Says which file a function of Statequake's comes from. A listing may lack it, and it would be taken for the user's. */
export function noteOwnFile(code: object, url: string): void {
  compiledCode.push([code, fileURLToPath(url)]);
}

/** A path, or a name such as `node:fs`. It may be unknown for code that Statequake has not compiled. */
export function fileOfScript(script: string): string | undefined {
  if (files.has(script)) return files.get(script);
  for (const [code, file] of compiledCode.splice(0)) files.set(outside(() => inspect(code)).script, file);
  if (files.has(script)) return files.get(script);
  files.set(script, undefined);
  if (listingsLeft-- <= 0) return undefined;
  // The debugger lists scripts too, but to switch it on would slow runs, and to switch it off would lose a test's coverage.
  const { result } = outside(() =>
    ask<{ result: { scriptId: string; url: string }[] }>(session!.post, 'Profiler.getBestEffortCoverage'),
  );
  for (const { scriptId, url } of result)
    if (!files.get(scriptId)) files.set(scriptId, url.startsWith('file:') ? fileURLToPath(url) : url || undefined);
  if (!result.some(({ scriptId }) => scriptId === script)) outside(noteBuiltIns);
  return files.get(script);
}

const notedBuiltIns = new Set<string>();

/** A listing also lacks a module of Node's that was loaded long ago and has not been used since. */
function noteBuiltIns(): void {
  const { moduleLoadList = [] } = process as { moduleLoadList?: string[] };
  for (const name of moduleLoadList.map((entry) => entry.replace('NativeModule ', 'node:'))) {
    if (!isBuiltin(name) || notedBuiltIns.has(name)) continue;
    notedBuiltIns.add(name);
    for (const { value } of Object.values(Object.getOwnPropertyDescriptors(createRequire(import.meta.url)(name)))) {
      const script = typeof value === 'function' && inspect(value as object).script;
      if (script && !files.get(script)) files.set(script, name);
    }
  }
}

const scripts = new WeakMap<object, string>();

export function fileOf(code: object): string | undefined {
  if (!scripts.has(code)) scripts.set(code, (closures.get(code) ?? outside(() => inspect(code))).script);
  return fileOfScript(scripts.get(code)!);
}
