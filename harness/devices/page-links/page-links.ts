// What passes between the pages of a browser. It never meets the network. The messages that one page sends another keep
// their order, and so do all the storage events that a page gets. As in Chromium, a message or a lock may overtake a write.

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
  /** By node, and then by incarnation. */
  private readonly inboxes: Inbox[][] = [];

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
    if (message) this.inboxOf(target).add(message, packet.type === STORAGE ? STORAGE : host);
    return message;
  }

  /** The first storage event that a fault keeps from a page. The page sees neither that write nor any after it. */
  keptFrom(host: Host): Message | undefined {
    for (const event of this.inboxOf((host as Incarnation).node).lane(STORAGE)) if (event.delay > 0) return event;
    return undefined;
  }

  private inboxOf(page: SimNode): Inbox {
    const incarnation = page.incarnation + (page.up ? 0 : 1);
    const inboxes = (this.inboxes[page.index] ??= []);
    return (inboxes[incarnation] ??= new Inbox(this.run, page, incarnation, ({ event, from }) =>
      this.listeners.get(page.life!)?.(event as Packet, from),
    ));
  }
}
