// A request reads a `Blob` as a stream, and later versions of Node take turns of the event loop for that. A page that is
// leaving has none left, and its beacons would be lost.

import { Blob } from 'node:buffer';
import { patchForNodes } from '../../platform/patch.ts';

const { arrayBuffer } = Blob.prototype;

export function installBlobStreams(): void {
  patchForNodes<Blob>(Blob.prototype, 'stream', (host, args, native, blob) => {
    if (!host.page) return native.apply(blob, args);
    return new ReadableStream({
      type: 'bytes',
      async pull(controller) {
        if (blob.size > 0) controller.enqueue(new Uint8Array(await arrayBuffer.call(blob)));
        controller.close();
        controller.byobRequest?.respond(0);
      },
    });
  });
}
