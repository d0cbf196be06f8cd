// The connections of a run. A crash resets those of its node. A partition holds up those that are streams.

import { mix, unit } from '../../base/hash.ts';
import { within } from '../../base/range.ts';
import type { Host } from '../../model/host.ts';
import type { Message, Notification, Signal } from '../../world/due.ts';
import { latencyRange } from '../../world/link.ts';
import type { Life, SimNode } from '../../world/node.ts';
import type { RunState } from '../../world/state.ts';
import { BaseDevice, SOONEST_MS } from '../device.ts';
import { Endpoint, type Network } from './endpoint.ts';
import type { Opening, Port } from './packets.ts';

/** A socket, or an answer whose body is streamed. */
export interface Stream {
  readonly client: Endpoint;
  readonly server: Endpoint;
  /** Which one it is of those between its two nodes, from 1. */
  readonly nth: number;
  /** When it opened, by the index of the step. */
  readonly openedIn: number;
}

export class Connections extends BaseDevice implements Network {
  static readonly id = 'connections';

  readonly bus = this.run.bus;
  readonly acceptors: Network['acceptors'] = new Map();
  readonly streams: Stream[] = [];
  /** The services that URLs have led to. */
  readonly servicesByHost = new Map<string, string>();
  private readonly ends = new Map<Life, Endpoint[]>();
  private readonly streamCounts = new Map<string, number>();
  private readonly held: (Message | Signal)[] = [];
  private latencies = 0;

  get lastStep(): number {
    return this.run.steps - 1;
  }

  /** `opening` is sent at once. */
  connect(host: Host, to: string, opening: Opening, receive: Port['receive']): Port {
    const life = host as Life;
    const end = new Endpoint(this, life, this.run.nodeById(to)!, opening.type);
    end.receive = receive;
    end.request = ++life.node.connections;
    end.send(opening);
    return end;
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
    for (const end of this.ends.get(life) ?? []) end.reset();
    this.ends.delete(life);
  }

  /** What was held up sets out again. */
  override linksChanged(): void {
    const { queue, now } = this.run;
    for (const due of this.held.splice(0))
      queue.push(due, now + (due.kind === 'message' ? this.latency(due.from, due.to) : SOONEST_MS));
  }

  track(end: Endpoint): void {
    if (!this.ends.get(end.life)?.push(end)) this.ends.set(end.life, [end]);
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

  streamOpened(client: Endpoint, server: Endpoint): void {
    const pair = JSON.stringify([client.life.id, server.life.id].toSorted());
    const nth = (this.streamCounts.get(pair) ?? 0) + 1;
    this.streamCounts.set(pair, nth);
    this.streams.push({ client, server, nth, openedIn: this.lastStep });
  }

  private latency(from: string, to: string): number {
    const { plan, seedKey } = this.run;
    const range = from === to ? 0 : latencyRange(plan.system.network ?? {}, from, to);
    return Math.max(SOONEST_MS, within(range, unit(mix(~seedKey, ++this.latencies))));
  }
}

const NONE: readonly Stream[] = [];

/** The streams that a run has opened. */
export function streamsOf(run: RunState): readonly Stream[] {
  return run.devices.has(Connections.id) ? run.device(Connections).streams : NONE;
}
