// To node code, `process` is its node: ending it is the node's failure, and its listeners are the node's own.

import { EventEmitter } from 'node:events';
import { errnoOf } from '../base/errno.ts';
import { isInputError } from '../base/errors.ts';
import type { Host } from '../model/host.ts';
import { inScope, outside } from './in-scope.ts';
import { disguise, type Native, patchForNodes, replace } from './patch.ts';
import { realProcess } from './real.ts';
import { OWNER, type Owned, perScope, running } from './scope.ts';

const EMITTERS = Symbol.for('statequake.emitters');

/** Holds the listeners that a node adds to `process`. No real signal reaches them. */
const emitterOf = ((running as { [EMITTERS]?: object })[EMITTERS] ??= perScope(() => new EventEmitter())) as (
  host: Host,
) => EventEmitter;

/** Tells the node's own listeners. Returns whether it has any. */
export function tell(host: Host, name: string, ...args: unknown[]): boolean {
  try {
    return host.alive && inScope(host, () => emitterOf(host).emit(name, ...args));
  } catch (error) {
    host.fail(error);
    return true;
  }
}

/** An error that nothing caught is the node's failure, unless the node listens for such errors. */
export function uncaught(host: Host, error: unknown, rejected?: Promise<unknown>): void {
  const origin = rejected ? 'unhandledRejection' : 'uncaughtException';
  const isHandled = (): boolean =>
    (host.alive && inScope(host, () => host.handlesUncaught?.(error, rejected))) ||
    tell(host, 'uncaughtException', error, origin);
  if (isInputError(error) || !isHandled()) host.fail(error);
}

function wrapEmit(native: Native): Native {
  function emit(this: unknown, ...args: unknown[]): unknown {
    const [name, first, second] = args as [string, unknown, unknown];
    if (name === 'unhandledRejection' || name === 'rejectionHandled') {
      const owner = ((second ?? first) as Owned | undefined)?.[OWNER]?.host;
      if (owner) {
        if (!tell(owner, name, ...args.slice(1)) && name === 'unhandledRejection')
          uncaught(owner, first, second as Promise<unknown>);
        return true;
      }
    }
    const host = running.scope?.host;
    const heard = host !== undefined && listensTo(host, name);
    if (heard) emitterOf(host).emit(name, ...args.slice(1));
    return (!(host && name === 'exit') && native.apply(this, args)) || heard;
  }
  return disguise(emit, native);
}

export const listensTo = (host: Host, name: string): boolean => emitterOf(host).listenerCount(name) > 0;

/** Each says whether something that a node has opened keeps its process from ending. */
export const keepersOf = perScope(() => new Set<() => boolean>());

/** Ends a program that has done its work. */
export function finish(host: Host, code = 0): void {
  try {
    // A library may have wrapped this, to be the last that hears of it.
    inScope(host, () => process.emit('exit', code));
  } catch (error) {
    host.fail(error);
  }
  if (host.alive) host.exit();
}

function exit(host: Host, args: unknown[]): never {
  const how = `process.exit(${args.join()})`;
  const code = Number(args[0] ?? process.exitCode ?? 0);
  if (!host.mayExit && (host.siteOf(host.id)?.kind !== 'program' || code)) return die(host, how);
  finish(host, code);
  throw new Error(`${how} ended its process`);
}

/** The failure stands even if the code catches the throw, which is only there to stop it. */
function die(host: Host, how: string): never {
  const error = new Error(`${how} ended its process`);
  host.fail(error);
  throw error;
}

function kill(host: Host, [pid, signal = 'SIGTERM']: unknown[]): unknown {
  if (signal === 0 && host.isRunning(Number(pid))) return true;
  if (signal === 0)
    throw Object.assign(new Error('kill ESRCH'), { errno: errnoOf('ESRCH'), code: 'ESRCH', syscall: 'kill' });
  if (Number(pid) !== host.pid && Number(pid) !== outside(() => process.pid))
    return host.touchedRealWorld('a signal to another process');
  const name = String(signal);
  // That is how a program that has cleaned up after a signal passes it on.
  if (/^SIG(TERM|INT|HUP)$/.test(name) && !listensTo(host, name) && host.siteOf(host.id)?.kind === 'program') {
    if (host.alive) host.exit();
    throw new Error(`${name} ended its process`);
  }
  if (name === 'SIGKILL' || !listensTo(host, name)) die(host, `process.kill(process.pid, '${name}')`);
  host.setTimer(0, { event: { type: name }, delayed: undefined, fire: () => void tell(host, name, name) });
  return true;
}

let exitCode: typeof process.exitCode;

/** Several times as fast as the property, which counts in every step. */
const readExitCode = (Object.getOwnPropertyDescriptor(process, 'exitCode')?.get?.bind(process) ??
  (() => process.exitCode)) as () => typeof exitCode;

/** Notes the exit code that the process has of its own. */
export function noteExitCode(): void {
  exitCode = process.exitCode;
}

/** Call it after a node's step. Node does not let `process.exitCode` be wrapped. */
export function checkExitCode(host: Host): void {
  const code = readExitCode();
  if (code === exitCode) return;
  process.exitCode = exitCode;
  if (Number(code) && !host.mayExit) host.fail(new Error(`process.exitCode was set to ${code}`));
}

const LISTENING = [
  'on',
  'addListener',
  'once',
  'prependListener',
  'prependOnceListener',
  'off',
  'removeListener',
  'removeAllListeners',
  'listeners',
  'rawListeners',
  'listenerCount',
];

function installListening(owner: NodeJS.Process): void {
  for (const name of LISTENING) {
    // A function of its own, because the inherited one is shared with every other emitter.
    const inherited = (): Native => Reflect.get(Object.getPrototypeOf(owner) as object, name) as Native;
    if (!Object.hasOwn(owner, name)) {
      const value = function (this: unknown, ...args: unknown[]): unknown {
        return inherited().apply(this, args);
      };
      Object.defineProperty(owner, name, { value: disguise(value, inherited()), writable: true, configurable: true });
    }
    patchForNodes(owner, name, (host, args, _, self) => {
      const emitter = emitterOf(host);
      const result = outside(() => (Reflect.get(emitter, name) as Native).apply(emitter, args));
      return result === emitter ? self : result;
    });
  }
}

export function installProcess(): void {
  for (const owner of [realProcess, process]) {
    replace(owner, 'emit', wrapEmit);
    patchForNodes(owner, 'exit', exit);
    for (const name of ['reallyExit', 'abort'])
      patchForNodes(owner, name, (host, args) => die(host, `process.${name}(${args.join()})`));
    patchForNodes(owner, 'kill', kill);
    patchForNodes(owner, 'emitWarning', (host, [warning]) => host.log([String(warning)]));
    installListening(owner);
  }
}
