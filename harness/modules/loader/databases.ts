// The drivers of SQLite are native code, which writes files without `node:fs`. So a node may open only a database that
// is in memory, or one that it just reads.

import { shownPath } from '../../base/text.ts';
import { refuse } from '../../platform/caller.ts';
import { patchClass } from '../../platform/patch.ts';
import { running } from '../../platform/scope.ts';

/** As node:sqlite, better-sqlite3 and sqlite3 are each told so. */
function isReadOnly([, second, , fourth]: unknown[]): boolean {
  const isByMode = typeof second === 'number' && (second & 1) === 1;
  return (second as { readOnly?: boolean } | undefined)?.readOnly === true || fourth === true || isByMode;
}

/** Takes the exports of a module that Node has loaded natively. */
export function guardDatabases(exports: object): void {
  for (const name of ['DatabaseSync', 'Database'].filter((one) => Object.hasOwn(exports, one))) {
    patchClass(exports, name, (args, create) => {
      const [host, path] = [running.scope?.host, String(args[0])];
      if (!host || /^$|^(file:)?:memory:|[?&]mode=memory/.test(path) || isReadOnly(args)) return create(args);
      return refuse(
        host,
        `Node "${host.id}" opens the database ${shownPath(path)}, whose native code would change the real file. ` +
          "Open ':memory:' instead. For it to outlive crashes, do so in the `state` of a service.",
      );
    });
  }
}
