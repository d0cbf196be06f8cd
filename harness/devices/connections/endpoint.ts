// A connection has an end at each of two incarnations. What one end sends arrives in order, and if a packet is lost, so
// is all that follows it. A request that arrives twice makes two ends at the service, and the caller hears the first.

import type { Packet, Transport } from '../../model/packet.ts';
import type { Host } from '../../model/host.ts';
import type { Bus } from '../../world/bus.ts';
import type { Arrival, Carrier, Message, Notification, Signal } from '../../world/due.ts';
import type { Strike } from '../../world/fault-log.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import type { Life, SimNode } from '../../world/node.ts';
import { isOpening, isRequest, type Opening, type Port } from './packets.ts';

/** What the ends of a run's connections share. */
export interface Network {
  readonly bus: Bus;
  /** What takes each new connection, for the services that have started. */
  readonly acceptors: Map<Host, (port: Port, opening: Opening) => void>;
  /** The index of the step in progress, or of the last one. */
  readonly lastStep: number;
  /** Has something that was out of order come due again, now. */
  release(waiting: Message | Signal): void;
  /** Keeps something until a barrier is lifted. */
  hold(blocked: Message | Signal): void;
  /** Tells a node something from another, after `delay` or else the latency of their link. */
  inform(from: SimNode, to: SimNode, notification: Notification, delay?: number): Signal;
  /** A connection has become a socket, or has begun to stream a body. */
  streamOpened(client: Endpoint, server: Endpoint): void;
  /** An end has been made. */
  track(end: Endpoint): void;
}

export class Endpoint implements Port, Carrier {
  receive: Port['receive'] = () => {};
  request: number | undefined = undefined;
  isOpen = true;
  /** The index of the step in which it was closed or broken. */
  overIn = Infinity;
  /** The end that it hears from. */
  other: Endpoint | undefined = undefined;
  /** For a caller: the ends that its request has made. */
  private readonly accepted: Endpoint[] = [];
  /** What it has sent and has not arrived, in order; and the part of that which has come due too early. */
  private readonly outgoing = new Set<Message | Signal>();
  private readonly early = new Set<Message | Signal>();
  /** Once it is cut, nothing more that it sends arrives. */
  private isCut = false;
  private cutBy: Strike | undefined = undefined;
  /** Whether a fault has broken its connection, and has had both ends told. */
  isBroken = false;

  constructor(
    private readonly network: Network,
    readonly life: Life,
    protected readonly target: SimNode,
    /** The type of the packet that began the connection. */
    readonly about: string,
  ) {
    network.track(this);
  }

  get peer(): string {
    return this.target.id;
  }

  send(packet: Packet): void {
    const message = this.isOpen ? (this.life as Incarnation).transmit(this.target, packet) : undefined;
    if (!message) return;
    message.port = this;
    message.transport = this.transportOf(packet);
    if (!isRequest(packet)) this.outgoing.add(message);
    if (packet.packet === 'opened' || (packet.packet === 'answer' && packet.isStreamed))
      this.network.streamOpened(this.other!, this);
    if (this.isCut) message.stop('lost', this.cutBy);
  }

  close(): void {
    this.isOpen = false;
    this.overIn = Math.min(this.overIn, this.network.lastStep);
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
  break(strike: Strike, from: Endpoint, delay: number): void {
    this.isBroken = true;
    this.overIn = Math.min(this.overIn, this.network.lastStep + 1);
    this.cut(strike);
    const notification = this.notificationOf('reset', () => (this.isOpen ? 'now' : 'never'));
    this.network.inform(from.life.node, this.life.node, { ...notification, strike }, delay);
  }

  stopped(packet: Message): void {
    if (this.outgoing.has(packet)) this.cut(packet.stoppedBy, packet);
  }

  discardsCopyOf({ transport, event }: Message): boolean {
    return transport !== 'browser' && !isRequest(event as Packet);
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
    const end = new Endpoint(this.network, life, this.life.node, this.about);
    end.other = this;
    end.request = this.request;
    this.accepted.push(end);
    if (!this.isOpen) this.tell(end);
    this.network.acceptors.get(life)!(end, event);
  }

  protected transportOf(packet: Packet): Transport {
    return isRequest(packet) || packet.packet === 'answer' || packet.packet === 'reply' ? 'single' : 'stream';
  }

  /** Whether anyone is there to take a packet that has arrived. If not, it is stopped. */
  protected isTaken(packet: Message): boolean {
    const { target, other } = this;
    if (isOpening(packet.event as Packet)) {
      if (target.up && this.network.acceptors.has(target.life!)) return true;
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
      const barrier = this.network.bus.barrierOn(packet.from, packet.to);
      if (this.life.spares?.(packet) === false) packet.stop('lost', this.life.endedBy);
      else if (barrier && packet.transport === 'single') packet.stop(barrier.fate, barrier.strike);
      else if (barrier) {
        packet.heldBy = barrier.strike;
        this.network.hold(packet);
        return 'later';
      }
      if (packet.fate !== 'in flight') return 'never';
    }
    this.next(packet);
    return 'now';
  }

  private isEarly(due: Message | Signal): boolean {
    const [first] = this.outgoing;
    if (first === due || !this.outgoing.has(due)) return false;
    this.early.add(due);
    return true;
  }

  /** Something is out of the way of what follows it. */
  protected next(gone: Message | Signal): void {
    if (!this.outgoing.delete(gone)) return;
    const [first] = this.outgoing;
    if (this.early.delete(first)) this.network.release(first);
  }

  /** All that it has sent is lost, or all from one packet on. */
  private cut(strike: Strike | undefined, from?: Message): void {
    if (!this.isCut) this.cutBy = strike;
    this.isCut = true;
    const sent = [...this.outgoing];
    for (const due of sent.slice(from ? sent.indexOf(from) : 0).toReversed()) {
      if (due.kind !== 'message') continue;
      this.next(due);
      if (this.early.delete(due)) this.network.release(due);
      if (due.fate === 'in flight') due.stop('lost', strike);
    }
  }

  /** Has another end learn that this one is gone, after all that this one has sent. */
  private tell(end: Endpoint): void {
    const signal = end.hearFrom(this, 'reset');
    if (signal) this.outgoing.add(signal);
  }

  /** Has this end told that its connection is over: by the end `from`, or by a node that has none. */
  private hearFrom(from: Endpoint | undefined, how: 'refused' | 'reset'): Signal | undefined {
    if (!this.isOpen || this.isBroken) return undefined;
    const { network, target, life } = this;
    let hasArrived = false;
    const notification = this.notificationOf(how, (signal) => {
      if (!hasArrived) {
        if (from?.isEarly(signal)) return 'later';
        if (network.bus.barrierOn(target.id, life.id)) {
          network.hold(signal);
          return 'later';
        }
        from?.next(signal);
      }
      hasArrived = true;
      return this.isOpen && (this.other ?? from) === from ? 'now' : 'never';
    });
    return network.inform(target, life.node, { ...notification, strike: (from?.life ?? target.life)?.endedBy });
  }

  private notificationOf(how: 'refused' | 'reset', arrive: Notification['arrive']): Notification {
    const event: Packet = { type: `${how} ${this.about}`, packet: how, peer: this.peer, about: this.about };
    const deliver = (): void => {
      this.close();
      this.receive(event);
    };
    return { event, arrive, deliver };
  }
}
