// `BroadcastChannel`. It reaches the other channels of that name in the same node and, from a page, in its origin.

import type { Host } from '../../model/host.ts';
import type { Packet } from '../../model/packet.ts';
import { perScope, running } from '../../platform/scope.ts';
import { refuse } from '../../platform/caller.ts';
import { keepersOf } from '../../platform/process.ts';
import { addHandlers, messageEvent } from '../events.ts';
import { PageLinks } from '../page-links/page-links.ts';

/** The channels of a node that are open, oldest first. */
const channelsOf = perScope(() => new Set<BroadcastChannel>());

export class BroadcastChannel extends EventTarget {
  /** One that a module opens as it loads outside any node has none, and reaches nobody. */
  readonly #host: Host | undefined = running.scope?.host;
  readonly #name: string;
  #hasRef = true;

  constructor(name: string) {
    super();
    if (arguments.length === 0) throw new TypeError('A BroadcastChannel needs a name.');
    this.#name = String(name);
    const host = this.#host;
    if (host) {
      const open = channelsOf(host).add(this);
      keepersOf(host).add(() => this.#hasRef && open.has(this));
    } else running.scope?.loading?.did('opens a BroadcastChannel');
  }

  get name(): string {
    return this.#name;
  }

  postMessage(message: unknown): void {
    const host = this.#host;
    const caller = running.scope?.host;
    if (!host)
      return (
        caller &&
        refuse(caller, `Node "${caller.id}" used a BroadcastChannel of the scenario's file. Open it in the node.`)
      );
    const open = channelsOf(host);
    if (!open.has(this)) throw new DOMException('The channel is closed.', 'InvalidStateError');
    const packet = { type: `broadcast ${this.#name}`, packet: 'broadcast', channel: this.#name } as const;
    const data: unknown = structuredClone(message);
    const links = PageLinks.of(host);
    for (const { id } of links.peersOf(host)) links.send(host, id, { ...packet, data });
    const near = [...open].filter((other) => other !== this && other.name === this.#name);
    if (near.length > 0) links.notify(host, `hears its own ${packet.type}`, () => dispatch(host, near, data));
  }

  close(): void {
    if (this.#host) channelsOf(this.#host).delete(this);
  }

  ref(): this {
    this.#hasRef = true;
    return this;
  }

  unref(): this {
    this.#hasRef = false;
    return this;
  }

  toJSON(): string {
    return `BroadcastChannel ${this.#name}`;
  }
}

addHandlers(BroadcastChannel.prototype, ['message', 'messageerror']);

function dispatch(host: Host, channels: readonly BroadcastChannel[], data: unknown): void {
  for (const channel of channels) {
    if (channelsOf(host).has(channel))
      channel.dispatchEvent(messageEvent(structuredClone(data), host.page?.origin ?? ''));
  }
}

export function hearBroadcast(host: Host, { channel, data }: Packet<'broadcast'>): void {
  const named = [...channelsOf(host)].filter(({ name }) => name === channel);
  dispatch(host, named, data);
}
