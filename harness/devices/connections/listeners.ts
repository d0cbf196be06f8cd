// Who takes a new connection: a server that listens on its port, or the handlers of a service.

import type { Host } from '../../model/host.ts';
import type { Life } from '../../world/node.ts';
import type { Acceptor, Opening } from './packets.ts';

/** A port's number, or the path of a Unix socket. */
export type Place = number | string;

const DEFAULT_PORTS: Record<string, number> = { 'http:': 80, 'ws:': 80, 'https:': 443, 'wss:': 443 };

const portOf = ({ port, protocol }: URL): number => Number(port || DEFAULT_PORTS[protocol]);

/** Whether a URL leads to an origin, whatever its scheme. */
export function isAt(origin: URL | undefined, url: URL): boolean {
  const isDefault = portOf(url) === 80 || portOf(url) === 443;
  return origin?.hostname === url.hostname && (origin.port === '' ? isDefault : origin.port === url.port);
}

export interface Listener {
  readonly accept: Acceptor;
  readonly isUnref: boolean;
}

export class Listeners {
  /** The services that have started, and whether each has a handler for HTTP. */
  readonly services = new Map<Host, { readonly accept: Acceptor; readonly servesHttp: boolean }>();
  /** For each incarnation that has ever listened: where it does now, oldest first. */
  readonly places = new Map<Host, Map<Place, Listener>>();

  /** The nodes that were up when a connection came to them, and whether each has accepted any. */
  readonly tried = new Map<string, boolean>();

  placesOf(host: Host): Map<Place, Listener> {
    (host as Life).node.hasListened = true;
    if (!this.places.has(host)) this.places.set(host, new Map());
    return this.places.get(host)!;
  }

  keepRunning(host: Host): boolean {
    return [...(this.places.get(host)?.values() ?? [])].some(({ isUnref }) => !isUnref);
  }

  acceptorFor(host: Host, opening: Opening): Acceptor | undefined {
    const [service, places] = [this.services.get(host), this.places.get(host)];
    if (!places || opening.packet === 'call') return service?.accept;
    if (opening.url.startsWith('unix:')) return places.get(opening.url.slice('unix:'.length))?.accept;
    const url = new URL(opening.url);
    const isByOrigin = isAt(host.siteOf(host.id)?.url, url);
    const there = isByOrigin ? undefined : places.get(portOf(url));
    return (there ?? (service?.servesHttp ? service : isByOrigin ? [...places.values()][0] : undefined))?.accept;
  }
}
