// A page's window as another page holds it.

import { unknownName } from '../../base/errors.ts';
import type { GlobalInstance } from '../../model/service.ts';
import { running } from '../../platform/scope.ts';
import { callerOf, refuse } from '../../platform/caller.ts';
import { PageLinks } from '../page-links/page-links.ts';
import { Parcel } from './message-channel.ts';

type PostOptions = string | { readonly targetOrigin?: string; readonly transfer?: object[] };

/** `postMessage`, to the window of the page `to`. */
export function postTo(to: string, message: unknown, options: PostOptions = {}, listed?: object[]): void {
  const host = callerOf('postMessage');
  const target = host.siteOf(to);
  if (target?.kind !== 'page') {
    const pages = host.ids().filter((id) => host.siteOf(id)?.kind === 'page');
    const why = host.ids().includes(to)
      ? `"${to}" is not a page. Give it an \`origin\`.`
      : unknownName('page', to, pages);
    return refuse(host, `Node "${host.id}" posted a message to windowOf('${to}'). ${why}`);
  }
  if (!host.page)
    refuse(host, `Node "${host.id}" posted a message to a window, but is not a page. Give it an \`origin\`.`);
  const { targetOrigin = '/', transfer = listed } = typeof options === 'string' ? { targetOrigin: options } : options;
  if (targetOrigin !== '*' && targetOrigin !== '/' && !URL.canParse(targetOrigin))
    throw new DOMException(`Invalid target origin '${targetOrigin}' in a call to 'postMessage'.`, 'SyntaxError');
  const parcel = new Parcel(message, transfer);
  const meant = targetOrigin === '*' ? target.url : targetOrigin === '/' ? host.page : new URL(targetOrigin);
  if (meant.origin === target.url.origin)
    PageLinks.of(host).send(host, to, { type: 'postMessage', packet: 'post', data: parcel.data, parcel });
  else host.note(`posts a message for ${meant.origin}, which ${to} at ${target.url.origin} is not given`);
}

/** Its private field keeps it from being copied with an `input`, so that it stays equal to an event's `source`. */
class RemoteWindow {
  readonly #node: string;
  readonly closed = false;

  constructor(node: string) {
    this.#node = node;
    Object.freeze(this);
  }

  get window(): this {
    return this;
  }

  get self(): this {
    return this;
  }

  postMessage(message: unknown, options?: PostOptions, transfer?: object[]): void {
    postTo(this.#node, message, options, transfer);
  }

  toJSON(): string {
    return `window of ${this.#node}`;
  }
}

const WINDOWS = Symbol.for('statequake.windows');

/** Every copy of this package gives the same one for a node. They hold nothing but its id. */
const windows = ((running as { [WINDOWS]?: object })[WINDOWS] ??= new Map()) as Map<string, RemoteWindow>;

/**
 * The window of a page, as another page holds it: the target of `postMessage`, and the `source` of what that page posts.
 * It may stand in an `input`, and stays the same when the page reloads. A browser neither loses nor repeats such
 * messages, so `drop` and `duplicate` strike them only if their `types` names them, or if every node is a page.
 *
 * @example { machine: host, origin: 'https://app.test', input: { frame: windowOf('widget') } }
 */
export function windowOf(node: string): GlobalInstance<'Window'> {
  if (!windows.has(node)) windows.set(node, new RemoteWindow(node));
  return windows.get(node) as unknown as Window;
}
