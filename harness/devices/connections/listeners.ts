// Who takes a new connection: a server that listens on its port, or the handlers of a service.

import type { Host } from '../../model/host.ts';
import type { Life } from '../../world/node.ts';
import type { Acceptor, Opening } from './packets.ts';

/** A port's number, or the abstract name of a Unix socket, or what stands for its file. */
export type Place = number | string;

/** A socket goes with its file, whatever path leads to that now. */
export const placeOfFile = (ino: number): Place => `inode ${ino}`;

const DEFAULT_PORTS: Record<string, number> = { 'http:': 80, 'ws:': 80, 'https:': 443, 'wss:': 443 };

const LOOPBACK = /^(localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0|\[?::1?\]?)$/;

export const isLoopback = (hostname: string): boolean => LOOPBACK.test(hostname);

export const portOf = ({ port, protocol }: URL): number => Number(port || DEFAULT_PORTS[protocol]);

/** Whether a URL leads to an origin, whatever its scheme. */
export function isAt(origin: URL | undefined, url: URL): boolean {
  const isDefault = portOf(url) === 80 || portOf(url) === 443;
  return origin?.hostname === url.hostname && (origin.port === '' ? isDefault : origin.port === url.port);
}

export interface Listener {
  readonly accept: Acceptor;
  readonly isUnref: boolean;
  readonly address: string | undefined;
}

const isAny = (address: string | undefined): boolean => address === '0.0.0.0' || address === '::';

/** Whether two processes cannot both bind a port at these addresses. */
export const clash = (a: string | undefined, b: string | undefined): boolean => a === b || isAny(a) || isAny(b);

/** Which of those that have a port on one computer gets what is sent to the node `id` at an address. */
export function holderAmong(
  holders: readonly { readonly id: string; readonly address: string | undefined }[],
  id: string,
  address: string,
): string | undefined {
  return (holders.find((one) => one.address === address) ?? holders.find((one) => one.id === id) ?? holders.at(-1))?.id;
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

  /** Where some nodes listen now. */
  among(ids: readonly string[]): { id: string; place: Place; listener: Listener }[] {
    return [...this.places]
      .filter(([{ id, alive }]) => alive && ids.includes(id))
      .flatMap(([{ id }, own]) => [...own].map(([place, listener]) => ({ id, place, listener })));
  }

  keepRunning(host: Host): boolean {
    return [...(this.places.get(host)?.values() ?? [])].some(({ isUnref }) => !isUnref);
  }

  acceptorFor(host: Host, opening: Opening, caller: Host): Acceptor | undefined {
    const [service, places] = [this.services.get(host), this.places.get(host)];
    if ((!places && caller !== host) || opening.packet === 'call') return service?.accept;
    if (opening.packet === 'connect' && opening.place !== undefined) return places?.get(opening.place)?.accept;
    const url = new URL(opening.url);
    const isByOrigin = isAt(host.siteOf(host.id)?.url, url);
    const there = isByOrigin ? undefined : places?.get(portOf(url));
    // A service's handlers are on no port of its computer.
    if (!isByOrigin && isLoopback(url.hostname)) return there?.accept;
    if (!places) return service?.accept;
    return (there ?? (service?.servesHttp ? service : isByOrigin ? [...places.values()][0] : undefined))?.accept;
  }
}
