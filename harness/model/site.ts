/** Where a node is on the web. A server without a URL answers to its id, as a host. */
export type Site =
  | { readonly kind: 'page'; readonly url: URL; readonly browser: string }
  | { readonly kind: 'service' | 'program'; readonly url: URL | undefined };

/** Whether it is plain code, with no machine at its root. */
export function isServer(site: Site | undefined): boolean {
  return site !== undefined && site.kind !== 'page';
}

/** How a user puts something else in the place of some code of a node. */
export function howToReplace(site: Site | undefined): string {
  const mock = 'name a stand-in for its module under `mocks`';
  return isServer(site) ? mock : `replace it with machine.provide(), or ${mock}`;
}
