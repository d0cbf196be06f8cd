import type { Arrival, Carrier, Message } from '../../world/due.ts';
import type { Life, SimNode } from '../../world/node.ts';
import type { RunState } from '../../world/state.ts';

/** The packets that are on their way to one incarnation of a page. One that is lost takes no other with it. */
export class Inbox implements Carrier {
  readonly request = undefined;
  /** The packets of a lane arrive in order. */
  private readonly lanes = new Map<unknown, Set<Message>>();
  private readonly laneOf = new Map<Message, Set<Message>>();
  /** Those that have come due before their turn. */
  private readonly early = new Set<Message>();
  /** The incarnation, or undefined if the page was down. */
  private readonly shown: Life | undefined;

  constructor(
    private readonly run: RunState,
    private readonly target: SimNode,
    private readonly incarnation: number,
    readonly deliver: (packet: Message) => void,
  ) {
    this.shown = target.up ? target.life : undefined;
  }

  /** What has yet to arrive, in order. */
  lane(name: unknown): Set<Message> {
    if (!this.lanes.has(name)) this.lanes.set(name, new Set());
    return this.lanes.get(name)!;
  }

  add(packet: Message, lane: unknown): void {
    packet.port = this;
    packet.transport = 'browser';
    this.laneOf.set(packet, this.lane(lane).add(packet));
  }

  stopped(packet: Message): void {
    this.remove(packet);
  }

  discardsCopyOf(): boolean {
    return false;
  }

  arrive(packet: Message): Arrival {
    const { target } = this;
    if (packet.fate !== 'in flight') return 'never';
    if (!this.isFirst(packet)) {
      this.early.add(packet);
      return 'later';
    }
    this.remove(packet);
    packet.arrived = true;
    if (target.up && target.incarnation === this.incarnation) return 'now';
    packet.stop('lost', this.shown?.endedBy ?? target.downFrom);
    return 'never';
  }

  private isFirst(packet: Message): boolean {
    const [first = packet] = this.laneOf.get(packet) ?? [];
    return first === packet;
  }

  private remove(packet: Message): void {
    const lane = this.laneOf.get(packet);
    this.laneOf.delete(packet);
    lane?.delete(packet);
    const [next] = lane ?? [];
    if (this.early.delete(next)) this.run.queue.pushAhead([next], this.run.now);
  }
}
