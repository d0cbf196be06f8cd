// Puts the wrappers in place when the package is first imported. They stay, so that a function which a module stores
// as it loads is a wrapper too.

import { syncBuiltinESMExports } from 'node:module';
import { performance } from 'node:perf_hooks';
import timers from 'node:timers';
import timersPromises from 'node:timers/promises';
import { copyInput } from '../base/copy.ts';
import { installStores } from './callback.ts';
import { installClocks } from './clocks.ts';
import { installDate } from './date.ts';
import { installEnv } from './env.ts';
import { beneathFakes, watch } from './fakes.ts';
import { installIdentity } from './identity.ts';
import { installImmediates } from './immediates.ts';
import { outside } from './in-scope.ts';
import { installIntl } from './intl.ts';
import { installListeners } from './listeners.ts';
import { installMarks } from './marks.ts';
import { patch } from './patch.ts';
import { installPoolPromises } from './pool-promises.ts';
import { installProcess } from './process.ts';
import { installRandom } from './random.ts';
import { installTimers } from './timers.ts';
import { tracking } from './tracking.ts';

const TIMERS = ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'setImmediate', 'clearImmediate'];
const CONSOLE = ['log', 'info', 'debug', 'warn', 'error'];

beneathFakes(() => {
  installDate();
  installIntl();
  installClocks();
  installMarks();
  installTimers();
  installImmediates();
  installStores();
  installRandom();
  installPoolPromises();
  installProcess();
  installEnv();
  installIdentity();
  installListeners();
  for (const name of CONSOLE) {
    patch(console, name, ({ host, loading }, args, native, self) =>
      host ? host.log(args) : loading?.isRepeat ? undefined : native.apply(self, args),
    );
  }
  // What a predicate is shown may be a proxy, which Node would refuse.
  patch(globalThis, 'structuredClone', (scope, args, native, self) => {
    try {
      return native.apply(self, args);
    } catch (error) {
      if (!('hosts' in scope)) throw error;
      return outside(() => native.apply(self, copyInput(args)));
    }
  });
  syncBuiltinESMExports();

  // What tests are known to replace.
  watch(globalThis, ['Date', 'Intl', 'Temporal', 'performance'], 'every scope');
  watch(Date, ['now'], 'every scope');
  watch(Math, ['random'], 'every scope');
  watch(performance, ['now'], 'every scope');
  watch(process, ['hrtime', 'uptime'], 'every scope');
  watch(globalThis, [...TIMERS, 'queueMicrotask', 'console'], 'nodes');
  watch(timers, TIMERS, 'nodes');
  watch(timersPromises, TIMERS, 'nodes');
  watch(process, ['nextTick', 'exit'], 'nodes');
  watch(console, CONSOLE, 'nodes');
});

/** Runs `body`, during which the continuations of node code run as their node. */
export function withVirtualGlobals<T>(body: () => Promise<T>): Promise<T> {
  return tracking(body);
}
