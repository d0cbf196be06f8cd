// The way from this node to one peer. A message arrives at most once, and never before an earlier one.

import type { Socket } from 'node:net';
import type { Settings } from './options.ts';
import { causeOf, connect, type Greeting, PROTOCOL, readLines, SHORT_LINE } from './sockets.ts';

/** A message as it is sent, and the time by `performance.now` after which it is not worth sending. */
export interface Frame {
  readonly bytes: Buffer;
  readonly expiresAt: number;
}

/** How many answers a peer is asked for within `timeout`. */
const ANSWERS = 4;
const FIRST_PAUSE = 20;
/** How many of the largest messages may wait for a peer that does not read. */
const BACKLOG = 4;

export interface Silence {
  heard(): void;
  stop(): void;
}

/** Calls `onSilence` while nothing has been heard for `timeout`. It counts ticks, so a process that was held up blames nobody. */
export function watchSilence(timeout: number, onSilence: () => void): Silence {
  let ticks = 0;
  const timer = setInterval(() => ++ticks > ANSWERS && onSilence(), timeout / ANSWERS);
  return { heard: () => void (ticks = 0), stop: () => clearInterval(timer) };
}

export class Link {
  private socket: Socket | undefined;
  /** Whether the peer has answered on `socket`. */
  private isOpen = false;
  private isClosing = false;
  private waiting: Frame[] = [];
  private waitingBytes = 0;
  /** Between two tries to connect. */
  private pause: NodeJS.Timeout | undefined;
  private failures = 0;
  private staysOpen = false;

  constructor(
    private readonly settings: Settings,
    private readonly to: string,
    private readonly answered: (incarnation: number) => void,
  ) {}

  send(frame: Frame): void {
    const { maxBytes, warn } = this.settings;
    if (this.waitingBytes + (this.socket?.writableLength ?? 0) > BACKLOG * maxBytes) {
      return warn(`messages to ${this.to} are lost, as more than ${BACKLOG * maxBytes} bytes are waiting for it.`);
    }
    this.waiting.push(frame);
    this.waitingBytes += frame.bytes.length;
    this.proceed();
  }

  /** Whether to connect, and connect again, even with nothing to send. */
  keepOpen(staysOpen: boolean): void {
    this.staysOpen = staysOpen;
    this.proceed();
  }

  /** What is waiting is still sent. */
  close(): void {
    this.isClosing = true;
    this.keepOpen(false);
  }

  private proceed(): void {
    const isNeeded = this.waiting.length > 0 || this.staysOpen;
    if (this.isOpen) {
      for (const { bytes } of this.waiting.splice(0)) this.socket!.write(bytes);
      this.waitingBytes = 0;
      if (this.isClosing) this.socket!.end();
    } else if (!isNeeded) {
      this.socket?.destroy();
      clearTimeout(this.pause);
      this.pause = undefined;
    } else if (!this.socket && !this.pause) this.connect();
  }

  private connect(): void {
    const { settings, to } = this;
    const { id, incarnation, peers, timeout } = settings;
    const socket = (this.socket = connect(settings, peers.get(to)!).setNoDelay());
    const silence = watchSilence(timeout, () => socket.destroy(new Error(`it was silent for ${timeout} ms`)));
    const greeting: Greeting = { protocol: PROTOCOL, from: id, incarnation, to, every: timeout / ANSWERS };
    socket.write(`${JSON.stringify(greeting)}\n`);
    readLines(
      socket,
      () => SHORT_LINE,
      (line) => {
        if (!/^\d+$/.test(line)) return void socket.destroy(new Error('what listens there is not a node'));
        silence.heard();
        if (!this.isOpen) this.expire('it answered too late');
        this.isOpen = true;
        this.failures = 0;
        this.proceed();
        this.answered(Number(line));
      },
    );
    let cause = 'it closed the connection';
    socket.on('error', (error) => (cause = causeOf(error)));
    socket.on('end', () => socket.destroy());
    socket.on('close', () => {
      silence.stop();
      if (this.isOpen && socket.errored) settings.warn(`messages to ${to} may be lost: ${cause}.`);
      this.isOpen = false;
      this.socket = undefined;
      this.expire(cause);
      const retry = (): void => ((this.pause = undefined), this.proceed());
      this.pause = setTimeout(retry, Math.min(FIRST_PAUSE * 2 ** this.failures++, timeout / ANSWERS));
      this.proceed();
    });
  }

  private expire(cause: string): void {
    const now = performance.now();
    const left = this.waiting.filter(({ expiresAt }) => expiresAt > now);
    if (left.length < this.waiting.length) this.settings.warn(`messages to ${this.to} are lost: ${cause}.`);
    this.waiting = left;
    this.waitingBytes = left.reduce((sum, { bytes }) => sum + bytes.length, 0);
  }
}
