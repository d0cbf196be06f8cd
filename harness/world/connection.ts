// A connection has an end at each of two incarnations. What one end sends arrives in order, and if a packet is lost, so
// is all that follows it. A request that arrives twice makes two ends at the service, and the caller hears the first.

import { isOpening, isRequest, type Packet } from '../model/packet.ts';
import type { Port } from '../model/web.ts';
import type { Bus } from './bus.ts';
import type { Alert, Arrival, Message, News, PacketSender } from './due.ts';
import type { Strike } from './fault-log.ts';
import type { Life, SimNode } from './node.ts';

/** An incarnation that can send packets. All can. */
export interface Speaker extends Life {
  /** Adds a packet to what the step in progress sends. */
  transmit(to: SimNode, packet: Packet): Message | undefined;
}

/** What the ends of a run's connections share. */
export interface Wiring {
  readonly bus: Bus;
  /** The index of the step in progress, or of the last one. */
  readonly lastStep: number;
  /** Has something that was not in its turn come due again, now. */
  release(waiting: Message | Alert): void;
  /** Keeps something until a barrier is lifted. */
  hold(blocked: Message | Alert): void;
  /** Tells a node something from another, after `delay` or else the latency of their link. */
  signal(from: SimNode, to: SimNode, news: News, delay?: number): Alert;
  /** A connection has become a socket, or has begun to stream a body. */
  streamOpened(client: End, server: End): void;
  /** An end has been made. */
  track(end: End): void;
}

export class End implements Port, PacketSender {
  receive: Port['receive'] = () => {};
  request: number | undefined = undefined;
  isOpen = true;
  /** The index of the step in which it was closed or broken. */
  overIn = Infinity;
  /** The end that it hears from. */
  other: End | undefined = undefined;
  /** For a caller: the ends that its request has made. */
  private readonly accepted: End[] = [];
  /** What it has sent and has not arrived, in order; and the part of that which has come due out of turn. */
  private readonly outgoing = new Set<Message | Alert>();
  private readonly early = new Set<Message | Alert>();
  /** Once it is cut, nothing more that it sends arrives. */
  private isCut = false;
  private cutBy: Strike | undefined = undefined;
  /** Whether a fault has broken its connection, and has had both ends told. */
  isBroken = false;

  constructor(
    private readonly wiring: Wiring,
    readonly life: Life,
    protected readonly target: SimNode,
    /** The type of the packet that began the connection. */
    readonly about: string,
  ) {
    wiring.track(this);
  }

  get peer(): string {
    return this.target.id;
  }

  send(packet: Packet): void {
    const message = this.isOpen ? (this.life as Speaker).transmit(this.target, packet) : undefined;
    if (!message) return;
    message.port = this;
    if (!isRequest(packet)) this.outgoing.add(message);
    if (packet.packet === 'opened' || (packet.packet === 'answer' && packet.isStreamed))
      this.wiring.streamOpened(this.other!, this);
    if (this.isCut) message.stop('lost', this.cutBy);
  }

  close(): void {
    this.isOpen = false;
    this.overIn = Math.min(this.overIn, this.wiring.lastStep);
  }

  abort(): void {
    if (this.isOpen) this.reset();
  }

  /** Closes it, and tells whoever is still waiting at the other end. */
  reset(): void {
    this.close();
    for (const end of this.accepted.length > 0 ? this.accepted : [this.other]) if (end) this.tell(end);
  }

  /** A fault breaks the connection. What this end has sent is lost, and it learns of that after `delay`. */
  break(strike: Strike, from: End, delay: number): void {
    this.isBroken = true;
    this.overIn = Math.min(this.overIn, this.wiring.lastStep + 1);
    this.cut(strike);
    const news = this.newsOf('reset', () => (this.isOpen ? 'now' : 'never'));
    this.wiring.signal(from.life.node, this.life.node, { ...news, strike }, delay);
  }

  stopped(packet: Message): void {
    if (this.outgoing.has(packet)) this.cut(packet.stoppedBy, packet);
  }

  arrive(packet: Message): Arrival {
    const arrival = packet.arrived ? 'now' : this.cross(packet);
    if (arrival !== 'now') return arrival;
    packet.arrived = true;
    return this.isTaken(packet) ? 'now' : 'never';
  }

  deliver(packet: Message): void {
    const event = packet.event as Packet;
    if (!isOpening(event)) return this.other!.receive(event);
    const life = this.target.life!;
    const end = new End(this.wiring, life, this.life.node, this.about);
    end.other = this;
    end.request = this.request;
    this.accepted.push(end);
    if (!this.isOpen) this.tell(end);
    life.web.accept!(end, event);
  }

