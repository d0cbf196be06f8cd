// What `fetch`, `call`, sockets and pages send each other. Each packet is an event, so properties and faults see it as
// they see any message. Its `type` is its name in faults, and `packet` says which of these it is.

/** Text if it is valid UTF-8. */
export type Payload = string | Uint8Array;

export type HeaderList = [name: string, value: string][];

interface PacketFields {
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
  storage: { key: string | null; oldValue: string | null; newValue: string | null; url: string };
  broadcast: { channel: string; data: unknown };
  post: { data: unknown };
  /** No node sends these. The platform tells one end that its connection is over. */
  refused: { peer: string; about: string };
  reset: { peer: string; about: string };
}

export type PacketKind = keyof PacketFields;

/**
 * One piece of a request, a socket or the traffic between pages, as properties and faults see it.
 *
 * @example const requests = world.step?.sent.filter(({ event }) => (event as Packet).packet === 'request');
 */
export type Packet<Kind extends PacketKind = PacketKind> = {
  [K in Kind]: { readonly type: string; readonly packet: K } & Readonly<PacketFields[K]>;
}[Kind];

/**
 * How a message travels. The network may lose a `single` one. A `stream` keeps order, and sends again what the network
 * loses. What passes between the pages of a `browser` keeps order and never meets the network.
 */
export type Transport = 'single' | 'stream' | 'browser';

export function transportOf({ packet }: Packet): Transport {
  if (packet === 'request' || packet === 'answer' || packet === 'call' || packet === 'reply') return 'single';
  return packet === 'storage' || packet === 'broadcast' || packet === 'post' ? 'browser' : 'stream';
}

/** The packets that begin a connection to a service. */
export type Opening = Packet<'request' | 'call' | 'open'>;

export function isOpening(packet: Packet): packet is Opening {
  return isRequest(packet) || packet.packet === 'open';
}

export function isRequest(packet: Packet): packet is Packet<'request' | 'call'> {
  return packet.packet === 'request' || packet.packet === 'call';
}
