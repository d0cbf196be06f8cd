// Which node a URL leads to. A node's id is its host name, and it has an address. A server may also have an origin.

import { some } from '../../base/text.ts';
import type { Host } from '../../model/host.ts';
import { refuse } from '../../platform/caller.ts';
import { perScope } from '../../platform/scope.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import { sharersOf } from '../disk/disks.ts';
import { Connections } from './connections.ts';
import { holderAmong, isAt, isLoopback, portOf } from './listeners.ts';

export function addressOf(host: Host, id: string): string {
  const number = host.ids().indexOf(id) + 1;
  return `10.0.${number >> 8}.${number & 255}`;
}

/** The nodes of a node's computer, itself included. */
export function neighboursOf(host: Host, id = host.id): string[] {
  const { nodes, byId } = (host as Incarnation).run.plan;
  return sharersOf(nodes, byId.get(id)!).map((node) => node.id);
}

/** Who has the port of a URL on a node's computer. Several may, if they have bound different addresses. */
function holderOf(host: Host, id: string, url: URL): string | undefined {
  const all = Connections.of(host).listeners.among(neighboursOf(host, id));
  const holders = all
    .filter(({ place }) => place === portOf(url))
    .map((holder) => ({ id: holder.id, address: holder.listener.address }));
  return holderAmong(holders, id, url.hostname.replace(/^\[|\]$/g, ''));
}

const serversOf = (host: Host): string[] => host.ids().filter((id) => host.siteOf(id)?.kind !== 'page');

/** The node that has a host name or an address, by itself or in its origin. */
export function nodeNamed(host: Host, hostname: string): string | undefined {
  const servers = serversOf(host);
  return (
    servers.find((id) => id.toLowerCase() === hostname.toLowerCase() || addressOf(host, id) === hostname) ??
    servers.find((id) => host.siteOf(id)?.url?.hostname === hostname.toLowerCase())
  );
}

function find(host: Host, url: URL): string | undefined {
  const byOrigin = serversOf(host).find((id) => isAt(host.siteOf(id)?.url, url));
  if (byOrigin !== undefined) return byOrigin;
  if (isLoopback(url.hostname)) {
    // The node itself refuses the connection, if nobody has the port though somebody on its computer might.
    const mayListen = Connections.of(host).listeners.places.has(host) || neighboursOf(host).length > 1;
    return mayListen ? (holderOf(host, host.id, url) ?? host.id) : undefined;
  }
  const id = nodeNamed(host, url.hostname);
  if (id === undefined) return undefined;
  const site = host.siteOf(id);
  // A service that has an origin answers to nothing else.
  if (site?.kind === 'service' && site.url && url.hostname !== addressOf(host, id)) return undefined;
  // The name of a node leads to every port of its computer. A service's handlers have the default one.
  const isOwn = neighboursOf(host, id).length === 1 || (site?.kind === 'service' && url.port === '');
  return isOwn ? id : (holderOf(host, id, url) ?? id);
}

const knownTo = perScope(() => new Map<string, string>());

const DOING = { fetch: 'fetched', socket: 'opened a socket to', net: 'connected to' };

/** The node that answers to a URL. `client` is what is asking. */
export function serviceAt(host: Host, url: URL, client: keyof typeof DOING): string {
  const known = knownTo(host);
  if (known.has(url.host)) return known.get(url.host)!;
  const found = find(host, url);
  if (found === undefined) return refuseHost(host, `${DOING[client]} ${shown(url)}`, url, client);
  // A port may pass from one node of a computer to another.
  if (neighboursOf(host, found).length === 1) known.set(url.host, found);
  return found;
}

const shown = (url: URL): string => (url.origin === 'null' ? url.host : url.origin + url.pathname);

/** Ends the run, since no node has the host of a URL. `doing` is what this node did with it. */
export function refuseHost(host: Host, doing: string, url: URL, client: keyof typeof DOING): never {
  const others = serversOf(host)
    .filter((id) => host.siteOf(id))
    .map((id) => `${id} answers to ${host.siteOf(id)!.url?.host ?? `the host "${id}"`}`);
  const scheme = /^(https|wss|tls):/.test(url.protocol) ? 'https' : 'http';
  const { origin } = new URL(`${scheme}://${url.host}`);
  const start = client === 'socket' ? 'socket: (ws, request) => {}' : "fetch: (request) => new Response('…')";
  return refuse(
    host,
    `Node "${host.id}" ${doing}, but no ` +
      `service answers to ${url.host}, and a run never reaches a real network. Declare one under \`nodes\`:\n` +
      `  server: service({ origin: '${origin}', start: () => ({ ${start} }) })\n` +
      `or run a real server:\n  server: program('./server.js', { origin: '${origin}' })` +
      (others.length > 0 ? `\nOf those that there are, ${some(others, 8)}.` : ''),
    { kind: 'server', origin, client },
  );
}

/**
 * A URL's path as faults name it. A part with eight characters or more and two digits is taken for a generated id,
 * which would give the message another name whenever the random numbers change.
 */
export function pathName({ pathname }: URL): string {
  return pathname.replace(/(?<=\/)(?=[^/]*\d[^/]*\d)[^/]{8,}/g, ':id');
}