  /** Whether anyone is there to take a packet that has arrived. If not, it is stopped. */
  protected isTaken(packet: Message): boolean {
    const { target, other } = this;
    if (isOpening(packet.event as Packet)) {
      if (target.up && target.life!.web.accept) return true;
      packet.stop('refused', target.up ? undefined : target.downFrom);
      // A refusal tells a caller that nothing has been done, which is untrue if a copy has got through.
      if (this.accepted.length === 0) this.hearFrom(undefined, 'refused');
    } else if (other!.isOpen && (other!.other ??= this) === this) return true;
    else {
      packet.stop(other!.life.alive ? 'unwanted' : 'lost', other!.life.endedBy);
      other!.tell(this);
    }
    return false;
  }

  /** Takes a packet that is due over the network. */
  private cross(packet: Message): Arrival {
    if (packet.fate !== 'in flight') return 'never';
    if (this.isEarly(packet)) return 'later';
    if (packet.transport !== 'browser') {
      const barrier = this.wiring.bus.barrierOn(packet.from, packet.to);
      if (this.life.spares?.(packet) === false) packet.stop('lost', this.life.endedBy);
      else if (barrier && packet.transport === 'single') packet.stop(barrier.fate, barrier.strike);
      else if (barrier) {
        packet.heldBy = barrier.strike;
        this.wiring.hold(packet);
        return 'later';
      }
      if (packet.fate !== 'in flight') return 'never';
    }
    this.next(packet);
    return 'now';
  }

  private isEarly(due: Message | Alert): boolean {
    const [first] = this.outgoing;
    if (first === due || !this.outgoing.has(due)) return false;
    this.early.add(due);
    return true;
  }

  /** Something is out of the way of what follows it. */
  protected next(gone: Message | Alert): void {
    if (!this.outgoing.delete(gone)) return;
    const [first] = this.outgoing;
    if (this.early.delete(first)) this.wiring.release(first);
  }

  /** All that it has sent is lost, or all from one packet on. */
  private cut(strike: Strike | undefined, from?: Message): void {
    if (!this.isCut) this.cutBy = strike;
    this.isCut = true;
    const sent = [...this.outgoing];
    for (const due of sent.slice(from ? sent.indexOf(from) : 0).toReversed()) {
      if (due.kind !== 'message') continue;
      this.next(due);
      if (this.early.delete(due)) this.wiring.release(due);
      if (due.fate === 'in flight') due.stop('lost', strike);
    }
  }

  /** Has another end learn that this one is gone, after all that this one has sent. */
  private tell(end: End): void {
    const alert = end.hearFrom(this, 'reset');
    if (alert) this.outgoing.add(alert);
  }

  /** Has this end told that its connection is over: by the end `from`, or by a node that has none. */
  private hearFrom(from: End | undefined, how: 'refused' | 'reset'): Alert | undefined {
    if (!this.isOpen || this.isBroken) return undefined;
    const { wiring, target, life } = this;
    let hasArrived = false;
    const news = this.newsOf(how, (alert) => {
      if (!hasArrived) {
        if (from?.isEarly(alert)) return 'later';
        if (wiring.bus.barrierOn(target.id, life.id)) {
          wiring.hold(alert);
          return 'later';
        }
        from?.next(alert);
      }
      hasArrived = true;
      return this.isOpen && (this.other ?? from) === from ? 'now' : 'never';
    });
    return wiring.signal(target, life.node, { ...news, strike: (from?.life ?? target.life)?.endedBy });
  }

  private newsOf(how: 'refused' | 'reset', arrive: News['arrive']): News {
    const event: Packet = { type: `${how} ${this.about}`, packet: how, peer: this.peer, about: this.about };
    const deliver = (): void => {
      this.close();
      this.receive(event);
    };
    return { event, arrive, deliver };
  }
}

/** The way from a page to one incarnation of another. It has no opening, and a packet that is lost takes no other with it. */
export class PageLink extends End {
  /** The incarnation that it leads to, or undefined if the page was down. */
  private readonly shown: Life | undefined;

  constructor(
    wiring: Wiring,
    life: Life,
    target: SimNode,
    private readonly incarnation: number,
  ) {
    super(wiring, life, target, 'pages');
    this.shown = target.up ? target.life : undefined;
  }

  override stopped(packet: Message): void {
    this.next(packet);
  }

  override deliver(packet: Message): void {
    this.target.life!.web.hear?.(packet.event as Packet, this.life.id);
  }

  protected override isTaken(packet: Message): boolean {
    const { target } = this;
    if (target.up && target.incarnation === this.incarnation) return true;
    packet.stop('lost', this.shown?.endedBy ?? target.downFrom);
    return false;
  }
}
