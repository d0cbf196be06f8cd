// The `state` of a service, if that is a function.

import { copyInput } from '../../base/copy.ts';
import { InputError, messageOf } from '../../base/errors.ts';
import { handles } from '../../base/plain.ts';
import { brief } from '../../base/text.ts';
import type { Host } from '../../model/host.ts';
import { NotYet } from '../../modules/bench/node-modules.ts';
import { isObject } from '../../modules/loader/namespace.ts';
import { BaseDevice } from '../device.ts';
import { Disks } from '../disk/disks.ts';
import { withoutFiles } from '../disk/scratch.ts';

type Closable = { close?(): unknown; [Symbol.dispose]?(): unknown };

/** The handles of runs that are over. A story or a test may still read one, so it is closed only when another is needed. */
const leftOpen: Closable[] = [];

function closeHandles(): void {
  for (const handle of leftOpen.splice(0)) {
    // One that its service has closed already may complain.
    void (async () => (handle[Symbol.dispose] ?? handle.close)?.call(handle))().catch(() => {});
  }
}

function isHandle(value: unknown): value is Closable {
  if (!isObject(value) || [Object.prototype, null].includes(Object.getPrototypeOf(value))) return false;
  return 'close' in value || Symbol.dispose in value || copyInput(value) === value;
}

class ServiceStates extends BaseDevice {
  static readonly id = 'the state of a service';

  readonly byNode = new Map<string, object>();
}

export class MadeState {
  readonly #make: () => unknown;

  constructor(make: () => unknown) {
    this.#make = make;
  }

  /** A module with a top-level `await` cannot be loaded now. The scenario's file has loaded it already. */
  #made(host: Host): unknown {
    const { modules } = host;
    try {
      return this.#make();
    } catch (error) {
      if (!(error instanceof NotYet)) throw error;
      host.modules = undefined;
      return this.#make();
    } finally {
      host.modules = modules;
    }
  }

  /** The state of a node in this run. */
  of(host: Host): object {
    const { byNode } = ServiceStates.of(host);
    if (byNode.has(host.id)) return byNode.get(host.id)!;
    withoutFiles(closeHandles);
    try {
      const state = Disks.of(host).setUp(host, () => this.#made(host));
      if (!isObject(state) || state instanceof Promise)
        throw new Error(`it must return an object, not ${brief(state, 40)}.`);
      const made = (isHandle(state) ? [state] : Object.values(state)).filter(isHandle);
      for (const handle of made) handles.add(handle);
      host.atRunEnd(() => leftOpen.push(...made));
      byNode.set(host.id, state);
      return state;
    } catch (error) {
      throw new InputError(`The \`state\` of service "${host.id}" failed: ${messageOf(error)}`, { cause: error });
    }
  }
}
