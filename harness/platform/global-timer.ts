import type { AnyEventObject } from 'xstate';
import type { Alarm, Host } from '../model/host.ts';

const numbered = new WeakMap<object, GlobalTimer[]>();

/** What `setTimeout`, `setInterval` and `setImmediate` return to node code. It has the methods of Node's `Timeout`. */
export class GlobalTimer {
  readonly #host: Host;
  readonly #alarm: Alarm;
  readonly #delay: number;
  #timer: object;
  #closed = false;
  #number = 0;

  constructor(host: Host, name: string, callback: () => void, delay: number, repeats: boolean) {
    const event: AnyEventObject = { type: name };
    const fire = (): void => {
      if (repeats) this.refresh();
      callback();
    };
    this.#host = host;
    this.#alarm = { event, delayed: undefined, fire };
    this.#delay = delay;
    this.#timer = host.setTimer(delay, this.#alarm);
  }

  /** The timer that `clearTimeout` was given, as an object or as its number. */
  static find(host: object, timer: unknown): GlobalTimer | undefined {
    return timer instanceof GlobalTimer ? timer : numbered.get(host)?.[Number(timer) - 1];
  }

  close(): this {
    this.#closed = true;
    this.#host.clearTimer(this.#timer);
    return this;
  }

  refresh(): this {
    this.#host.clearTimer(this.#timer);
    if (!this.#closed) this.#timer = this.#host.setTimer(this.#delay, this.#alarm);
    return this;
  }

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }

  hasRef(): boolean {
    return true;
  }

  [Symbol.toPrimitive](): number {
    if (!numbered.has(this.#host)) numbered.set(this.#host, []);
    return (this.#number ||= numbered.get(this.#host)!.push(this));
  }

  toJSON(): string {
    return 'timer';
  }
}
