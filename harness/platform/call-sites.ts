import { isAbsolute } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isOwnCode } from '../base/packages.ts';
import { shownPath } from '../base/text.ts';

/** The frames of the stack that led to the call of `callee`, innermost first. It takes several microseconds. */
export function callSites(callee: (...args: never[]) => unknown, limit: number): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const trace: { stack?: unknown } = {};
  Error.prepareStackTrace = (_, sites) => sites;
  Error.stackTraceLimit = limit;
  Error.captureStackTrace(trace, callee);
  const { stack } = trace;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return Array.isArray(stack) ? (stack as NodeJS.CallSite[]) : [];
}

/** The innermost file on the stack that is neither Node's, XState's nor Statequake's, for a message. */
export function callerInWords(): string {
  const files = callSites(callerInWords, 50).map(fileOfSite);
  const file = files.find(
    (one) => one && isAbsolute(one) && !isOwnCode(one) && !/[\\/]node_modules[\\/]xstate/.test(one),
  );
  return file ? `, from ${shownPath(file)}` : '';
}

export function fileOfSite(site: NodeJS.CallSite): string | undefined {
  const name = site.getScriptNameOrSourceURL() ?? undefined;
  return name?.startsWith('file:') ? fileURLToPath(name) : name;
}
