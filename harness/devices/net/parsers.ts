// Node's HTTP parser is native code that calls back into a node's.

import type { IncomingMessage } from 'node:http';
import { patchForNodes } from '../../platform/patch.ts';
import { uncaught } from '../../platform/process.ts';

export interface Parser {
  readonly incoming: IncomingMessage | null;
  remove(): void;
  close(): void;
}

const guarded = new WeakSet<Parser>();

/** An error that passed through it could be lost, and Node would not announce the end of that callback. */
export function guardParser(parser: Parser): void {
  if (guarded.has(parser)) return;
  guarded.add(parser);
  for (const name of ['kOnHeadersComplete', 'kOnBody', 'kOnMessageComplete']) {
    patchForNodes(parser, String(Reflect.get(parser.constructor, name)), (host, args, native, self) => {
      try {
        if (host.alive) return native.apply(self, args);
      } catch (error) {
        uncaught(host, error);
      }
      return 0;
    });
  }
}

/** Node frees the parser of a socket only when that closes, and the parser holds all that its node has loaded. */
export function freeParser(parser: Parser | null | undefined): void {
  parser?.remove();
  parser?.close();
}
