import { some } from '../../base/text.ts';
import type { Host } from '../../model/host.ts';
import { refuse } from '../../platform/caller.ts';
import { Connections } from './connections.ts';

/** The service that answers to a URL. `handler` is what it would need for that. */
export function serviceAt(host: Host, url: URL, handler: 'fetch' | 'socket'): string {
  const known = Connections.of(host).servicesByHost;
  const services = (): string[] => host.ids().filter((id) => host.siteOf(id)?.kind === 'service');
  const found =
    known.get(url.host) ??
    services().find((id) => host.siteOf(id)!.url?.host === url.host) ??
    services().find((id) => !host.siteOf(id)!.url && id.toLowerCase() === url.hostname);
  if (found !== undefined) {
    known.set(url.host, found);
    return found;
  }
  const others = services().map((id) => `${id} answers to ${host.siteOf(id)!.url?.host ?? `the host "${id}"`}`);
  const origin = url.origin.replace(/^ws/, 'http');
  const start = handler === 'fetch' ? "fetch: (request) => new Response('…')" : 'socket: (ws, request) => {}';
  return refuse(
    host,
    `Node "${host.id}" ${handler === 'fetch' ? 'fetched' : 'opened a socket to'} ${url.origin}${url.pathname}, but no ` +
      `service answers to ${url.host}, and a run never reaches a real network. Declare one under \`nodes\`:\n` +
      `  server: service({ origin: '${origin}', start: () => ({ ${start} }) })` +
      (others.length > 0 ? `\nOf those that there are, ${some(others, 8)}.` : ''),
  );
}

/**
 * A URL's path as faults name it. A part with eight characters or more and two digits is taken for a generated id,
 * which would give the message another name whenever the random numbers change.
 */
export function pathName({ pathname }: URL): string {
  return pathname.replace(/(?<=\/)(?=[^/]*\d[^/]*\d)[^/]{8,}/g, ':id');
}
