// Which pages share what. Those of one browser share cookies, and those of one origin in it share all else.

import type { Host } from '../../model/host.ts';
import type { Site } from '../../model/site.ts';

/** The browser of a page: the node that is running, or another. */
export function browserOf(host: Host, id = host.id): string {
  const site = host.siteOf(id);
  return site?.kind === 'page' ? site.browser : '';
}

/** What is the same for the pages that share storage, channels and locks. Other nodes have none. */
export function storageKeyOf(site: Site | undefined): string | undefined {
  return site?.kind === 'page' ? `${site.url.origin} ${site.browser}` : undefined;
}
