// Two ports within one node. They join code that speaks in bytes to code that speaks in requests and frames.

import type { Packet } from '../../model/packet.ts';
import type { Port } from '../connections/packets.ts';

/** What holds a sender back. */
type Room = Pick<Port, 'isFull' | 'whenRoom'>;

const ENDLESS: Room = { isFull: false, whenRoom: () => {} };

class NearPort implements Port {
  receive: Port['receive'] = () => {};
  isOpen = true;
  other!: NearPort;

  constructor(
    readonly peer: string,
    private readonly room: Room,
  ) {}

  get isFull(): boolean {
    return this.room.isFull;
  }

  send(packet: Packet): void {
    if (this.isOpen && this.other.isOpen) this.other.receive(packet);
  }

  whenRoom(resume: () => void): void {
    this.room.whenRoom(resume);
  }

  read(): void {}

  close(): void {
    this.isOpen = false;
  }

  abort(isAbrupt?: boolean): void {
    const { other, peer } = this;
    const isHeard = this.isOpen && other.isOpen;
    this.isOpen = other.isOpen = false;
    if (isHeard)
      other.receive({ type: 'reset', packet: 'reset', peer, about: '', ...(!isAbrupt && { how: 'closed' }) });
  }
}

/** What either sends, the other gets at once. The `inner` one is for the server's code, which `room` holds back. */
export function pair(peer: string, room: Room): { inner: Port; outer: Port } {
  const [inner, outer] = [new NearPort(peer, room), new NearPort(peer, ENDLESS)];
  inner.other = outer;
  outer.other = inner;
  return { inner, outer };
}
