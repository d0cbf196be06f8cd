import type { AnyActorLogic } from 'xstate';
import { InputError, suggestion } from '../../base/errors.ts';
import type { ModuleLogic } from '../../model/logic-types.ts';
import type { Import } from '../loader/graph.ts';
import { isObject, type Namespace } from '../loader/namespace.ts';
import { callingFiles } from './calling-files.ts';
import { isLogic, recipes } from './recipes.ts';

/** For each result of `fromModule`: what stands for its module's exports. A program is here too, and loads its own. */
export const moduleOfLogic = new WeakMap<object, object | undefined>();

/** A path that the user's file has given to `callee`. */
export function importBy(callee: (...args: never[]) => unknown, path: string): Import {
  const [importer = `${process.cwd()}/scenario.js`] = callingFiles(callee);
  return { specifier: path, importer, how: 'import' };
}

function picked(exports: Namespace, path: string, pick: string | ((exports: never) => unknown)): unknown {
  if (typeof pick === 'string' && !(pick in exports))
    throw new InputError(`fromModule: ${path} does not export "${pick}". ${suggestion(pick, Object.keys(exports))}`);
  const logic = typeof pick === 'string' ? exports[pick] : pick(exports as never);
  if (isObject(logic) && isLogic(logic)) return logic;
  const what = typeof pick === 'string' ? `the export "${pick}" of ${path}` : `what its function picks from ${path}`;
  throw new InputError(
    `fromModule: ${what} is ${logic instanceof Promise ? 'a promise, ' : ''}not a state machine or other actor logic. To make some from the exports, give a function, ` +
      'as in (exports) => fromPromise(exports.main).',
  );
}

/**
 * Actor logic from a module that only the node loads, each time that it starts and with its own globals in place.
 * `path` counts from the file that calls this. `pick` is the name of an export, or a function of the exports.
 * Without it, the node runs the default export. For types, give that of the module, as in `fromModule<typeof Notes>(…)`.
 *
 * @example
 * const tab = { machine: fromModule('./src/notes.ts', 'notes'), origin: 'https://notes.test' };
 */
export function fromModule<Exports, Logic extends AnyActorLogic>(
  path: string,
  pick: (exports: Exports) => Logic,
): ModuleLogic<Logic, Exports>;
export function fromModule<LogicOrExports = AnyActorLogic>(
  path: string,
  // oxlint-disable-next-line typescript/no-explicit-any -- nothing says what the module exports
  pick?: string | ((exports: LogicOrExports extends AnyActorLogic ? any : LogicOrExports) => AnyActorLogic),
): ModuleLogic<LogicOrExports>;
export function fromModule(path: string, pick: string | ((exports: never) => unknown) = 'default'): unknown {
  if (typeof path !== 'string' || !/^(string|function)$/.test(typeof pick))
    throw new InputError("fromModule takes a path, and a name or a function, as in fromModule('./app.ts', 'app').");
  const wanted = importBy(fromModule, path);
  const unloaded = (): never => {
    throw new InputError(
      `fromModule('${path}') gives logic only to a node: as its \`machine\`, or among the actors of a machine in a ` +
        'scenario that is exported from a module of its own.',
    );
  };
  const exports = {};
  // The bench's call of `provide` is recorded like any other.
  const placeholder = (): object => {
    const logic = { transition: unloaded, getInitialSnapshot: unloaded, provide: placeholder };
    moduleOfLogic.set(logic, exports);
    return logic;
  };
  const logic = placeholder();
  const call = { callee: picked, self: undefined, args: [exports, path, pick], isNew: false, order: Infinity };
  recipes.set(exports, { source: wanted }).set(logic, { source: call });
  return logic;
}
