// What passes between the pages of a browser. It keeps its order, and never meets the network.

import type { Host } from '../../model/host.ts';
import type { Packet, Transport } from '../../model/packet.ts';
import type { Message } from '../../world/due.ts';
import type { Life, SimNode } from '../../world/node.ts';
import { Connections } from '../connections/connections.ts';
import { Endpoint, type Network } from '../connections/endpoint.ts';
import { BaseDevice } from '../device.ts';
import { browserOf, storageKeyOf } from './browsers.ts';

type Listeners = Map<Host, (packet: Packet, from: string) => void>;

/** The way from a page to one incarnation of another. It has no opening, and a packet that is lost takes no other with it. */
class PageLink extends Endpoint {
  /** The incarnation that it leads to, or undefined if the page was down. */
  private readonly shown: Life | undefined;

  constructor(
    network: Network,
    life: Life,
    target: SimNode,
    private readonly incarnation: number,
    private readonly listeners: Listeners,
  ) {
    super(network, life, target, 'pages');
    this.shown = target.up ? target.life : undefined;
  }

  override stopped(packet: Message): void {
    this.next(packet);
  }

  override deliver(packet: Message): void {
    this.listeners.get(this.target.life!)?.(packet.event as Packet, this.life.id);
  }

  protected override transportOf(): Transport {
    return 'browser';
  }

  protected override isTaken(packet: Message): boolean {
    const { target } = this;
    if (target.up && target.incarnation === this.incarnation) return true;
    packet.stop('lost', this.shown?.endedBy ?? target.downFrom);
    return false;
  }
}

export class PageLinks extends BaseDevice {
  static readonly id = 'messages between pages';

  /** What each page does with the packets of others. */
  readonly listeners: Listeners = new Map();
  private readonly links = new Map<Host, Map<string, PageLink>>();

  /** The other pages of a node's origin in its browser, if it is a page. */
  peersOf(host: Host): SimNode[] {
    const key = storageKeyOf(host.siteOf(host.id));
    return key ? this.run.nodes.filter(({ id, planned }) => id !== host.id && storageKeyOf(planned.site) === key) : [];
  }

  /** Sends to what a page shows now, or to the node itself. If it is down, it has to be up on arrival. */
  send(host: Host, to: string, packet: Packet): void {
    if (browserOf(host, to) !== browserOf(host))
      return host.note(`posts a message which ${to}, in another browser, is not given`);
    const target = this.run.nodeById(to)!;
    const incarnation = target.incarnation + (target.up ? 0 : 1);
    const key = `${incarnation} ${to}`;
    if (!this.links.has(host)) this.links.set(host, new Map());
    const links = this.links.get(host)!;
    if (!links.has(key))
      links.set(key, new PageLink(Connections.of(host), host as Life, target, incarnation, this.listeners));
    links.get(key)!.send(packet);
  }
}
