// Writes harness/platform/browser-apis.ts from the Chromium on PATH: `npx tsx test/harness/web/list-browser-apis.ts`.

import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { format, resolveConfig } from 'prettier';
import { launch } from '../viewer/browser.ts';

/** Runs in the browser. */
const LIST = `(ofNode) => {
  const paths = {};
  const members = {};
  const own = (object) => Object.getOwnPropertyNames(object).filter((name) => !/^(on[a-z]+|constructor)$/.test(name));
  const chainOf = (object) => (object && object !== Object.prototype ? [object, ...chainOf(Object.getPrototypeOf(object))] : []);
  const typeOf = (value) => {
    const chain = chainOf(Object.getPrototypeOf(Object(value))).map((part) => [part.constructor.name, own(part)]);
    const extra = typeof value === 'string' || value === window ? [] : own(Object(value));
    const kept = extra.filter((name) => !/^(length|name|prototype|\\d+|[A-Z_\\d]+)$/.test(name));
    if (kept.length > 0) chain.unshift([(value.name || value[Symbol.toStringTag] || kept[0]) + '$', kept]);
    for (const [name, names] of chain) members[name] = names.join(' ');
    return [...new Set(chain.map(([name]) => name))].join(' ');
  };
  for (const [prefix, owner] of [['', window], ['document.', document], ['navigator.', navigator], ['location.', location]]) {
    for (const name of new Set(chainOf(owner).flatMap(own))) {
      if (owner === window && (ofNode.includes(name) || name.startsWith('_'))) continue;
      // What a document gives as null is an element at other times.
      const value = owner[name] ?? (owner === document ? document.body : {});
      (paths[typeOf(value)] ??= []).push(prefix + name);
    }
  }
  members.Function = 'apply bind call prototype';
  return { paths, members };
}`;

// Only a secure context has all the APIs, and loopback is one.
const server = createServer((_, response) => response.setHeader('content-type', 'text/html').end('<!doctype html>'));
await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
// Chromium has these only on some systems.
const browser = await launch('--enable-blink-features=WebBluetooth,WebShare,ContactsManager,WebNFC,BarcodeDetector');
const page = await browser.newPage();
await page.goto(`http://127.0.0.1:${(server.address() as { port: number }).port}/`);
const ofNode = JSON.stringify(Object.getOwnPropertyNames(globalThis));
const { paths, members } = await page.evaluate<{ paths: Record<string, string[]>; members: Record<string, string> }>(
  `(${LIST})(${ofNode})`,
);
const version = browser.version().split('.')[0];
await browser.close();
server.close();

const lines = (entries: [string, string][]) => entries.map(([key, names]) => `${key}: ${names}`).join('\n');
const file = new URL('../../../harness/platform/browser-apis.ts', import.meta.url);
const source = `// What Chromium ${version} gives a page and Node does not. test/harness/web/list-browser-apis.ts writes this file.

/** On each line: some types, and the APIs that have the members of all those types. */
export const APIS = \`
${lines(Object.entries(paths).map(([types, names]) => [types, names.toSorted().join(' ')]))}\`;

/** On each line: a type, and its own members. */
export const MEMBERS = \`
${lines(Object.entries(members))}\`;
`;
writeFileSync(file, await format(source, { ...(await resolveConfig(file)), parser: 'typescript' }));
