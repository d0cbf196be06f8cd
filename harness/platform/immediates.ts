// `setImmediate`. A few turns of a node's event loop take no virtual time. An unbroken run of them takes more and
// more, so that a loop that polls for a timer or the clock gets there, in a bounded number of steps.

import timers from 'node:timers';
import type { Host } from '../model/host.ts';
import { callSites } from './call-sites.ts';
import { alarm, keep } from './callback.ts';
import { outside } from './in-scope.ts';
import { type Native, patchForNodes } from './patch.ts';
import { real } from './real.ts';
import { perScope, running } from './scope.ts';

const FREE_TURNS = 32;
/** About what a turn takes in Node. */
const SHORTEST_TURN_MS = 0.002;
const TURNS_TO_DOUBLE = 2000;
const LONGEST_TURN_MS = 1;

function turnMs(turn: number): number {
  return turn <= FREE_TURNS ? 0 : Math.min(LONGEST_TURN_MS, SHORTEST_TURN_MS * 2 ** (turn / TURNS_TO_DOUBLE));
}

const loopOf = perScope(() => ({
  waiting: [] as { turn: number; call: () => void }[],
  /** The turn of the last immediate that ran, and when it ran. */
  turn: 0,
  at: -1,
}));

/** Calls back in the next turn of the node's event loop, in a step called `name`. */
export function inNextLoopTurn(host: Host, name: string, callback: () => void): void {
  const loop = loopOf(host);
  const turn = loop.at === host.monotonicNow() ? loop.turn + 1 : 1;
  loop.waiting.push({ turn, call: keep(host, callback) });
  // Each alarm takes whichever has waited longest, so that their order holds whatever their delays.
  const fire = (): void => {
    const next = loop.waiting.shift()!;
    loop.turn = next.turn;
    loop.at = host.monotonicNow();
    next.call();
  };
  host.setTimer(turnMs(turn), alarm(name, fire));
}

/** What `setImmediate` returns to node code. It has the methods of Node's class of that name. */
class Immediate {
  #pending = true;
  #hasRef = true;

  constructor(host: Host, callback: Native, args: unknown[]) {
    inNextLoopTurn(host, 'setImmediate', () => {
      if (!this.#pending) return;
      this.#pending = false;
      callback.apply(this, args);
    });
  }

  ref(): this {
    this.#hasRef = true;
    return this;
  }

  unref(): this {
    this.#hasRef = false;
    return this;
  }

  hasRef(): boolean {
    return this.#pending && this.#hasRef;
  }

  [Symbol.dispose](): void {
    this.#pending = false;
  }

  toJSON(): string {
    return 'timer';
  }

  // Node's own `clearImmediate` asks for these. If it were not `_destroyed`, Node would miscount the real immediates.
  get _onImmediate(): boolean {
    return this.#pending;
  }

  get _destroyed(): boolean {
    this.#pending = false;
    return true;
  }
}

interface RealImmediate extends NodeJS.Immediate {
  _onImmediate: Native;
  _argv: unknown[] | undefined;
}

function nothing(): void {}

/** Takes a real immediate, which Node is about to queue, and makes it the handle of a virtual one. */
export function adoptImmediate(host: Host, handle: RealImmediate): void {
  const { _onImmediate: callback, _argv: args = [] } = handle;
  const fire = (): void => {
    outside(() => real.clearImmediate(handle));
    callback.apply(handle, args);
  };
  const immediate = new Immediate(host, fire, []);
  let leftRealQueue = false;
  function isDestroyed(): boolean {
    if (!leftRealQueue || !running.scope) return leftRealQueue;
    // The loop has turned while the run waited. An abort asks whether it is too late, and anyone else is clearing it.
    const aborting = callSites(isDestroyed, 1)[0]?.getFunctionName() === 'cancelListenerHandler';
    return aborting ? !immediate._onImmediate : immediate._destroyed;
  }
  Object.defineProperties(handle, {
    toJSON: { value: () => immediate.toJSON() },
    _onImmediate: { get: () => nothing, set: nothing },
    _destroyed: {
      get: isDestroyed,
      set: () => {
        leftRealQueue = true;
        if (running.scope) immediate[Symbol.dispose]();
      },
    },
  });
}

export function installImmediates(): void {
  for (const owner of [timers, globalThis]) {
    patchForNodes(owner, 'setImmediate', (host, [callback, ...args], native) =>
      typeof callback === 'function' ? new Immediate(host, callback as Native, args) : native(callback),
    );
  }
}
