// Decodes the body of an answer by its `Content-Encoding`, as far as it has arrived.

import { finished, type Transform } from 'node:stream';
import zlib from 'node:zlib';
import type { Host } from '../../model/host.ts';
import { refuse } from '../../platform/caller.ts';
import type { HeaderList } from './packets.ts';

type Bytes = Uint8Array<ArrayBuffer>;

/** Both Chromium and Node give what they can of a body that is cut short. */
const LENIENT = { finishFlush: zlib.constants.Z_SYNC_FLUSH };

/** Each is given the first bytes. Some servers leave out the header that `deflate` should have. */
const DECODERS = new Map<string, (first: Bytes) => Transform>([
  ['gzip', () => zlib.createGunzip(LENIENT)],
  ['x-gzip', () => zlib.createGunzip(LENIENT)],
  ['deflate', (first) => ((first[0] & 15) === 8 ? zlib.createInflate(LENIENT) : zlib.createInflateRaw(LENIENT))],
  ['br', () => zlib.createBrotliDecompress({ finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH })],
]);

const { createZstdDecompress } = zlib as { createZstdDecompress?: () => Transform };
if (createZstdDecompress) DECODERS.set('zstd', () => createZstdDecompress());

/** The codings to undo, in that order. If one is unknown, the body is left as it is. */
export function codingsOf(host: Host, headers: HeaderList): string[] {
  const codings = headers.flatMap(([name, value]) =>
    name === 'content-encoding' ? value.toLowerCase().split(/\s*,\s*/) : [],
  );
  if (host.page && codings.includes('zstd') && !createZstdDecompress)
    refuse(host, `Page "${host.id}" was answered in zstd, which Node can decode only from version 22.15 on.`);
  return codings.every((coding) => DECODERS.has(coding)) ? codings.toReversed() : [];
}

/** `failure` gives the error for bytes that cannot be decoded. */
export function decoding(coding: string, failure: (cause: Error) => Error): TransformStream<Bytes, Bytes> {
  let decoder: Transform | undefined;
  const start = (first: Bytes, controller: TransformStreamDefaultController<Bytes>): Transform =>
    DECODERS.get(coding)!(first)
      .on('error', (cause) => controller.error(failure(cause)))
      .on('data', (part: Buffer) => {
        try {
          controller.enqueue(new Uint8Array(part));
        } catch {
          // The body has been cancelled, or has broken off.
          decoder!.destroy();
        }
      });
  return new TransformStream({
    transform: (chunk, controller) =>
      new Promise((resolve) => (decoder ??= start(chunk, controller)).write(chunk, () => resolve())),
    flush: () => decoder && new Promise((resolve) => finished(decoder!.end(), () => resolve())),
  });
}
