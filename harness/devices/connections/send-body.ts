// Sends a body that is a stream, as fast as the other end reads it.

import type { Host } from '../../model/host.ts';
import { alarm } from '../../platform/callback.ts';
import { bodyOf } from './body.ts';
import type { Payload, Port } from './packets.ts';

/** A body that always has more to give is read this many chunks at a time, since sending takes time. */
const CHUNKS_AT_ONCE = 64;
const WAIT_MS = 1;

export type Read = ReadableStreamReadResult<Uint8Array | string>;

export const chunkOf = (chunk: Uint8Array | string): Payload => (typeof chunk === 'string' ? chunk : bodyOf(chunk));

/** It is over when `read` has given its last chunk, or the port has closed. */
export async function sendChunks(
  host: Host,
  port: Port,
  read: () => Promise<Read>,
  send: (chunk: Payload) => void,
): Promise<void> {
  for (let chunks = 1; port.isOpen; chunks++) {
    const { done, value } = await read();
    if (done) break;
    if (value.length > 0) send(chunkOf(value));
    if (port.isFull) await new Promise<void>((resolve) => port.whenRoom(resolve));
    else if (chunks % CHUNKS_AT_ONCE === 0)
      await new Promise<void>((resolve) => host.setTimer(WAIT_MS, alarm('room to send', resolve)));
  }
}
