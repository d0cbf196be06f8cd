// What `fetch`, `call` and sockets send.

import type { Packet } from '../../model/packet.ts';

/** Text if it is valid UTF-8. */
export type Payload = string | Uint8Array;

export type HeaderList = [name: string, value: string][];

export interface ConnectionPackets {
  request: { method: string; url: string; headers: HeaderList; body: Payload | undefined };
  /** If it `isStreamed`, chunks and an end follow in place of a body. */
  answer: { status: number; statusText: string; headers: HeaderList; body: Payload | undefined; isStreamed: boolean };
  chunk: { body: Payload };
  end: object;
  call: { body: unknown };
  reply: { output: unknown } | { error: Error };
  open: { url: string; protocols: string[]; cookie: string };
  opened: { protocol: string };
  frame: { data: Payload };
  close: { code: number; reason: string };
  /** No node sends these. One end is told that its connection is over. */
  refused: { peer: string; about: string };
  reset: { peer: string; about: string };
}

declare module '../../model/packet.ts' {
  interface PacketFields extends ConnectionPackets {}
}

/** The packets that begin a connection to a service. */
export type Opening = Packet<'request' | 'call' | 'open'>;

export function isOpening(packet: Packet): packet is Opening {
  return isRequest(packet) || packet.packet === 'open';
}

export function isRequest(packet: Packet): packet is Packet<'request' | 'call'> {
  return packet.packet === 'request' || packet.packet === 'call';
}

/** One end of a connection. Once it is closed, or its node has crashed, it sends and receives nothing. */
export interface Port {
  /** The node at the other end. */
  readonly peer: string;
  readonly isOpen: boolean;
  /** Is given each packet from the other end, in a step of its own. */
  receive: (packet: Packet) => void;
  send(packet: Packet): void;
  /** Both ends know that it is over. What it has sent still arrives. */
  close(): void;
  /** Closes it, and has the other end told by a `reset`, after what it has sent. */
  abort(): void;
}
