import { InputError } from '../base/errors.ts';
import type { Host } from '../model/host.ts';
import { howToReplace } from '../model/site.ts';
import { perScope, running } from './scope.ts';
import { APIS, MEMBERS } from './browser-apis.ts';

const NO_PAGE = "only a page has. Give the node an origin, such as origin: 'https://app.test'.";
const OF_PAGES = /^(window|self|document|location|navigator|localStorage|sessionStorage|postMessage|addEventListener)$/;
const OF_BROWSERS =
  /^(indexedDB|IDB\w+|XMLHttpRequest|history|caches|matchMedia|request(Animation|Idle)\w+|(Shared)?Worker|HTML\w*Element|\w+Observer|Notification|Image|Audio|FileReader|DOMParser|RTC\w+|screen|alert|confirm)$/;

const tableOf = (text: string): [string, string[]][] =>
  [...text.matchAll(/^(.+): (.*)$/gm)].map(([, key, names]) => [key, names.split(' ')]);

let tables: { types: Map<string, string>; members: Map<string, string[]> } | undefined;

/** The members of a browser's API, such as `history` or `navigator.clipboard`. Undefined if there is no such API. */
function membersOf(api: string): string[] | undefined {
  const { types, members } = (tables ??= {
    types: new Map(tableOf(APIS).flatMap(([key, apis]) => apis.map((name) => [name, key]))),
    members: new Map(tableOf(MEMBERS)),
  });
  if (api === 'window' || api === 'self') return [...types.keys(), ...members.get('EventTarget')!];
  return types
    .get(api)
    ?.split(' ')
    .flatMap((type) => members.get(type) ?? []);
}

/**
 * What a node has read and found undefined: a member such as `document.body`, or a global. That is no ReferenceError on
 * `window`, or if another node has the global.
 */
const lackedBy = perScope(() => new Set<string>());

export function noteLack(host: Host, name: string): void {
  const lacked = lackedBy(host);
  lacked.delete(name);
  lacked.add(name);
}

/** Has the instances of a class, which a page knows as `name`, note the members that its code finds missing. */
export function noteLacksOf({ prototype }: { prototype: object }, name: string): void {
  const get = (base: object, key: string | symbol, instance: object): unknown => {
    const host = running.scope?.host;
    if (host && typeof key === 'string' && !(key in base)) noteLack(host, `${name}.${key}`);
    return Reflect.get(base, key, instance);
  };
  Object.setPrototypeOf(
    prototype,
    new Proxy(Object.create(Object.getPrototypeOf(prototype) as object) as object, { get }),
  );
}

/** V8's words for reaching for a member of `undefined`. */
const MEMBER_OF_NOTHING = [
  /^Cannot \w+ properties of undefined \(\w+ '(\w+)'\)/,
  /^Cannot destructure property '(\w+)' of .* as it is undefined/,
  /^Cannot use 'in' operator to search for '(\w+)' in undefined/,
];

/** And for using it as a class. */
const CLASS_OF_NOTHING = /^(Right-hand side of 'instanceof' is not an object|Class extends value undefined)/;

/**
 * The API whose absence has caused a TypeError, if one has. To look for an API is no mistake, so the error has to name
 * it, or a member that it has in a browser.
 */
function lackBehind(host: Host, message: string): string | undefined {
  const member = MEMBER_OF_NOTHING.map((words) => words.exec(message)?.[1]).find(Boolean);
  const [, owner, used] = /(?:(\w+)\.)?(\w+) is not (?:a |iterable)/.exec(message) ?? [];
  const isCause = (api: string): boolean => {
    const members = membersOf(api);
    // A method may be one that only another browser has.
    if (used) return api.endsWith(`.${used}`) || (api === used && members !== undefined);
    if (!members) return false;
    if (member) return members.includes(member) || (/^on[a-z]+$/.test(member) && members.includes('addEventListener'));
    return CLASS_OF_NOTHING.test(message) && /^[A-Z]/.test(api);
  };
  // Nothing sees a page look for a global on `globalThis`.
  return [...lackedBy(host), ...(owner === 'globalThis' && host.page ? [used] : [])].findLast(isCause);
}

/**
 * The mistake in the scenario, if an error shows that a node lacks something that a browser has. Its code would be right
 * in a browser, so that is no violation.
 */
export function missingGlobal(host: Host, error: unknown): InputError | undefined {
  const { name, message = '' } = error instanceof Error ? error : {};
  if (name !== 'ReferenceError' && name !== 'TypeError') return undefined;
  const [node, isPage] = [host.id, host.page !== undefined];
  const relative = /^Failed to parse URL from (\.?\/.*)/.exec(message)?.[1];
  if (relative && !isPage) return new InputError(`Node "${node}" uses the relative URL ${relative}, which ${NO_PAGE}`);
  const api = name === 'ReferenceError' ? /^(\w+) is not defined$/.exec(message)?.[1] : lackBehind(host, message);
  if (!api) return undefined;
  const mistake = (cure: string): InputError =>
    new InputError(`Node "${node}" uses \`${api}\`, which ${cure} It threw: ${message}`, { cause: error });
  if (OF_PAGES.test(api)) return mistake(NO_PAGE);
  // Elsewhere, a name such as `status` or `Text` is more likely a slip.
  if (!OF_BROWSERS.test(api) && !(isPage && (api.includes('.') || membersOf(api)))) return undefined;
  const [owner, member] = api.split('.');
  const supplied = member ? `${owner}: Object.assign(${owner}, { ${member}: … })` : `${api}: …`;
  return mistake(
    `Statequake does not simulate. Supply it through the node's \`globals\`, as in globals: () => ({ ${supplied} }), ` +
      `or find the code that uses it and ${howToReplace(host.siteOf(node))}.`,
  );
}
