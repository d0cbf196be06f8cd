// The native halves of `node:fs`. All of its JavaScript ends in calls of these.

import type { Native } from '../../platform/patch.ts';
import { realProcess } from '../../platform/real.ts';

const bindingNamed = (name: string): unknown => (realProcess as unknown as { binding: Native }).binding(name);

/** How a call that has a callback reports. */
export interface Request {
  oncomplete(error: Error | null, result?: unknown): void;
}

export const binding = bindingNamed('fs') as Record<string, Native> & {
  readonly FSReqCallback: new () => Request;
  /** It stands in the place of a request, in a call that returns a promise. */
  readonly kUsePromises: symbol;
  /** The result of the last synchronous `stat`, which Node reads from here too. */
  readonly statValues: Float64Array;
  readonly statFsValues: Float64Array;
};

export const { FSEvent } = bindingNamed('fs_event_wrap') as { FSEvent: { prototype: object } };
