import { type InputError, UnmetNeed } from '../base/errors.ts';
import type { Host } from '../model/host.ts';

export const OF_PAGES = [
  'window',
  'self',
  'document',
  'location',
  'history',
  'navigator',
  'localStorage',
  'sessionStorage',
  'indexedDB',
  'XMLHttpRequest',
  'addEventListener',
  'postMessage',
  'matchMedia',
  'requestAnimationFrame',
];

/** The mistake in the scenario, if an error is the language's report that a plain node has named a page's global. */
export function notAPage(host: Host, error: unknown): InputError | undefined {
  if (!(error instanceof ReferenceError) || host.siteOf(host.id)) return undefined;
  const name = OF_PAGES.find((global) => error.message === `${global} is not defined`);
  const cure = "Give the node an origin, such as origin: 'https://app.test'.";
  return name
    ? new UnmetNeed({ kind: 'page' }, `Node "${host.id}" uses \`${name}\`, which only a page has. ${cure}`)
    : undefined;
}
