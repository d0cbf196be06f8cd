// What Chromium has and a page does not. It is there all the same, so that code which looks for it goes the way that it
// would in Chromium. To use it ends the run with a mistake, which no `catch` can hide.

import { howToReplace } from '../../model/site.ts';
import { BROWSER_APIS } from '../../platform/browser-apis.ts';
import { callerOf, refuse } from '../../platform/caller.ts';
import { running } from '../../platform/scope.ts';
import { Target } from './event-target.ts';

/** By name: what follows that in the list of Chromium's APIs. */
type Members = ReadonlyMap<string, string>;

export const HANDLER = '!';

let lines: Map<string, { readonly parent: string | undefined; readonly text: string }> | undefined;
const parsed = new Map<string, Members | undefined>();

/** The members that a type has in Chromium, if it is listed. */
export function membersOf(type: string, withInherited = true): Members | undefined {
  lines ??= new Map(
    [...BROWSER_APIS.matchAll(/^([\w$]+)(?:<(\w+))?: ?(.*)/gm)].map(([, name, parent, text]) => [
      name,
      { parent, text },
    ]),
  );
  const line = lines.get(type);
  if (!line) return undefined;
  const own = (): [string, string][] => [...line.text.matchAll(/(\w+)(\S*)/g)].map(([, name, how]) => [name, how]);
  if (!withInherited) return new Map(own());
  if (!parsed.has(type)) parsed.set(type, new Map([...((line.parent && membersOf(line.parent)) || []), ...own()]));
  return parsed.get(type);
}

/** `what` follows "uses", and `cure` is what the user can do beside replacing that code. */
export function refuseToSimulate(what: string, cure?: string): never {
  const host = callerOf(what);
  const or = `find the code that uses it and ${howToReplace(host.siteOf(host.id))}`;
  return refuse(
    host,
    `Node "${host.id}" uses ${what}, which Statequake does not simulate. ${cure ? `${cure}, or ${or}` : `F${or.slice(1)}`}.`,
  );
}

/** `api` is a path from the window, such as `navigator.share` or `Element.prototype.requestFullscreen`. */
export function refuseApi(api: string, root = api): never {
  const owner = root.slice(0, Math.max(0, root.lastIndexOf('.')));
  const member = root.slice(owner.length).replace('.', '');
  const supplied = owner ? `{ ${owner}.${member} = …; return {}; }` : `({ ${member}: … })`;
  return refuseToSimulate(
    `\`${api}\``,
    `Supply it through the node's \`globals\`, as in globals: () => ${supplied}, where \`undefined\` stands for a browser without it`,
  );
}

interface LazyMembers {
  has(name: string): boolean;
  make(name: string): unknown;
  /** Whether they count as its own before they are made. */
  readonly areOwn?: boolean;
}

/**
 * Gives an object further members, each of which is made when it is first read. An object is kept, and any other value
 * is asked for anew. A member that has been set to undefined or deleted is absent.
 */
export function withLazyMembers<T extends object>(base: T, lazy: LazyMembers, more: ProxyHandler<T> = {}): T {
  const isLazy = (key: string | symbol): key is string => typeof key === 'string' && lazy.has(key);
  const isPending = (key: string | symbol): key is string => !(key in base) && isLazy(key);
  const keep = (key: string | symbol, value: unknown): boolean =>
    Reflect.defineProperty(base, key, { value, writable: true, configurable: true, enumerable: true });
  const self: T = new Proxy(base, {
    ...more,
    get(_, key, receiver): unknown {
      if (!isPending(key)) return (more.get ?? Reflect.get)(base, key, receiver);
      const value = lazy.make(key);
      if (Object(value) === value) keep(key, value);
      return value;
    },
    has(_, key) {
      const own = Reflect.getOwnPropertyDescriptor(base, key);
      return own ? !('value' in own) || own.value !== undefined : isLazy(key) || (more.has ?? Reflect.has)(base, key);
    },
    set(_, key, value, receiver) {
      if (isPending(key)) keep(key, undefined);
      return Reflect.set(base, key, value, receiver);
    },
    deleteProperty: (_, key) => (isLazy(key) ? keep(key, undefined) : Reflect.deleteProperty(base, key)),
    getOwnPropertyDescriptor: (_, key) =>
      Reflect.getOwnPropertyDescriptor(base, key) ??
      (lazy.areOwn && isLazy(key)
        ? { configurable: true, get: () => Reflect.get(self, key), set: (value) => void Reflect.set(self, key, value) }
        : undefined),
  });
  return self;
}

/** For an object whose type is not listed, and which so may have any member. */
function unlisted<T extends object>(base: T, api: string, root: string): T {
  const check = (key: string | symbol): void => {
    // `await` and `JSON.stringify` ask any object for these.
    const isOwn = key in base || key === 'then' || key === 'toJSON';
    if (running.scope?.host && (typeof key === 'string' ? !isOwn : key === Symbol.iterator))
      refuseApi(typeof key === 'string' ? `${api}.${key}` : api, root);
  };
  return new Proxy(base, {
    get: (_, key) => (check(key), Reflect.get(base, key)),
    has: (_, key) => (check(key), key in base),
  });
}

/** Gives an object the members of a type that it lacks. */
export function withLacking<T extends object>(base: T, type: string, api: string, root?: string): T {
  const members = membersOf(type);
  if (!members) return unlisted(base, api, root ?? api);
  return withLazyMembers(base, {
    has: (name) => members.has(name),
    make: (name) => standIn(members.get(name)!, `${api}.${name}`, root),
  });
}

/** What a page finds in the place of `api`, which is listed as `how`. `root` is what it would have to be given. */
export function standIn(how: string, api: string, root = api): unknown {
  if (how === HANDLER) return null;
  if (how.startsWith('=')) return how === '=' ? undefined : JSON.parse(how.slice(1));
  if (how.startsWith('{')) {
    const type = how.slice(1, -1);
    // Nothing happens to it that the page has not begun, so to listen to it is harmless.
    const base = membersOf(type)?.has('addEventListener') ? new Target() : {};
    return withLacking(base, type, api, root);
  }
  if (how === '') return running.scope?.host && refuseApi(api, root);
  function used(): never {
    return refuseApi(api, root);
  }
  Object.defineProperty(used, 'name', { value: api.slice(api.lastIndexOf('.') + 1) });
  if (!/^[A-Z]\w*$/.test(api)) return used;
  used.prototype = withLacking({ constructor: used }, api, `${api}.prototype`, root);
  return membersOf(`${api}$`) ? withLacking(used, `${api}$`, api, root) : used;
}
