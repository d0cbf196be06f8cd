import { isProgramLogic } from '../../model/program.ts';
import { isServiceLogic } from '../../model/service.ts';
import type { NodeSpec, System } from '../../model/system.ts';
import type { Site } from '../../model/site.ts';

export function siteOf({ machine, origin, browser = '' }: NodeSpec): Site | undefined {
  const url = origin === undefined ? undefined : new URL(origin);
  if (isProgramLogic(machine)) return { kind: 'program', url };
  return isServiceLogic(machine) ? { kind: 'service', url } : url && { kind: 'page', url, browser };
}

/** What is wrong with where the nodes are on the web, as a place in the scenario and a message. */
export function siteMistake(nodes: System['nodes']): [place: string, message: string] | undefined {
  const hosts = new Map<string, string>();
  for (const [id, spec] of Object.entries(nodes)) {
    const { origin } = spec;
    if (origin !== undefined && !(URL.canParse(origin) && /^(http|ws)s?:$/.test(new URL(origin).protocol)))
      return [`nodes.${id}.origin`, `Expected a URL such as 'https://shop.test', but got "${origin}".`];
    const site = siteOf(spec);
    if (site?.kind !== 'page' && (spec.localStorage || spec.sessionStorage))
      return [`nodes.${id}`, 'Only a page has storage. Give it an `origin`.'];
    if (site?.kind !== 'page' && spec.browser !== undefined)
      return [`nodes.${id}`, 'Only a page is in a browser. Give it an `origin`.'];
    if (!site?.url || site.kind === 'page') continue;
    const { host, pathname, origin: bare } = site.url;
    if (pathname !== '/')
      return [`nodes.${id}.origin`, `A ${site.kind} answers to every path of its host. Write '${bare}'.`];
    if (hosts.has(host)) return [`nodes.${id}.origin`, `Node "${hosts.get(host)}" answers to ${host} already.`];
    hosts.set(host, id);
  }
  return undefined;
}
