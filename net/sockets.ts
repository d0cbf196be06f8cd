// Connections between nodes, plain or encrypted, and the lines that they carry.
//
// A node connects to each peer that it sends to, and a connection carries messages one way. The sender's first line is
// its `Greeting`, and each further one is a message. The receiver answers with its incarnation, and repeats that to show
// that it is alive.

import { createHash } from 'node:crypto';
import net from 'node:net';
import tls from 'node:tls';
import type { Endpoint, Settings } from './options.ts';

export const PROTOCOL = 'statequake/net 1';

export interface Greeting {
  readonly protocol: typeof PROTOCOL;
  readonly from: string;
  readonly incarnation: number;
  readonly to: string;
  /** The milliseconds that the sender wants between two answers. */
  readonly every: number;
}

/** The longest line that is not a message. */
export const SHORT_LINE = 4096;

/** How many milliseconds one connection may keep timers and other connections waiting. */
const TURN = 10;

/** A secret is a pre-shared key. TLS 1.3 would let a server show a certificate in its place, and this cipher does not. */
const BY_SECRET = { ciphers: 'ECDHE-PSK-CHACHA20-POLY1305', maxVersion: 'TLSv1.2' } as const;

const keyOf = (secret: string): Buffer => createHash('sha256').update(secret).digest();

export function connect({ secret, tls: certificates }: Settings, to: Endpoint): net.Socket {
  if (certificates) return tls.connect({ ...certificates, ...to, rejectUnauthorized: true });
  if (!secret) return net.connect(to);
  const pskCallback = (): tls.PSKCallbackNegotation => ({ psk: keyOf(secret), identity: 'node' });
  return tls.connect({ ...BY_SECRET, ...to, pskCallback, checkServerIdentity: () => undefined });
}

/** `accept` gets only those that have shown the secret or a certificate, if the node has one. */
export function createServer(
  { secret, tls: certificates }: Settings,
  accept: (socket: net.Socket) => void,
): net.Server {
  if (certificates) return tls.createServer({ ...certificates, requestCert: true, rejectUnauthorized: true }, accept);
  return secret
    ? tls.createServer({ ...BY_SECRET, pskCallback: () => keyOf(secret) }, accept)
    : net.createServer(accept);
}

/** Destroys the socket, with an error, as soon as a line has more than `limit()` bytes. */
export function readLines(socket: net.Socket, limit: () => number, take: (line: string) => void): void {
  let parts: Buffer[] = [];
  let size = 0;
  socket.on('data', (chunk: Buffer) => {
    const began = performance.now();
    for (let start = 0; start < chunk.length && !socket.destroyed;) {
      const found = chunk.indexOf('\n', start);
      const end = found < 0 ? chunk.length : found;
      parts.push(chunk.subarray(start, end));
      size += end - start;
      start = end + 1;
      if (size > limit()) socket.destroy(new Error(`it sent a frame of more than ${limit()} bytes`));
      else if (found >= 0) {
        const line = Buffer.concat(parts).toString();
        [parts, size] = [[], 0];
        take(line);
        if (performance.now() - began < TURN) continue;
        socket.pause().unshift(chunk.subarray(start));
        return void setImmediate(() => socket.resume());
      }
    }
  });
}

/** OpenSSL's messages run to several lines, and its `reason` is the part that matters. */
export const causeOf = (error: Error & { reason?: string }): string => error.reason ?? error.message;
