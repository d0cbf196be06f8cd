// A connection has an end at each of two incarnations, and behaves as TCP does. What one end sends arrives in order and
// waits for a partition to heal. A sender is held back while its reader is far behind. A request that arrives twice
// makes two ends at the server, and the caller hears the first.

import type { Packet, Transport } from '../../model/packet.ts';
import { running } from '../../platform/scope.ts';
import type { Arrival, Carrier, Message, Notification, Signal } from '../../world/due.ts';
import type { Strike } from '../../world/fault-log.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import type { Life, SimNode } from '../../world/node.ts';
import { sizeOf } from './body.ts';
import type { Network } from './network.ts';
import { type Impatience, isOpening, isRequest, meaningOf, type Opening, type Port } from './packets.ts';
import { Outbox } from './outbox.ts';
import { Pieces } from './pieces.ts';

/** About what the buffers at both ends hold on Linux, when a reader has not read. */
const WINDOW_BYTES = 256 * 1024;

/** How long a connection may be silent. Node's `fetch` has this limit, and TCP's own lie on either side of it. */
const SILENCE_MS = 300_000;

type Reset = Packet<'refused' | 'reset'>;

export class Endpoint implements Port, Carrier {
  receive: Port['receive'] = () => {};
  request: number | undefined = undefined;
  isOpen = true;
  /** The index of the step in which it was closed or broken. */
  overIn = Infinity;
  /** The end that it hears from. */
  other: Endpoint | undefined = undefined;
  /** Whether a fault has broken its connection, and has had both ends told. */
  isBroken = false;
  isUnref = false;
  impatience: Impatience = 'if it cannot send';
  /** For a caller: its first packet, the end that this has made, and with that, those that copies have made. */
  opening: Opening | undefined = undefined;
  private served: Endpoint | undefined = undefined;
  readonly accepted: Endpoint[] = [];
  private readonly outbox: Outbox;
  /** How many bytes it has sent that the other end has not read, and who waits for those to be fewer. */
  private unread = 0;
  private resume: (() => void) | undefined = undefined;
  private pieces: Pieces | undefined = undefined;
  /** Whether what it has sent or awaits has been dropped, and whether a partition holds what it has sent. */
  private hasLost = false;
  private isHeld = false;
  /** Whether nothing gets through to it any more, not even the news that the other end has gone. */
  private isDead = false;
  /** Whether it has sent a request or an answer. */
  private hasExchanged = false;
  private timeOut: Signal | undefined = undefined;
  /** Whether its computer has answered the caller while its node was paused. */
  private hasGreeted = false;

  constructor(
    private readonly network: Network<Endpoint>,
    readonly life: Life,
    readonly target: SimNode,
    /** The type of the packet that began the connection. */
    readonly about: string,
  ) {
    this.outbox = new Outbox(network);
    network.track(this);
  }

  get peer(): string {
    return this.target.id;
  }

  get isFull(): boolean {
    return this.unread >= WINDOW_BYTES;
  }

  get backlog(): number {
    return Math.max(0, this.unread - WINDOW_BYTES);
  }

  /** Whether something has been lost on it, or is held up, or its other end has gone without a word. */
  get isCutOff(): boolean {
    return this.hasLost || this.isHeld || this.receiver?.isHeld === true || this.receiver?.life.alive === false;
  }

  send(packet: Packet): void {
    running.actor?.ends?.add(this);
    if (this.hasGreeted && packet.packet === 'connected') return;
    const message = this.isOpen ? (this.life as Incarnation).transmit(this.target, packet) : undefined;
    if (!message) return;
    message.port = this;
    message.transport = this.transportOf(packet);
    this.hasExchanged ||= message.transport === 'exchange';
    if (!isRequest(packet) || 'isBodyLate' in packet) this.outbox.add(message);
    if (packet.packet === 'chunk' || packet.packet === 'data' || packet.packet === 'body')
      this.unread += sizeOf(packet.body);
    else if (packet.packet === 'frame') this.unread += sizeOf(packet.data);
    else if (packet.packet === 'opened' || packet.packet === 'connected') this.network.streamOpened(this.other!);
    else if (packet.packet === 'answer' && packet.isStreamed) this.network.streamOpened(this.other!);
    if (this.outbox.isCut) message.stop('lost', this.outbox.cutBy);
  }

