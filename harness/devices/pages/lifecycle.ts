// A page's life, from `DOMContentLoaded` to `pagehide`. A page that leaves is told, takes one last step, and is then halted
// as in a crash. Of its requests that are still on their way, any may be lost, unless it has `keepalive`.

import { mix, unit } from '../../base/hash.ts';
import { within } from '../../base/range.ts';
import type { Host } from '../../model/host.ts';
import type { Packet } from '../../model/packet.ts';
import { perScope } from '../../platform/scope.ts';
import { type Arrival, Entry, type Message, type Notification, type Signal } from '../../world/due.ts';
import type { Strike } from '../../world/fault-log.ts';
import { halt, revive } from '../../world/lifecycle.ts';
import type { Life } from '../../world/node.ts';
import { isRequest } from '../connections/packets.ts';
import { BaseDevice } from '../device.ts';
import { fire, isListenedTo } from './event-target.ts';
import { BeforeUnloadEvent, PageTransitionEvent } from './page-events.ts';

/** From `beforeunload` to `pagehide`. In Chromium that is long enough for a write to IndexedDB. */
const NAVIGATION_MS = [10, 50] as const;

interface Status {
  readyState: DocumentReadyState;
  isHidden: boolean;
  /** Its listeners are being told that it leaves, and so cannot send it elsewhere. */
  isBeingTold: boolean;
  /** The step in which it is to leave. */
  leaving: Signal | undefined;
  /** Once its code has asked for that. */
  document: object | undefined;
}

/** A page's code starts as a module script does: when the document has been parsed. */
export const statusOf = perScope((): Status => ({
  readyState: 'interactive',
  isHidden: false,
  isBeingTold: false,
  leaving: undefined,
  document: undefined,
}));

/** Fires an event of the document, which bubbles. */
function fireAtDocument(host: Host, type: string): void {
  fire(statusOf(host).document ?? host.globals!, new Event(type, { bubbles: type !== 'readystatechange' }));
}

function tell(host: Host, events: () => void): void {
  statusOf(host).isBeingTold = true;
  events();
  statusOf(host).isBeingTold = false;
}

const arrivalAt = (life: Life): Arrival => (life.alive && !statusOf(life).isHidden ? 'now' : 'never');

function hide(host: Host): void {
  tell(host, () => {
    fire(host.globals!, new PageTransitionEvent('pagehide'));
    statusOf(host).isHidden = true;
    fireAtDocument(host, 'visibilitychange');
    fire(host.globals!, 'unload');
  });
}

/** Where a page goes. */
export interface Departure {
  /** In words, to follow the node's id in a story. */
  readonly text: string;
  /** Is called once the page is gone. Returns whether it starts again. */
  arrive(): boolean;
}

export class Lifecycle extends BaseDevice {
  static readonly id = 'page loads';

  private departures = 0;

  /** Call it after a page's first step. It takes a step for each stage of loading only if it listens for that. */
  static finishLoading(host: Host): void {
    const [status, window] = [statusOf(host), host.globals!];
    const hears = (type: string): boolean =>
      isListenedTo(window, type) || (status.document !== undefined && isListenedTo(status.document, type));
    const load = (): void => {
      status.readyState = 'complete';
      if (status.document) fireAtDocument(host, 'readystatechange');
      fire(window, 'load');
      fire(window, new PageTransitionEvent('pageshow'));
    };
    const parsed = (): void => {
      fireAtDocument(host, 'DOMContentLoaded');
      Lifecycle.of(host).notify(host, 'has loaded', load, 0);
    };
    if (hears('DOMContentLoaded')) Lifecycle.of(host).notify(host, 'has its content', parsed, 0);
    else if (['readystatechange', 'load', 'pageshow'].some(hears))
      Lifecycle.of(host).notify(host, 'has loaded', load, 0);
    else status.readyState = 'complete';
  }

  /** The page's own code sends it away. */
  navigate(host: Host, departure: Departure): void {
    const { now, steps } = this.run;
    // It is no fault, and so is in no log. Devices know by it how the page has ended.
    const strike: Strike = {
      fault: { kind: 'reload', node: host.id, at: now },
      at: now,
      endedAt: now,
      step: steps - 1,
    };
    this.leave(host as Life, departure, strike);
  }

  /** A fault reloads a page. If that does not listen for `beforeunload`, the reload may as well have begun earlier. */
  reload(life: Life, departure: Departure, strike: Strike): void {
    if (!isListenedTo(life.globals!, 'beforeunload')) return this.next(life, this.lastStep(life, departure, strike));
    this.next(life, {
      event: { type: 'is told that it will be unloaded' },
      strike,
      arrive: () => arrivalAt(life),
      deliver: () => this.leave(life, departure, strike),
    });
  }

  /** The page runs on until the next document has come, or it is sent elsewhere. */
  private leave(life: Life, departure: Departure, strike: Strike): void {
    const status = statusOf(life);
    if (status.isBeingTold || status.isHidden) return;
    // It cannot object: its user agrees to leave.
    tell(life, () => fire(life.globals!, new BeforeUnloadEvent('beforeunload', { cancelable: true })));
    if (status.leaving) this.run.queue.remove(status.leaving);
    const delay = within(NAVIGATION_MS, unit(mix(this.run.seedKey, ++this.departures)) ** 2);
    status.leaving = this.signal(life.node, this.lastStep(life, departure, strike), delay);
  }

  private next({ node }: Life, notification: Notification): void {
    const { queue, step, now } = this.run;
    queue.pushAhead([new Entry('platform', node, notification, step?.index ?? -1)], now);
  }

  private lastStep(life: Life, departure: Departure, strike: Strike): Notification {
    const event = { type: departure.text };
    // The page is halted between steps, when what it has just sent has left.
    const end = (): 'never' => (life.alive && this.end(life, departure, strike), 'never');
    return {
      event,
      strike,
      arrive: () => arrivalAt(life),
      deliver: () => {
        hide(life);
        this.next(life, { event, arrive: end, deliver() {} });
      },
    };
  }

  private end(life: Life, departure: Departure, strike: Strike): void {
    const { run } = this;
    const comesBack = departure.arrive();
    halt(run, life.node, strike, comesBack, undefined);
    life.spares = (message) => {
      const { event, typeKey, nth } = message as Message;
      const mayBeLost = isRequest(event as Packet) && !event.keepalive;
      return !mayBeLost || unit(mix(mix(run.seedKey, typeKey), nth)) < 0.5;
    };
    run.faultLog.prolong(strike);
    run.judge.touch(life.node);
    if (comesBack) revive(run, life.node, strike);
    else run.judge.judge(undefined);
  }
}
