// What passes between the pages of a browser. It never meets the network. What one page sends another keeps its order,
// and so do all the storage events that a page gets.

import type { Host } from '../../model/host.ts';
import type { Packet } from '../../model/packet.ts';
import type { Message } from '../../world/due.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import type { SimNode } from '../../world/node.ts';
import { BaseDevice } from '../device.ts';
import { browserOf, storageKeyOf } from './browsers.ts';
import { Inbox } from './inbox.ts';

const STORAGE = 'storage';

export class PageLinks extends BaseDevice {
  static readonly id = 'messages between pages';

  /** What each page does with the packets of others. */
  readonly listeners = new Map<Host, (packet: Packet, from: string) => void>();
  /** Whether a page has seen a delayed write only because a lock or a message has brought it along. */
  hasHurriedWrite = false;
  /** By node, and then by incarnation. */
  private readonly inboxes: Inbox[][] = [];
  /**
   * In Chromium a message or a lock can overtake a write to storage, but only by moments. A `delay` may be meant for
   * the network and last for seconds, so it has to name storage events to allow that.
   */
  private readonly mayOvertakeStorage = this.run.plan.faults.delay?.types?.includes(STORAGE) === true;

  /** The other pages of a node's origin in its browser, if it is a page. */
  peersOf(host: Host): SimNode[] {
    const key = storageKeyOf(host.siteOf(host.id));
    return key ? this.run.nodes.filter(({ id, planned }) => id !== host.id && storageKeyOf(planned.site) === key) : [];
  }

  /** Sends to what a page shows now, or to the node itself. If it is down, it has to be up on arrival. */
  send(host: Host, to: string, packet: Packet): Message | undefined {
    if (browserOf(host, to) !== browserOf(host)) {
      host.note(`posts a message which ${to}, in another browser, is not given`);
      return undefined;
    }
    const target = this.run.nodeById(to)!;
    const message = (host as Incarnation).transmit(target, packet);
    const lanes = packet.type !== STORAGE ? [host] : this.mayOvertakeStorage ? [STORAGE] : [STORAGE, host];
    if (message) this.inboxOf(target).add(message, lanes);
    return message;
  }

  /** A page has been given a lock, which another may have let go of just now. */
  handOver(host: Host): void {
    this.inboxOf((host as Incarnation).node).heardUpTo = this.run.steps - 1;
  }

  /** The first storage event that a fault keeps from a page. The page sees neither that write nor any after it. */
  keptFrom(host: Host): Message | undefined {
    const inbox = this.inboxOf((host as Incarnation).node);
    for (const event of inbox.lane(STORAGE)) {
      if (event.delay === 0) continue;
      if (this.mayOvertakeStorage || event.cause > inbox.heardUpTo) return event;
      this.hasHurriedWrite = true;
    }
    return undefined;
  }

  private inboxOf(page: SimNode): Inbox {
    const incarnation = page.incarnation + (page.up ? 0 : 1);
    const inboxes = (this.inboxes[page.index] ??= []);
    return (inboxes[incarnation] ??= new Inbox(this.run, page, incarnation, ({ event, from, cause }) => {
      inboxes[incarnation].heardUpTo = Math.max(inboxes[incarnation].heardUpTo, cause);
      this.listeners.get(page.life!)?.(event as Packet, from);
    }));
  }
}
