import { isAbsolute, join } from 'node:path';
import { isInPackage, isOwnCode, OWN_CODE } from '../../base/packages.ts';
import { callSites, fileOfSite } from '../../platform/call-sites.ts';

/** The calls of a bench pass through this file. */
const RECORDING = join(OWN_CODE, 'harness/modules/bench/recording.');

/**
 * The files whose code led to the call of `callee`, innermost first, up to whatever has loaded or called them: Node, a
 * test runner or Statequake. It asks V8, since the text of a stack cannot tell a path's brackets from its own.
 */
export function callingFiles(callee: (...args: never[]) => unknown): string[] {
  const files: string[] = [];
  for (const site of callSites(callee, 50)) {
    const file = fileOfSite(site);
    if (!file || file.startsWith(RECORDING)) continue;
    const isLoader = files.length > 0 && (isOwnCode(file) || (isInPackage(file) && !isInPackage(files[0])));
    if (isLoader || site.isAsync() || !isAbsolute(file)) break;
    if (file !== files.at(-1)) files.push(file);
  }
  return files;
}
