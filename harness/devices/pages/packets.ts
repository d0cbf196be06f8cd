// What `BroadcastChannel`, `postMessage` and `MessageChannel` send.

import { dataText, type WordsFor } from '../words.ts';

declare module '../../model/packet.ts' {
  interface PacketFields {
    broadcast: { channel: string; data: unknown };
    post: { data: unknown; parcel: object };
    /** `end` is the end of a `MessageChannel` that it is for. */
    port: { data: unknown; parcel: object; end: object };
  }
}

export const words: WordsFor<'broadcast' | 'post' | 'port'> = {
  broadcast: {
    sending: ({ channel }, to) => `broadcasts on "${channel}" to ${to}`,
    receiving: ({ data, channel }, from) => `hears${dataText(data)} on "${channel}" from ${from}`,
  },
  post: {
    sending: (_, to) => `posts a message to ${to}`,
    receiving: ({ data }, from) => `gets the message${dataText(data)} from ${from}`,
  },
  port: {
    sending: (_, to) => `posts a message to a port of ${to}`,
    receiving: ({ data }, from) => `gets the message${dataText(data)} on a port, from ${from}`,
  },
};