  whenRoom(resume: () => void): void {
    this.resume = resume;
  }

  read(bytes: number): void {
    const { other: sender } = this;
    if (!sender) return;
    const { resume, isFull } = sender;
    sender.unread = Math.max(0, sender.unread - bytes);
    if (!isFull || sender.isFull) return;
    this.reviewSilence();
    sender.resume = undefined;
    const event = { type: `may send more to ${sender.peer}` };
    const arrive = (signal: Signal): Arrival => (sender.isOpen ? sender.hear(signal) : 'never');
    if (resume) this.network.inform(this.life.node, sender.life.node, { event, arrive, deliver: resume });
  }

  close(): void {
    this.isOpen = false;
    this.overIn = Math.min(this.overIn, this.network.lastStep);
    this.reviewSilence();
  }

  abort(isAbrupt?: boolean): void {
    if (this.isOpen) this.reset(isAbrupt);
  }

  /** Closes it, and tells whoever is still waiting at the other end. */
  reset(isAbrupt = false): void {
    this.close();
    for (const end of this.accepted.length > 0 ? this.accepted : [this.other]) if (end) this.tell(end, isAbrupt);
  }

  /** Its computer has lost power. Nothing tells the other end of a socket, but a proxy would fail a request. */
  losePower(): void {
    const { receiver } = this;
    // An end keeps asking while it waits to be connected or for room to send, and so is told.
    const isAsking = receiver && (!receiver.other || receiver.isFull);
    if (!this.isOpen || this.hasExchanged || receiver?.hasExchanged || isAsking) return this.reset();
    this.close();
    receiver?.reviewSilence();
  }

  /** A fault breaks the connection. What this end has sent is lost, and it learns of that after `delay`. */
  break(strike: Strike, delay: number): void {
    this.isBroken = true;
    this.overIn = Math.min(this.overIn, this.network.lastStep + 1);
    this.outbox.cut(strike);
    const notification = this.notificationOf('reset', undefined, () => (this.isOpen ? 'now' : 'never'));
    this.network.inform(this.target, this.life.node, { ...notification, strike }, delay);
  }

  stopped(packet: Message): void {
    if (this.outbox.has(packet)) this.outbox.cut(packet.stoppedBy, packet);
    if (packet.fate !== 'dropped') return;
    for (const end of this.other ? [this, this.other] : [this]) {
      end.hasLost = true;
      // TCP would send it again, unless nothing got through any more either way.
      if (packet.event.packet === 'data') end.isDead = true;
      if (end.isDead) end.outbox.cut(packet.stoppedBy);
      end.reviewSilence();
    }
  }

  discardsCopyOf({ event }: Message): boolean {
    const meant = meaningOf(event as Packet);
    // Nothing has kept the body of a request that is streamed, and so nothing can send it again.
    return !isRequest(meant) || ('isBodyLate' in meant && meant.body === undefined);
  }

  arrive(packet: Message): Arrival {
    const arrival = packet.arrived ? 'now' : this.cross(packet);
    if (arrival !== 'now') return arrival;
    packet.arrived = true;
    if (!this.isTaken(packet)) return 'never';
    if (this.target.suspendedBy && !this.served) this.greet(packet.event as Packet);
    return 'now';
  }

  deliver(packet: Message): void {
    const event = packet.event as Packet;
    const isCopy = packet.copyOf > 0;
    if (!isCopy && !isOpening(event))
      return this.receiver!.take(event, (this.outbox.first?.at ?? Infinity) <= packet.at);
    const end = isCopy ? this.makeEnd() : (this.served ??= this.makeEnd());
    // A copy of a request comes whole, on a connection of its own.
    const opening = isCopy ? ({ ...this.opening, isBodyLate: undefined } as Opening) : this.opening!;
    this.network.acceptorFor(end.life, opening, this.life)!(end, opening);
    if (event.packet === 'data') end.receive(event);
  }

