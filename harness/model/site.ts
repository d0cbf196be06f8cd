/** Where a node is on the web. A service without a URL answers to its id, as a host. */
export type Site =
  | { readonly kind: 'page'; readonly url: URL; readonly browser: string }
  | { readonly kind: 'service'; readonly url: URL | undefined };

/** How a user puts something else in the place of some code of a node. */
export function howToReplace(site: Site | undefined): string {
  const mock = 'name a stand-in for its module under `mocks`';
  return site?.kind === 'service' ? mock : `replace it with machine.provide(), or ${mock}`;
}
