import { InputError, type Need, UnmetNeed } from '../base/errors.ts';
import type { Host } from '../model/host.ts';
import { running } from './scope.ts';

/** Ends the run with a mistake in the scenario, which node code could otherwise catch. */
export function refuse(host: Host, message: string, need?: Need): never {
  const mistake = need ? new UnmetNeed(need, message) : new InputError(message);
  host.fail(mistake);
  throw mistake;
}

/** The same for what only the real world can do, before it has started. */
export function refuseRealWorld(host: Host, what: string): never {
  host.touchedRealWorld(what);
  throw new Error(`A run cannot start ${what}.`);
}

/** Something that only a node can do has been tried outside any. */
export class NoNode extends InputError {}

/** The node whose code is using `what`. */
export function callerOf(what: string): Host {
  const host = running.scope?.host;
  if (!host) throw new NoNode(`${what} works only in the code of a node, during a run.`);
  return host;
}