  /** Makes an end for it at the server. */
  private makeEnd(): Endpoint {
    const end = new Endpoint(this.network, this.target.life!, this.life.node, this.about);
    end.other = this;
    end.request = this.request;
    this.accepted.push(end);
    if (!this.isOpen) this.tell(end);
    return end;
  }

  /** A kernel completes the handshake of TCP for a server that is paused. That of TLS needs the server's own code. */
  private greet(opening: Packet): void {
    if (opening.packet !== 'connect' || opening.url.startsWith('tls:') || !this.isOpen) return;
    const end = (this.served = this.makeEnd());
    const event = { type: 'answer to connect', packet: 'connected', peer: this.peer } as const;
    const arrive = (signal: Signal): Arrival => {
      if (end.outbox.has(signal) && this.hear(signal) === 'later') return 'later';
      end.outbox.remove(signal);
      this.other = end;
      return this.isOpen && !this.isBroken ? 'now' : 'never';
    };
    const deliver = (): void => this.take(event, false);
    end.hasGreeted = true;
    end.outbox.add(this.network.inform(this.target, this.life.node, { event, arrive, deliver }));
    this.network.streamOpened(this);
  }

  /** Has it give up in the end if its connection is silent, and not otherwise. */
  reviewSilence(): void {
    if (this.isSilent === (this.timeOut !== undefined)) return;
    if (this.timeOut) return this.forgetTimeOut();
    const { event, arrive } = this.notificationOf('reset', 'timed out', () => {
      // It may be silent only because this end does not read.
      const isHoldingBack = this.other?.isOpen && this.other.isFull && !this.other.isHeld;
      if (isHoldingBack) this.timeOut = undefined;
      return this.isOpen && !isHoldingBack ? 'now' : 'never';
    });
    const deliver = (): void => {
      this.reset(true);
      this.receive(event as Reset);
    };
    this.timeOut = this.network.inform(this.target, this.life.node, { event, arrive, deliver }, SILENCE_MS);
  }

  /** Its time to hear something begins again. */
  waitAnew(): void {
    if (this.timeOut && !this.isHeld) this.forgetTimeOut();
    this.reviewSilence();
  }

  linksChanged(): void {
    this.isHeld &&= this.isBarred(this.life.id, this.peer);
    this.reviewSilence();
  }

  private transportOf(packet: Packet): Transport {
    const meant = meaningOf(packet);
    return isRequest(meant) || meant.packet === 'answer' || meant.packet === 'reply' ? 'exchange' : 'stream';
  }

  /** Whether anyone is there to take a packet that has arrived. If not, it is stopped. */
  private isTaken(packet: Message): boolean {
    const { target, receiver } = this;
    if (packet.copyOf > 0 || isOpening(packet.event as Packet)) {
      if (target.up && this.network.acceptorFor(target.life!, this.opening!, this.life)) return true;
      const isGreeted = packet.copyOf === 0 && this.served?.hasGreeted;
      packet.stop(isGreeted ? 'lost' : 'refused', target.up ? undefined : target.downFrom);
      // A refusal tells a caller that nothing has been done, which is untrue if a copy has got through.
      if (this.accepted.length === 0) this.hearFrom(undefined, 'refused');
      else if (isGreeted) this.served!.abort(true);
    } else if (!receiver) packet.stop('lost', target.downFrom);
    else if (receiver.isOpen && (receiver.other ??= this) === this) return true;
    else {
      packet.stop(receiver.life.alive ? 'unwanted' : 'lost', receiver.life.endedBy);
      receiver.tell(this);
    }
    return false;
  }

  /** The end that its packets go to. */
  private get receiver(): Endpoint | undefined {
    return this.served ?? this.other;
  }

  private get isSilent(): boolean {
    const { impatience, life, peer } = this;
    if (!this.isOpen || impatience === 'never') return false;
    if (impatience === 'if it hears nothing' || this.isHeld) return true;
    // Until it has heard anything, it is still asking to be connected.
    if (impatience === 'if it cannot send' && this.other) return this.hasLost && this.outbox.isCut;
    const isPeerGone = this.other?.life.alive === false;
    return this.hasLost || isPeerGone || this.isBarred(life.id, peer) || this.isBarred(peer, life.id);
  }

