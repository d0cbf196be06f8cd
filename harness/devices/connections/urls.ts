// Which node a URL leads to. A node's id is its host name, and it has an address. A server may also have an origin.

import { some } from '../../base/text.ts';
import type { Host } from '../../model/host.ts';
import { refuse } from '../../platform/caller.ts';
import { perScope } from '../../platform/scope.ts';
import { Connections } from './connections.ts';
import { isAt } from './listeners.ts';

const LOOPBACK = /^(localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0|\[?::1?\]?)$/;

export const isLoopback = (hostname: string): boolean => LOOPBACK.test(hostname);

export function addressOf(host: Host, id: string): string {
  const number = host.ids().indexOf(id) + 1;
  return `10.0.${number >> 8}.${number & 255}`;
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
  if (isLoopback(url.hostname)) return Connections.of(host).listeners.places.has(host) ? host.id : undefined;
  const id = nodeNamed(host, url.hostname);
  const site = id === undefined ? undefined : host.siteOf(id);
  // A service that has an origin answers to nothing else.
  return site?.kind === 'service' && site.url && url.hostname !== addressOf(host, id!) ? undefined : id;
}

const knownTo = perScope(() => new Map<string, string>());

const DOING = { fetch: 'fetched', socket: 'opened a socket to', net: 'connected to' };

/** The node that answers to a URL. `client` is what is asking. */
export function serviceAt(host: Host, url: URL, client: keyof typeof DOING): string {
  const known = knownTo(host);
  const found = known.get(url.host) ?? find(host, url);
  if (found === undefined) return refuseHost(host, `${DOING[client]} ${shown(url)}`, url, client);
  known.set(url.host, found);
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
