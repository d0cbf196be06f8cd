// The closures of the bench are shared by all nodes. What they import, and what they have made from their imports, is
// that of whichever node is running.

import type { Host } from '../../model/host.ts';
import { running } from '../../platform/scope.ts';
import type { Import } from '../loader/graph.ts';
import { NAMESPACE, type Namespace } from '../loader/namespace.ts';
import type { NodeModules } from './node-modules.ts';
import { dispatchers } from './recipes.ts';
import { isRecording, type Recording } from './recording.ts';

/** Those of a node that is not running. Only what it has loaded already is taken from them. */
let seen: NodeModules | undefined;

/** Every step of a protocol passes through here, so nothing more is looked at while this is 0. */
let dispatching = 0;

/** Call it for a node that has modules of its own. */
export function dispatchUntilEnd(host: Host): void {
  dispatching++;
  host.atRunEnd(() => dispatching--);
}

const runningModules = (): NodeModules | undefined => running.scope?.host?.modules as NodeModules | undefined;

/** What a closure of the bench gets when it reads one of the bench's variables. */
export function own<T>(value: T): T {
  if (dispatching === 0 && !isRecording() && !seen) return value;
  const modules = runningModules();
  if (modules) return modules.own(value);
  (running.scope?.recording as Recording | undefined)?.read(value);
  return seen?.has(value as object) ? seen.own(value) : value;
}

/** What the bench gets in place of a namespace. */
export function dispatcherFor(wanted: Import, real: Namespace, names: readonly string[]): Namespace {
  const namespace = (): Namespace =>
    dispatching === 0 && !seen
      ? real
      : (runningModules()?.import(wanted) ?? (seen?.realm.has(wanted) ? seen.import(wanted) : real));
  const dispatcher = Object.create(NAMESPACE) as Namespace;
  for (const name of new Set(names))
    Object.defineProperty(dispatcher, name, { get: () => namespace()[name], enumerable: true });
  dispatchers.set(dispatcher, { wanted, real });
  return dispatcher;
}

/** Uses a function of the bench as if it had imported the modules of a node. */
export function seeingAs<Code, T>(modules: NodeModules, code: Code, use: (code: Code) => T): T {
  seen = modules;
  try {
    return use(own(code));
  } finally {
    seen = undefined;
  }
}