  private isBarred(from: string, to: string): boolean {
    return this.network.bus.barrierOn(from, to) !== undefined;
  }

  private forgetTimeOut(): void {
    this.network.cancel(this.timeOut!);
    this.timeOut = undefined;
  }

  /** Gives its code a packet. `isFollowed` says that the next one is due too. */
  take(packet: Packet, isFollowed: boolean): void {
    const { network, life } = this;
    if (!this.outbox.isCut) this.hasLost = false;
    if (this.timeOut) this.forgetTimeOut();
    if (network.splits && (packet.packet === 'chunk' || packet.packet === 'data'))
      (this.pieces ??= new Pieces(network, life, this)).add(packet, isFollowed);
    else {
      this.pieces?.flush();
      if (this.isOpen) this.receive(packet);
    }
    this.reviewSilence();
  }

  /** Takes a packet that is due over the network. */
  private cross(packet: Message): Arrival {
    if (packet.fate !== 'in flight') return 'never';
    if (this.outbox.isEarly(packet)) return 'later';
    const barrier = this.network.bus.barrierOn(packet.from, packet.to);
    if (this.life.spares?.(packet) === false) packet.stop('lost', this.life.endedBy);
    else if (this.isBroken) packet.stop('lost', this.outbox.cutBy);
    else if (barrier) {
      packet.heldBy = barrier.strike;
      this.network.hold(packet);
      this.isHeld = true;
      this.reviewSilence();
      return 'later';
    } else if (this.isAbandoned(packet)) packet.stop('partitioned', packet.heldBy);
    if (packet.fate !== 'in flight') return 'never';
    this.outbox.remove(packet);
    return 'now';
  }

  /** A request that has outwaited its caller still arrives if its connection had been made, and else never. */
  private isAbandoned({ heldBy, event }: Message): boolean {
    return heldBy !== undefined && !this.isOpen && isRequest(event as Packet) && this.network.draw() < 0.5;
  }

  /** Has another end learn that this one is gone, after all that this one has sent. */
  private tell(end: Endpoint, isAbrupt = false): void {
    const isClean = !isAbrupt && !this.outbox.isCut && end.unread === 0;
    const hasLeft = this.life.endedBy?.fault.kind === 'reload' && !this.outbox.isCut;
    if (hasLeft && this.opening && 'keepalive' in this.opening) return;
    const signal = end.hearFrom(this, 'reset', hasLeft ? 'left' : isClean ? 'closed' : undefined);
    if (signal) this.outbox.add(signal);
  }

  /** Something from the other node is due. It waits for a partition to heal. */
  private hear(signal: Signal): Arrival {
    if (!this.isBarred(this.peer, this.life.id)) return 'now';
    this.network.hold(signal);
    return 'later';
  }

  /** Has this end told that its connection is over: by the end `from`, or by a node that has none. */
  private hearFrom(from: Endpoint | undefined, what: Reset['packet'], how?: 'closed' | 'left'): Signal | undefined {
    if (!this.isOpen || this.isBroken || this.isDead) return undefined;
    const { network, target, life } = this;
    let hasArrived = false;
    const notification = this.notificationOf(what, how, (signal) => {
      if (!hasArrived) {
        if (from?.outbox.isEarly(signal) || this.hear(signal) === 'later') return 'later';
        from?.outbox.remove(signal);
      }
      hasArrived = true;
      return this.isOpen && (this.other ?? from) === from ? 'now' : 'never';
    });
    return network.inform(target, life.node, { ...notification, strike: (from?.life ?? target.life)?.endedBy });
  }

  private notificationOf(
    what: Reset['packet'],
    how: Packet<'reset'>['how'],
    arrive: Notification['arrive'],
  ): Notification {
    const { peer, about } = this;
    const event: Reset = { type: `${what} ${about}`, packet: what, peer, about, ...(how && { how }) };
    const deliver = (): void => {
      this.pieces?.flush();
      this.close();
      this.receive(event);
    };
    return { event, arrive, deliver };
  }
}
