// Ctrl-C and SIGTERM. With no listener the system ends the process, which works even in an endless loop. So there is
// one only while a command has something to save.

import { constants } from 'node:os';
import { exitNow } from './exit.ts';

const SIGNALS: readonly NodeJS.Signals[] = ['SIGINT', 'SIGTERM'];

let interrupt: AbortController | undefined;

function onSignal(signal: NodeJS.Signals = 'SIGINT'): void {
  // A terminal and a launcher such as npx may each pass on one Ctrl-C, so only a later one ends the process.
  const isRepeat = process.uptime() - ((interrupt?.signal.reason as number | undefined) ?? Infinity) > 1;
  if (!interrupt || isRepeat) exitNow(128 + constants.signals[signal]);
  interrupt.abort(process.uptime());
}

function listen(): void {
  for (const signal of SIGNALS) if (!process.listeners(signal).includes(onSignal)) process.on(signal, onSignal);
}

/** Ignores other listeners, since a scenario may import a server whose own would swallow the signal, or exit with 0. */
export function reserveSignals(): void {
  for (const method of ['on', 'addListener', 'prependListener'] as const) {
    const add = process[method] as (event: string, listener: unknown) => NodeJS.Process;
    Reflect.set(process, method, (event: NodeJS.Signals, listener: unknown) =>
      SIGNALS.includes(event) && listener !== onSignal ? process : add.call(process, event, listener),
    );
  }
  // The system does not end the first process of a container.
  if (process.pid === 1) listen();
}

/** From now on, the first signal only aborts what this returns. */
export function interruptSignal(): AbortSignal {
  listen();
  return (interrupt ??= new AbortController()).signal;
}
