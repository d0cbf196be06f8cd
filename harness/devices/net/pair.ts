// Two ports within one node. They join code that speaks in bytes to code that speaks in requests and frames.

import type { Packet } from '../../model/packet.ts';
import type { Port } from '../connections/packets.ts';

/** How a sender is held back, and a reader holds another back. */
type Room = Pick<Port, 'isFull' | 'whenRoom' | 'read'>;

const ENDLESS: Room = { isFull: false, whenRoom: () => {}, read: () => {} };

class NearPort implements Port {
  receive: Port['receive'] = () => {};
  isOpen = true;
  other!: NearPort;

  constructor(
    readonly peer: string,
    private readonly room: Room,
    private readonly carry: (arrive: () => void) => void,
  ) {}

  get isFull(): boolean {
    return this.room.isFull;
  }

  send(packet: Packet): void {
    const { other } = this;
    if (!this.isOpen) return;
    this.carry(() => {
      if (!other.isOpen) return;
      other.isOpen = packet.packet !== 'reset';
      other.receive(packet);
    });
  }

  whenRoom(resume: () => void): void {
    this.room.whenRoom(resume);
  }

  read(bytes: number): void {
    this.room.read(bytes);
  }

  close(): void {
    this.isOpen = false;
  }

  abort(isAbrupt?: boolean): void {
    this.send({ type: 'reset', packet: 'reset', peer: this.peer, about: '', ...(!isAbrupt && { how: 'closed' }) });
    this.close();
  }
}

/**
 * The `inner` one is for the server's code, which `room` holds back. What that sends arrives at once, and so keeps its
 * order with all else that it does. What it is sent comes in the next tick, since a stream cannot be written to while it
 * is writing.
 */
export function pair(peer: string, room: Room): { inner: Port; outer: Port } {
  const inner = new NearPort(peer, room, (arrive) => arrive());
  const outer = new NearPort(peer, ENDLESS, (arrive) => process.nextTick(arrive));
  inner.other = outer;
  outer.other = inner;
  return { inner, outer };
}
