// A tab's session history, as the HTML standard has it. It outlives the page's reloads and crashes. Whatever the path,
// the next document of the page's own origin runs the node's machine again. Any other origin ends the page.

import type { Host } from '../../model/host.ts';
import type { Life, SimNode } from '../../world/node.ts';
import { fetchOnBus } from '../connections/fetch.ts';
import { nodeNamed } from '../connections/urls.ts';
import { isSameSite } from '../cookies/sites.ts';
import { BaseDevice } from '../device.ts';
import { fire } from './event-target.ts';
import { refuseToSimulate } from './lacking.ts';
import { type Departure, Lifecycle } from './lifecycle.ts';
import { HashChangeEvent, PopStateEvent } from './page-events.ts';

interface Visit {
  readonly url: URL;
  readonly state: unknown;
  /** The same for the visits between which the page is not loaded again. */
  readonly document: object;
}

type How = 'push' | 'replace';

const withoutFragment = ({ href }: URL): string => href.replace(/#.*/, '');
const shown = (url: URL, { origin }: URL): string => (url.origin === origin ? url.href.slice(origin.length) : url.href);

class Tab {
  readonly visits: Visit[];
  index = 0;
  /** How its present document was reached, and from which. */
  reachedBy: NavigationTimingType = 'navigate';
  referrer = '';
  /** Where it was last sent. */
  private wanted: URL | undefined;
  private copy: { readonly visit: Visit; readonly host: Host; readonly state: unknown } | undefined;

  constructor(
    private readonly node: SimNode,
    private readonly tabs: Tabs,
  ) {
    this.visits = [{ url: node.page!, state: null, document: {} }];
  }

  get visit(): Visit {
    return this.visits[this.index];
  }

  private get life(): Life {
    return this.node.life!;
  }

  /** A departure that brings the same page back. */
  get reloading(): Departure {
    return { text: 'reloads', arrive: () => ((this.reachedBy = 'reload'), true) };
  }

  add(how: How, url: URL, state: unknown, document = this.visit.document): void {
    if (how === 'push') this.visits.length = ++this.index;
    this.visits[this.index] = { url, state, document };
    this.node.page = url;
  }

  /** `post` is what a form sends. */
  go(how: How, url: URL, post?: RequestInit): void {
    const { life } = this;
    const from = this.visit.url;
    if (!post && url.href.includes('#') && withoutFragment(url) === withoutFragment(from)) {
      this.add(url.href === from.href ? 'replace' : how, url, null);
      return this.announce(from);
    }
    life.emit({ type: 'navigate', url: url.href });
    // Another program opens it, as it does `mailto:`.
    if (!/^https?:$/.test(url.protocol)) return;
    this.wanted = url;
    const server = life.siteOf(nodeNamed(life, url.hostname) ?? '');
    // A service stands for the page's API, and not for whatever serves its files.
    if (!post && (!server || (server.kind === 'service' && url.origin === from.origin))) return this.leaveFor(how, url);
    if (!isSameSite(url, from)) refuseToSimulate(`a visit to ${url.origin}, a server of another site`);
    const leave = (to: URL): void => (this.wanted === url ? this.leaveFor(how, to) : undefined);
    fetchOnBus(life, [url.href, { credentials: 'include', ...post }]).then(
      (answer) => answer.status === 204 || leave(answer.redirected ? new URL(answer.url) : url),
      () => leave(url),
    );
  }

  private leaveFor(how: How, url: URL): void {
    const { life } = this;
    const from = this.visit.url;
    const arrive = (): boolean => {
      if (url.origin !== from.origin) return false;
      this.referrer = withoutFragment(this.visit.url);
      this.reachedBy = 'navigate';
      this.add(url.href === from.href ? 'replace' : how, url, null, {});
      return true;
    };
    Lifecycle.of(life).navigate(life, { text: `leaves for ${shown(url, from)}`, arrive });
  }

  reload(): void {
    this.life.emit({ type: 'navigate', url: this.visit.url.href });
    Lifecycle.of(this.life).navigate(this.life, this.reloading);
  }

  traverse(delta: number): void {
    const { life, visits } = this;
    if (delta === 0) return this.reload();
    this.tabs.notify(life, `goes ${delta < 0 ? 'back' : 'forward'} in its history`, () => {
      const [from, index] = [this.visit, this.index + delta];
      const to = visits[index] as Visit | undefined;
      if (!to) return;
      const move = (): void => {
        visits[(this.index = Math.min(index, visits.length))] = to;
        this.node.page = to.url;
      };
      const arrive = (): boolean => (move(), (this.reachedBy = 'back_forward'), true);
      if (to.document !== from.document)
        return Lifecycle.of(life).navigate(life, { text: `leaves for ${shown(to.url, from.url)}`, arrive });
      move();
      this.announce(from.url);
    });
  }

  /** Tells the page that it is at another visit of its document. */
  private announce(from: URL): void {
    const { life } = this;
    const { url } = this.visit;
    const window = life.globals!;
    fire(window, new PopStateEvent('popstate', { state: this.stateFor(life) }));
    if (url.hash === from.hash || withoutFragment(url) !== withoutFragment(from)) return;
    const changed = (): void =>
      void fire(window, new HashChangeEvent('hashchange', { oldURL: from.href, newURL: url.href }));
    this.tabs.notify(life, `sees its fragment change to "${url.hash}"`, changed, 0);
  }

  /** The page's own copy of the state, which is the same until it moves. */
  stateFor(host: Host): unknown {
    const { visit } = this;
    if (this.copy?.visit !== visit || this.copy.host !== host)
      this.copy = { visit, host, state: structuredClone(visit.state) };
    return this.copy.state;
  }
}

class Tabs extends BaseDevice {
  static readonly id = 'history';

  readonly byNode = new Map<SimNode, Tab>();
}

export function tabOf(host: Host): Tab {
  const [tabs, { node }] = [Tabs.of(host), host as Life];
  if (!tabs.byNode.has(node)) tabs.byNode.set(node, new Tab(node, tabs));
  return tabs.byNode.get(node)!;
}
