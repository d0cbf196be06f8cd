// Writes harness/platform/browser-apis.ts from the Chromium on PATH: `npx tsx test/harness/web/list-browser-apis.ts`.

import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { GlobalWindow } from 'happy-dom';
import { START_DATE } from '../../../harness/model/host.ts';
import { launch } from '../viewer/browser.ts';

/** The language is that of the Node in use, and compilers' helpers look for these. */
const LANGUAGE = 'Iterator Temporal Float16Array DisposableStack AsyncDisposableStack SuppressedError'.split(' ');

const TAGS =
  'a area audio base blockquote body br button canvas caption col data datalist del details dialog div dl embed ' +
  'fieldset form h1 head hr html iframe img input label legend li link map menu meta meter object ol optgroup option ' +
  'output p picture pre progress script select slot source span style table tbody td template textarea time title tr ' +
  'track ul video';

/** Runs in the browser. It describes the types that `inLibrary` names, and those of the objects that a page starts with. */
const LIST = `({ skipped, inLibrary, tags }) => {
  const lines = {};
  const attempt = (code) => { try { return code(); } catch {} };
  const samples = [document, document.createTextNode(''), new DocumentFragment(), new Range()];
  samples.push(document.createElementNS('http://www.w3.org/2000/svg', 'svg'), ...tags.map((tag) => document.createElement(tag)));
  const sampleOf = (type) => samples.find((sample) => sample instanceof type) ?? (/Event$/.test(type.name) && attempt(() => new type('a')));
  const textOf = (owner, name, sample, follows) => {
    const field = Object.getOwnPropertyDescriptor(owner, name);
    if (field.set && /^on[a-z]+$/.test(name)) return name + '!';
    if (field.get && !sample) return name;
    const value = field.get ? sample[name] : field.value;
    if (typeof value === 'function') return name + '()';
    if (value === undefined) return name + '=';
    if (Object(value) !== value || (Array.isArray(value) && Object.isFrozen(value)))
      return name + '=' + JSON.stringify(value).replaceAll(' ', '\\\\u0020');
    const type = value[Symbol.toStringTag] ?? name;
    if (value instanceof Promise) return value.catch(() => {}), name;
    if (!follows || Symbol.iterator in value || value instanceof Node || value === window) return name + '{}';
    // A namespace such as CSS has no class. The state of \`navigation\` would go stale, and its events would never come.
    if (Object.getPrototypeOf(value) === Object.prototype) describe(type, value, value, false);
    else if (type !== 'Navigation') describeChain(Object.getPrototypeOf(value), value, type === 'Navigator' || type === 'Performance');
    return name + '{' + type + '}';
  };
  const describe = (key, owner, sample, follows, keeps = (name) => name !== 'constructor') => {
    if (key in lines) return;
    lines[key] = '';
    const names = Object.getOwnPropertyNames(owner).filter(keeps).sort();
    lines[key] = names.map((name) => textOf(owner, name, sample, follows)).join(' ');
  };
  const describeChain = (prototype, sample, follows) => {
    if (prototype === Object.prototype) return;
    const parent = Object.getPrototypeOf(prototype);
    const { name } = prototype.constructor;
    describe(parent === Object.prototype ? name : name + '<' + parent.constructor.name, prototype, sample || sampleOf(prototype.constructor), follows);
    describeChain(parent, sample, false);
  };
  const isGlobal = (name) => !skipped.includes(name) && !name.startsWith('_');
  describe('window', window, window, true, isGlobal);
  describeChain(Performance.prototype, performance, true);
  for (const name of Object.getOwnPropertyNames(window).filter(isGlobal)) {
    const type = window[name];
    if (typeof type !== 'function' || type.name !== name || !type.prototype) continue;
    describe(name + '$', type, type, false, (key) => !/^(length|name|prototype|arguments|caller|[A-Z_\\d]+)$/.test(key));
    if (inLibrary.includes(name) && name !== 'Window') describeChain(type.prototype, undefined, false);
  }
  return Object.entries(lines).filter(([key, text]) => text || key.includes('<')).map((line) => line.join(': ').trim()).sort();
}`;

// Only a secure context has all the APIs, and loopback is one.
const server = createServer((_, response) => response.setHeader('content-type', 'text/html').end('<!doctype html>'));
await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
// Chromium has these only on some systems.
const browser = await launch('--enable-blink-features=WebBluetooth,WebShare,ContactsManager,WebNFC,BarcodeDetector');
const page = await browser.newPage();
await page.goto(`http://127.0.0.1:${(server.address() as { port: number }).port}/`);
const given = {
  skipped: [...Object.getOwnPropertyNames(globalThis), ...LANGUAGE],
  inLibrary: Object.getOwnPropertyNames(new GlobalWindow()),
  tags: TAGS.split(' '),
};
const lines = await page.evaluate<string[]>(`(${LIST})(${JSON.stringify(given)})`);
const version = browser.version().split('.')[0];
await browser.close();
server.close();

/** These differ each time, or name this computer. */
const VARYING =
  /(?<= )(appVersion|userAgent|origin|domain|URL|baseURI|documentURI|lastModified|timeStamp|timeOrigin)=\S*/g;
const text = lines
  .join('\n')
  .replace(VARYING, '$1')
  .replace(/=\d{13}\b/g, `=${START_DATE}`);
writeFileSync(
  new URL('../../../harness/platform/browser-apis.ts', import.meta.url),
  `// What Chromium ${version} gives a page and Node 20 does not. test/harness/web/list-browser-apis.ts writes this file.
// oxlint-disable max-lines

/**
 * On each line: a type and its own members. \`A<B\` extends \`B\`, and \`A$\` is the class itself. A member is a function \`a()\`,
 * an event handler \`a!\`, an object \`a{Type}\`, a value \`a=1\` as a new instance has it, or else unknown.
 */
export const BROWSER_APIS: string = String.raw\`
${text}\`;
`,
);
