// The network. A message takes a latency keyed by seed, link, type and count. It is lost if a barrier stands on its link
// when it leaves or when it arrives, or if its receiver is down when it arrives.

import { copyMessage } from '../base/copy.ts';
import type { Plan } from '../model/plan.ts';
import type { Jitter, PinnedLatency, Schedule } from '../model/schedule.ts';
import type { Network } from '../model/system.ts';
import type { Fate } from '../model/trace.ts';
import { type Due, Message, type Notice } from './due.ts';
import type { Strike } from './fault-log.ts';
import type { Watcher } from './hooks.ts';
import { Link } from './link.ts';
import { MessageRule } from './message-rule.ts';
import type { SimNode } from './node.ts';
import type { Queue } from './queue.ts';
import { LANES, type Ties } from './ties.ts';

/** A fault that stops all messages on some links for as long as it stands. */
interface Barrier {
  readonly strike: Strike;
  /** What becomes of those messages. */
  readonly fate: Fate;
  blocks(from: string, to: string): boolean;
}

/** Up to this many nodes, links are kept in one table, which is quicker than a map. */
const FEW = 24;
const NO_LINKS = Array.from<Link | undefined>({ length: FEW * FEW });

export class Bus {
  readonly barriers: Barrier[] = [];
  /** Messages and detector notices that have been sent and have not yet been handled or lost. */
  inFlight = 0;
  private readonly settings: Network;
  private readonly jitter: Jitter;
  private readonly size: number;
  private readonly table: (Link | undefined)[];
  private readonly links: Map<number, Link> | undefined;
  private readonly pins: MessageRule<PinnedLatency>[];
  /** Of the message that is leaving: its link, when its last byte has left, and how many copies have been made of it. */
  private link!: Link;
  private left = 0;
  private copies = 0;

  constructor(
    plan: Plan,
    schedule: Schedule,
    private readonly seedKey: number,
    private readonly queue: Queue<Due>,
    private readonly ties: Ties,
    private readonly watcher: Watcher | undefined,
  ) {
    this.settings = plan.system.network ?? {};
    this.jitter = schedule.jitter ?? 'even';
    this.size = plan.nodes.length;
    this.table = NO_LINKS.slice(0, this.size <= FEW ? this.size * this.size : 0);
    this.links = this.size <= FEW ? undefined : new Map();
    this.pins = schedule.latencies?.map((pin) => new MessageRule(pin)) ?? [];
  }

  /** Numbers a message and works out when it would arrive. Faults may then strike it, until `carry`. */
  accept(message: Message, now: number): void {
    const link = (this.link = this.linkBetween(message.sender.node, message.target));
    link.number(message);
    this.left = link.transmit(message, now);
    this.copies = 0;
    let latency = link.latency(message, this.jitter, 0);
    const { pins } = this;
    for (let i = 0; i < pins.length; i++) {
      if (pins[i].from === message.sender.id && pins[i].isFor(message)) latency = link.end(pins[i].name.latency);
    }
    message.at = this.left + latency;
    if (message.transport === 'single' && message.fate === 'in flight') this.meetBarriers(message);
  }

  /** Puts the message that was last accepted on its way, unless it has been stopped. */
  carry(message: Message): void {
    if (message.fate !== 'in flight') return;
    if (message.delay === Infinity) this.inFlight++;
    else this.travel(message, message.at + message.delay, message.nth);
  }

  /** Sends a copy of a message: `at` a time, or else, if it is the one leaving, with a latency of its own. */
  duplicate(original: Message, strike: Strike, at?: number): void {
    const { sender, target, event, typeKey, cause, child, mentionsReceiver, port, transport } = original;
    // What a page posts is cloned for each who gets it.
    const data = transport === 'browser' ? event : copyMessage(event, sender);
    const copy = new Message(sender, target, data, typeKey, cause);
    Object.assign(copy, { strike, child, mentionsReceiver, port, transport, copyOf: original.nth });
    this.watcher?.duplicated(copy, original);
    if (at !== undefined) return this.dispatch(copy, at);
    const latency = this.link.latency(original, this.jitter, ++this.copies);
    this.travel(copy, this.left + latency, original.nth + (this.copies << 24));
  }

  private travel(message: Message, at: number, serial: number): void {
    const { link } = this;
    message.at = at;
    message.rank = this.ties.rank((link.key ^ message.typeKey) + serial, at);
    if (message.transport !== 'browser') link.keepOrder(message);
    this.inFlight++;
    this.queue.push(message, message.at, message.rank);
  }

  /** Has something arrive at a time, without crossing a link. Such things keep their order. */
  dispatch(travelling: Message | Notice, at: number): void {
    const lane = travelling.target.planned.key + (travelling.kind === 'message' ? LANES.ownMessages : LANES.notices);
    this.inFlight++;
    this.queue.push(travelling, at, this.ties.rank(lane, at));
  }

  /** Called when a message is due. Returns whether it reaches its receiver. */
  arrive(message: Message): boolean {
    const { sender, target, child } = message;
    if (!target.up) message.stop('lost', target.downFrom);
    else if (child?.life.alive === false) message.stop('lost', child.life.endedBy);
    else if (message.arrived) return true;
    else if (sender.spares?.(message) === false) message.stop('lost', sender.endedBy);
    else this.meetBarriers(message);
    return (message.arrived = message.fate === 'in flight');
  }

  private meetBarriers(message: Message): void {
    if (this.barriers.length === 0) return;
    const barrier = this.barrierOn(message.from, message.to);
    if (barrier) message.stop(barrier.fate, barrier.strike);
  }

  barrierOn(from: string, to: string): Barrier | undefined {
    for (const barrier of this.barriers) if (barrier.blocks(from, to)) return barrier;
    return undefined;
  }

  private linkBetween(from: SimNode, to: SimNode): Link {
    const { links } = this;
    const index = from.index * this.size + to.index;
    if (!links) return (this.table[index] ??= new Link(this.settings, this.seedKey, from, to));
    let link = links.get(index);
    if (!link) links.set(index, (link = new Link(this.settings, this.seedKey, from, to)));
    return link;
  }
}
