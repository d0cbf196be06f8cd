// §VIII.D: a node's links in the syntax of the LDM's `ldmd.conf`.

import { type FeedSet, hasFeed } from './messages.ts';
import { type NodeContext, suppliersOf } from './node.ts';

/** The LDM does not start without this entry. */
const ALLOW_LOCALHOST = String.raw`ALLOW ANY ^((localhost|loopback)|(127\.0\.0\.1\.?))$`;

/** The LDM switches between a primary and an alternate source only if no more than two REQUEST entries are equal. */
export const MOST_REQUESTS = 2;

const LABEL = '[a-z0-9](?:[a-z0-9_-]*[a-z0-9])?';
const HOST = new RegExp(`^${LABEL}(?:\\.${LABEL})*$`, 'i');
const FEED = /^[A-Z][A-Z0-9_]*$/;

/** A DNS name or an IPv4 address. The format cannot quote anything else. */
export function isHostName(text: string): boolean {
  return text.length <= 253 && HOST.test(text);
}

export function isFeedName(text: string): boolean {
  return FEED.test(text);
}

function checked(text: string, isValid: (text: string) => boolean): string {
  if (!isValid(text)) throw new RangeError(`${JSON.stringify(text)} cannot be written to ldmd.conf.`);
  return text;
}

/**
 * The REQUEST and ALLOW entries of a node whose id, like its neighbours', is a host name. `feedNames` are the LDM's
 * names for the feeds. The LDM starts with the first of several equal requests as primary, so the parent comes first.
 * Backups beyond the first are commented out. Another pattern would make each a primary, with five times its room.
 */
export function ldmdConf(node: NodeContext, feedNames: readonly string[]): string {
  const feedset = (feeds: FeedSet): string => {
    const names = feedNames.filter((_, feed) => hasFeed(feeds, feed)).map((name) => checked(name, isFeedName));
    return names.includes('ANY') ? 'ANY' : names.join('|');
  };
  const requests = suppliersOf(node).flatMap(({ role, node: host }, index) => {
    const entry = `REQUEST ${feedset(node.carried)} ".*" ${checked(host, isHostName)}`;
    return index < MOST_REQUESTS
      ? [`# From its ${role}`, entry]
      : ['# From a spare backup: use it in place of a REQUEST above whose host has failed', `#${entry}`];
  });
  const allows = node.downlinks.flatMap(({ role, node: host, feeds }) => [
    `# To a ${role === 'parent' ? 'child' : 'backed child'}`,
    `ALLOW ${feedset(feeds)} ^${checked(host, isHostName).replaceAll('.', '\\.')}\\.?$`,
  ]);
  const title = `# Overlay links of ${checked(node.site.id, isHostName)}`;
  return `${[title, ...requests, '# The LDM needs this entry to start', ALLOW_LOCALHOST, ...allows].join('\n')}\n`;
}
