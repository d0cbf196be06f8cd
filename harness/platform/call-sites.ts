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
