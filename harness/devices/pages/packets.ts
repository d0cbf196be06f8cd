// What `BroadcastChannel` and `postMessage` send.

import { dataText, type WordsFor } from '../words.ts';

declare module '../../model/packet.ts' {
  interface PacketFields {
    broadcast: { channel: string; data: unknown };
    post: { data: unknown };
  }
}

export const words: WordsFor<'broadcast' | 'post'> = {
  broadcast: {
    sending: ({ channel }, to) => `broadcasts on "${channel}" to ${to}`,
    receiving: ({ data, channel }, from) => `hears${dataText(data)} on "${channel}" from ${from}`,
  },
  post: {
    sending: (_, to) => `posts a message to ${to}`,
    receiving: ({ data }, from) => `gets the message${dataText(data)} from ${from}`,
  },
};
