import { InputError } from '../base/errors.ts';
import { mix, unit } from '../base/hash.ts';
import { high, low, type Range, rangeMistake, within } from '../base/range.ts';
import type { Jitter } from '../model/schedule.ts';
import type { Network } from '../model/system.ts';
import type { Message } from './due.ts';
import type { SimNode } from './node.ts';

const DEFAULT_LATENCY: Range = [1, 10];

export function latencyRange({ latency = DEFAULT_LATENCY }: Network, from: string, to: string): Range {
  if (typeof latency !== 'function') return latency;
  const range = latency(from, to);
  const mistake = rangeMistake(range);
  if (mistake) throw new InputError(`network.latency("${from}", "${to}"): ${mistake}`);
  return range;
}

/** The messages of one type on one link. Each type counts by itself, so that one's loss does not move another's draws. */
interface Channel {
  readonly typeKey: number;
  count: number;
  readonly next: Channel | undefined;
}

/** One direction between two nodes, in one run. */
export class Link {
  readonly key: number;
  private readonly range: Range;
  private readonly bandwidth: number | undefined;
  private channels: Channel | undefined = undefined;
  private busyUntil = 0;
  private lastArrival = 0;
  private lastRank = 0;

  constructor(
    private readonly network: Network,
    seedKey: number,
    from: SimNode,
    to: SimNode,
  ) {
    const { bandwidth } = network;
    this.key = mix(mix(seedKey, from.planned.key), to.planned.key);
    this.range = latencyRange(network, from.id, to.id);
    this.bandwidth = typeof bandwidth === 'function' ? bandwidth(from.id, to.id) : bandwidth;
    if (this.bandwidth !== undefined && !(this.bandwidth > 0)) {
      throw new InputError(`network.bandwidth("${from.id}", "${to.id}") must be positive, not ${this.bandwidth}.`);
    }
  }

  /** Gives a message its number among those of its type. */
  number(message: Message): void {
    const { typeKey } = message;
    let channel = this.channels;
    while (channel !== undefined && channel.typeKey !== typeKey) channel = channel.next;
    channel ??= this.channels = { typeKey, count: 0, next: this.channels };
    message.nth = ++channel.count;
  }

  /** `copy` tells a message's duplicates apart. */
  latency(message: Message, jitter: Jitter, copy: number): number {
    if (jitter === 'links' && copy === 0) return this.end(this.key < 0 ? 'min' : 'max');
    const hash = mix(this.key ^ message.typeKey, message.nth + (copy << 24));
    return jitter === 'even' ? within(this.range, unit(hash)) : this.end(hash < 0 ? 'min' : 'max');
  }

  end(which: 'min' | 'max'): number {
    return which === 'min' ? low(this.range) : high(this.range);
  }

  /** When the last byte of a message that is handed over `now` has left. */
  transmit(message: Message, now: number): number {
    if (this.bandwidth === undefined) return now;
    const size = this.network.size!(message.event);
    if (!(size >= 0)) throw new InputError(`network.size gave ${size} for ${message.event.type}. Return its bytes.`);
    return (this.busyUntil = Math.max(this.busyUntil, now) + size / this.bandwidth);
  }

  /** Settles when a message arrives, and its rank: on a FIFO link, neither puts it before those ahead of it. */
  keepOrder(message: Message): void {
    if (!this.network.fifo) return;
    if (message.at <= this.lastArrival) message.rank = Math.max(message.rank, this.lastRank);
    this.lastArrival = message.at = Math.max(this.lastArrival, message.at);
    this.lastRank = message.rank;
  }
}
