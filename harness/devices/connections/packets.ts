// What connections carry. `fetch`, `call` and `WebSocket` send whole requests and frames, and `node:net` sends bytes.

import type { Packet } from '../../model/packet.ts';

/** Text if it is valid UTF-8. */
export type Payload = string | Uint8Array;

export type HeaderList = [name: string, value: string][];

export interface ConnectionPackets {
  /** If it `isBodyLate`, its receiver is given the body only as `body` packets follow. With `keepalive`, it outlives its page. */
  request: {
    method: string;
    url: string;
    headers: HeaderList;
    body: Payload | undefined;
    isBodyLate?: true;
    keepalive?: true;
  };
  body: { body: Payload; hasMore?: true };
  /** If it `isStreamed`, chunks and an end follow in place of a body. */
  answer: { status: number; statusText: string; headers: HeaderList; body: Payload | undefined; isStreamed: boolean };
  chunk: { body: Payload };
  end: object;
  call: { body: unknown };
  reply: { output: unknown } | { error: Error };
  open: { url: string; protocols: string[]; headers: HeaderList };
  opened: { protocol: string };
  frame: { data: Payload };
  ping: { data: Payload };
  pong: { data: Payload };
  close: { code: number; reason: string };
  /** Its `url` is `tcp://host:port`, `tls://host:port` or, for a Unix socket, `unix:path`, which has led to `place`. */
  connect: { url: string; place?: number | string; fromPort: number; psk?: { identity: string; digest: string } };
  connected: object;
  /** If the bytes are part of a request, an answer or a WebSocket, `part` is the packet that they amount to. */
  data: { body: Payload; part?: object };
  fin: object;
  /** What `node:dgram` sends, which is part of no connection. A `group` is an address for multicast. */
  datagram: { body: Payload; port: number; fromPort: number; group?: string };
  /** No node sends these. One end is told that its connection is over. */
  refused: { peer: string; about: string };
  /** With `closed`, the other end has gone after reading all that it was sent, which TCP tells from a reset. With `left`, it is a page that has been unloaded. */
  reset: { peer: string; about: string; how?: 'closed' | 'left' | 'timed out' };
}

declare module '../../model/packet.ts' {
  interface PacketFields extends ConnectionPackets {}
}

/** The packets that begin a connection. */
export type Opening = Packet<'request' | 'call' | 'open' | 'connect'>;

export function isOpening(packet: Packet): packet is Opening {
  return isRequest(packet) || packet.packet === 'open' || packet.packet === 'connect';
}

export function isRequest(packet: Packet): packet is Packet<'request' | 'call'> {
  return packet.packet === 'request' || packet.packet === 'call';
}

/** What a packet is to its sender's user: itself, or what its bytes amount to. */
export function meaningOf(packet: Packet): Packet {
  return (packet.packet === 'data' && (packet.part as Packet | undefined)) || packet;
}

/** When an end finds its connection silent, and so in the end gives it up. Each takes in the one before. */
export type Impatience = 'never' | 'if it cannot send' | 'if it is cut off' | 'if it hears nothing';

/** One end of a connection. Once it is closed, or its node has crashed, it sends and receives nothing. */
export interface Port {
  /** The node at the other end. */
  readonly peer: string;
  readonly isOpen: boolean;
  /** Whether the other end has so much to read that this one is to wait. */
  readonly isFull: boolean;
  /** How many of the bytes that it has sent are beyond what the buffers hold. */
  readonly backlog?: number;
  /** Set if it is not to keep a program from ending. */
  isUnref?: boolean;
  impatience?: Impatience;
  /** Is given each packet from the other end, in a step of its own. */
  receive: (packet: Packet) => void;
  send(packet: Packet): void;
  /** Calls back once it is no longer full. */
  whenRoom(resume: () => void): void;
  /** Its code has taken so many bytes of the bodies, frames and data that it has received. */
  read(bytes: number): void;
  /** Both ends know that it is over. What it has sent still arrives. */
  close(): void;
  /** Closes it, and has the other end told by a `reset`, after what it has sent. */
  abort(isAbrupt?: boolean): void;
}

/** Takes a new connection. */
export type Acceptor = (port: Port, opening: Opening) => void;
