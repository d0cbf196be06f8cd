import type { Host } from '../../model/host.ts';
import type { Bus } from '../../world/bus.ts';
import type { Message, Notification, Signal } from '../../world/due.ts';
import type { Life, SimNode } from '../../world/node.ts';
import type { Acceptor, Opening } from './packets.ts';

/** What the ends of a run's connections share. */
export interface Network<End = unknown> {
  readonly bus: Bus;
  /** Whether bytes are split and joined in this run. */
  readonly splits: boolean;
  /** The index of the step in progress, or of the last one. */
  readonly lastStep: number;
  /** What takes a new connection to a node, unless it is to be refused. */
  acceptorFor(life: Life, opening: Opening, caller: Life): Acceptor | undefined;
  /** The next number in [0, 1) of a stream that the schedule's seed decides. */
  draw(): number;
  /** Has something that was out of order come due again, now. */
  release(waiting: Message | Signal): void;
  /** Keeps something until a barrier is lifted. */
  hold(blocked: Message | Signal): void;
  /** Tells a node something from another, after `delay` or else the latency of their link. */
  inform(from: SimNode, to: SimNode, notification: Notification, delay?: number): Signal;
  notify(host: Host, text: string, deliver: () => void, delay?: number): void;
  cancel(signal: Signal): void;
  /** A caller's connection has become a socket, or has begun to stream a body. */
  streamOpened(client: End): void;
  /** An end has been made. */
  track(end: End): void;
}
