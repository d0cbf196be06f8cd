// What devices send each other. Each packet is an event, so properties and faults see it as they see any message. Its
// `type` is its name in faults, and `packet` says which kind it is.

/** The fields of every kind of packet. Each device adds its own. */
export interface PacketFields {}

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
 * loses. So does an `exchange`, which is a request or its answer, except that a `drop` loses it for good. What passes between the pages of a `browser` keeps order and never meets the network.
 */
export type Transport = 'single' | 'stream' | 'exchange' | 'browser';
