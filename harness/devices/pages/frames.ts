// `requestAnimationFrame` and `requestIdleCallback`.

import type { Host } from '../../model/host.ts';
import { alarm, keep } from '../../platform/callback.ts';
import { SOONEST_MS } from '../device.ts';

const FRAME_MS = 16;
const LONGEST_IDLE_MS = 50;

/** Callbacks that run together, in one step. Those that they add wait for the next. */
class Batch<Argument> {
  private readonly callbacks = new Map<number, () => void>();
  private lastId = 0;
  private timer: object | undefined;
  private argument!: Argument;

  constructor(
    private readonly host: Host,
    private readonly name: string,
    private readonly delay: () => number,
    private readonly argumentNow: () => Argument,
  ) {}

  readonly request = (callback: (argument: Argument) => void): number => {
    if (typeof callback !== 'function') throw new TypeError(`The argument of '${this.name}' is not a function.`);
    this.callbacks.set(
      ++this.lastId,
      keep(this.host, () => callback(this.argument)),
    );
    this.timer ??= this.host.setTimer(
      this.delay(),
      alarm(this.name, () => this.run()),
    );
    return this.lastId;
  };

  readonly cancel = (id: number): void => {
    if (!this.callbacks.delete(id) || this.callbacks.size > 0 || !this.timer) return;
    this.host.clearTimer(this.timer);
    this.timer = undefined;
  };

  private run(): void {
    const { callbacks, lastId } = this;
    this.timer = undefined;
    this.argument = this.argumentNow();
    for (const [id, call] of callbacks) if (id <= lastId && callbacks.delete(id)) call();
  }
}

export function framesFor(host: Host): Batch<number> {
  const delay = (): number => FRAME_MS - (Math.round(host.monotonicNow()) % FRAME_MS);
  return new Batch(host, 'requestAnimationFrame', delay, () => host.monotonicNow());
}

export function idlePeriodsFor(host: Host): Batch<IdleDeadline> {
  const deadline = (): IdleDeadline => {
    const end = host.monotonicNow() + LONGEST_IDLE_MS;
    return { didTimeout: false, timeRemaining: () => Math.max(0, end - host.monotonicNow()) };
  };
  return new Batch(host, 'requestIdleCallback', () => SOONEST_MS, deadline);
}
