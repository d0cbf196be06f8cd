// See "Adding a device" in the architecture page.

import type { Host } from '../model/host.ts';
import { Entry, type Notification, type Signal } from '../world/due.ts';
import type { Device } from '../world/hooks.ts';
import type { Incarnation } from '../world/incarnation.ts';
import type { Life, SimNode } from '../world/node.ts';
import type { DeviceClass, RunState } from '../world/state.ts';
import { LANES } from '../world/ties.ts';

/** Nothing that a device tells a node comes sooner, so that a loop of failures and retries takes time. */
export const SOONEST_MS = 1;

/** A run has one of each class that extends this. Override the hooks that you need. */
export abstract class BaseDevice implements Device {
  constructor(protected readonly run: RunState) {}

  /** The one that a node's code uses. */
  static of<D extends Device>(this: DeviceClass<D>, host: Host): D {
    return (host as Incarnation).run.device(this);
  }

  crashed(_life: Life): void {}

  linksChanged(): void {}

  keepsRunning(_life: Life): boolean {
    return false;
  }

  /** Has a node take a step after `delay`, in which it is told something. */
  signal(to: SimNode, notification: Notification, delay: number): Signal {
    const { queue, ties, now, step } = this.run;
    const signal = new Entry('platform', to, notification, step?.index ?? -1);
    queue.push(signal, now + delay, ties.rank(to.planned.key + LANES.platform, now + delay));
    return signal;
  }

  /** The same for an incarnation, if it is still there by then. `text` follows the node's id in a story. */
  notify(host: Host, text: string, deliver: () => void, delay = SOONEST_MS): void {
    const arrive = (): 'now' | 'never' => (host.alive ? 'now' : 'never');
    this.signal(this.run.nodeById(host.id)!, { event: { type: text }, awaitedBy: host, arrive, deliver }, delay);
  }
}
