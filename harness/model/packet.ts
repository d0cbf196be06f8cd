// What devices send each other. Each packet is an event, so properties and faults see it as they see any message. Its
// `type` is its name in faults, and `packet` says which kind it is.

/** The fields of every kind of packet. Each device adds its own. */
export interface PacketFields {}

export type PacketKind = keyof PacketFields;

/**
 * One piece of a request, a socket or the traffic between pages, as properties and faults see it. Its `type` is its
 * name in a fault's `types`, in scripts and in schedules:
 *
 * - A `fetch`, or a request of `node:http`: `POST /charges`, `body of POST /charges` and `answer to POST /charges`.
 * - A streamed body: `chunk of GET /feed` and `end of GET /feed`.
 * - A `call`: `charge` and `answer to charge`.
 * - A WebSocket: `open /room`, `answer to open /room`, `frame`, `ping`, `pong` and `close`.
 * - `node:net` and `node:dgram`: `connect`, `answer to connect`, `data`, `end` and `datagram`.
 * - Between pages: `storage`, `broadcast <channel>` and `postMessage`.
 *
 * A fault's `actors` takes the name of a request, or `fetch` or `call` for all of that kind. A name has no query, and has
 * `:id` for each part of the path with eight characters or more, of which two are digits.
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
