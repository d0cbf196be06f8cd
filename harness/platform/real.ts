// What the platform itself needs of Node, taken before anything is wrapped.

import timers from 'node:timers';
import { runInThisContext } from 'node:vm';
import { beneathFakes } from './fakes.ts';

/** Jest runs tests in a context of their own, whose `process` is a copy that Node never speaks to. */
export const mainGlobal = runInThisContext('globalThis') as typeof globalThis;

export const realProcess = mainGlobal.process as NodeJS.Process & {
  _tickCallback(): void;
  _fatalException(error: unknown): boolean;
};

export const real = beneathFakes(() => ({
  setImmediate: timers.setImmediate,
  clearImmediate: timers.clearImmediate,
  clearTimeout: timers.clearTimeout,
  uptime: realProcess.uptime,
  dateNow: Date.now,
}));
