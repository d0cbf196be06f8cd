// The connections of a run. A crash ends those of its node, and a partition holds them up.

import { mix, unit } from '../../base/hash.ts';
import { within } from '../../base/range.ts';
import type { Host } from '../../model/host.ts';
import type { Message, Notification, Signal } from '../../world/due.ts';
import { latencyRange } from '../../world/link.ts';
import type { Life, SimNode } from '../../world/node.ts';
import type { RunState } from '../../world/state.ts';
import { BaseDevice, SOONEST_MS } from '../device.ts';
import { Endpoint } from './endpoint.ts';
import { Listeners } from './listeners.ts';
import type { Network } from './network.ts';
import { type Acceptor, type Impatience, isRequest, type Opening, type Port } from './packets.ts';

/** What `disconnect` can break: a request until it is answered, or a stream, which is a socket or a streamed body. */
export interface Connection {
  readonly client: Endpoint;
  /** Which one it is of the requests, or of the streams, between its two nodes, from 1. */
  readonly name: { readonly request: number } | { readonly nth: number };
  /** When it opened, by the index of the step. */
  readonly openedIn: number;
}

export class Connections extends BaseDevice implements Network<Endpoint> {
  static readonly id = 'connections';

  readonly bus = this.run.bus;
  readonly splits = this.run.schedule.splits === true;
  readonly listeners = new Listeners();
  readonly opened: Connection[] = [];
  private readonly ends = new Map<Life, Endpoint[]>();
  private readonly streams = new Map<Life, Endpoint[]>();
  private readonly counts = new Map<number, number>();
  private readonly held: (Message | Signal)[] = [];
  private latencies = 0;
  private draws = 0;

  get lastStep(): number {
    return this.run.steps - 1;
  }

  /** `opening` is sent at once. */
  connect(host: Host, to: string, opening: Opening, impatience: Impatience, receive: Port['receive']): Endpoint {
    const life = host as Life;
    const end = new Endpoint(this, life, this.run.nodeById(to)!, opening.type);
    Object.assign(end, { receive, opening, impatience, request: ++life.node.connections });
    end.send(opening);
    end.reviewSilence();
    if (isRequest(opening))
      this.opened.push({ client: end, name: { request: this.count(end, 0) }, openedIn: this.lastStep });
    return end;
  }

  acceptorFor(life: Life, opening: Opening, caller: Life): Acceptor | undefined {
    const { listeners } = this;
    const acceptor = listeners.acceptorFor(life, opening, caller);
    // A node refuses itself when it tries a port of its computer on which no other listens yet.
    if (!acceptor && caller === life && life.node.planned.spec.disk !== undefined) return undefined;
    if (!listeners.tried.get(life.id)) listeners.tried.set(life.id, acceptor !== undefined);
    return acceptor;
  }

  /** A page is offline while it can exchange messages with none of the nodes that are not pages. */
  isOnline({ id, page }: Host): boolean {
    const { bus, nodes } = this.run;
    if (bus.barriers.length === 0 || !page) return true;
    const servers = nodes.filter((node) => node.planned.site?.kind !== 'page').map((node) => node.id);
    // No node has an empty id, so it stands for the rest of the world.
    return (servers.length > 0 ? servers : ['']).some((to) => !bus.barrierOn(id, to) && !bus.barrierOn(to, id));
  }

  override crashed(life: Life): void {
    const hasLostPower = life.endedBy?.fault.kind === 'powerLoss';
    for (const end of this.ends.get(life) ?? []) {
      if (hasLostPower) end.losePower();
      else end.reset();
    }
    this.ends.delete(life);
  }

  /** What was held up sets out again. */
  override linksChanged(): void {
    const { queue, now } = this.run;
    for (const due of this.held.splice(0))
      queue.push(due, now + (due.kind === 'message' ? this.latency(due.from, due.to) : SOONEST_MS));
    for (const ends of this.ends.values()) for (const end of ends) end.linksChanged();
  }

  override keepsRunning(life: Life): boolean {
    return this.listeners.keepRunning(life) || (this.ends.get(life) ?? []).some((end) => end.isOpen && !end.isUnref);
  }

  /** The sockets and the streamed answers that an incarnation has asked for and got, past and present. */
  streamsOf(life: Life): readonly Endpoint[] {
    return this.streams.get(life) ?? [];
  }

  track(end: Endpoint): void {
    if (!this.ends.get(end.life)?.push(end)) this.ends.set(end.life, [end]);
  }

  draw(): number {
    return unit(mix(~this.run.seedKey, -++this.draws));
  }

  release(waiting: Message | Signal): void {
    this.run.queue.pushAhead([waiting], this.run.now);
  }

  hold(blocked: Message | Signal): void {
    this.held.push(blocked);
  }

  inform(from: SimNode, to: SimNode, notification: Notification, delay = this.latency(from.id, to.id)): Signal {
    return this.signal(to, notification, delay);
  }

  cancel(signal: Signal): void {
    this.run.queue.remove(signal);
  }

  streamOpened(client: Endpoint): void {
    if (!this.streams.get(client.life)?.push(client)) this.streams.set(client.life, [client]);
    this.opened.push({ client, name: { nth: this.count(client, 1) }, openedIn: this.lastStep });
  }

  /** Counts one more of a sort between the two nodes of an end. */
  private count({ life, target }: Endpoint, sort: 0 | 1): number {
    const [a, b] = [life.node.index, target.index];
    const key = 2 * (Math.min(a, b) * this.run.nodes.length + Math.max(a, b)) + sort;
    const nth = (this.counts.get(key) ?? 0) + 1;
    this.counts.set(key, nth);
    return nth;
  }

  private latency(from: string, to: string): number {
    const { plan, seedKey } = this.run;
    const range = from === to ? 0 : latencyRange(plan.system.network ?? {}, from, to);
    return Math.max(SOONEST_MS, within(range, unit(mix(~seedKey, ++this.latencies))));
  }
}

const NONE: readonly Connection[] = [];

/** The requests and streams that a run has opened. */
export function connectionsOf(run: RunState): readonly Connection[] {
  return run.devices.has(Connections.id) ? run.device(Connections).opened : NONE;
}
