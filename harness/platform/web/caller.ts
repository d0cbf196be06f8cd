import { InputError } from '../../base/errors.ts';
import { some } from '../../base/text.ts';
import type { Host } from '../../model/host.ts';
import { running } from '../scope.ts';

/** Ends the run with a mistake in the scenario, which node code could otherwise catch. */
export function refuse(host: Host, message: string): never {
  const mistake = new InputError(message);
  host.fail(mistake);
  throw mistake;
}

/** Something that only a node can do has been tried outside any. */
export class NoNode extends InputError {}

/** The node whose code is using `what`. */
export function callerOf(what: string): Host {
  const host = running.scope?.host;
  if (!host) throw new NoNode(`${what} works only in the code of a node, during a run.`);
  return host;
}

/** The service that answers to a URL. `handler` is what it would need for that. */
export function serviceAt(host: Host, url: URL, handler: 'fetch' | 'socket'): string {
  const { web } = host;
  const known = web.shared('services by host', () => new Map<string, string>());
  const services = (): string[] => host.ids().filter((id) => web.siteOf(id)?.kind === 'service');
  const found =
    known.get(url.host) ??
    services().find((id) => web.siteOf(id)!.url?.host === url.host) ??
    services().find((id) => !web.siteOf(id)!.url && id.toLowerCase() === url.hostname);
  if (found !== undefined) {
    known.set(url.host, found);
    return found;
  }
  const others = services().map((id) => `${id} answers to ${web.siteOf(id)!.url?.host ?? `the host "${id}"`}`);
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

/** The other pages of a node's origin, if it is a page. */
export function otherPages(host: Host): string[] {
  const { web } = host;
  return host.ids().filter((id) => {
    const site = web.siteOf(id);
    return id !== host.id && site?.kind === 'page' && site.url.origin === web.page?.origin;
  });
}
