import { requireLazy } from '../base/bundled.ts';
import { outside } from './in-scope.ts';

/**
 * Gives the exports of `<name>.lazy.ts`, which is loaded when they are first asked for, once for the thread and as
 * nobody's code.
 */
export function lazy<Exports>(name: string): () => Exports {
  let exports: Exports | undefined;
  return () => (exports ??= outside(() => requireLazy(name)) as Exports);
}
