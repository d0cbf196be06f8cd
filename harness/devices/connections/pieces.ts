// TCP keeps the order of bytes and nothing else. In a run with `splits`, a reader gets them in other pieces than were
// written. That takes no time: what is kept back comes in another step of the same instant.

import type { Packet } from '../../model/packet.ts';
import type { Life } from '../../world/node.ts';
import { bytesOf } from './body.ts';
import type { Network } from './network.ts';
import type { Port } from './packets.ts';

type Bytes = Packet<'chunk' | 'data'>;

const JOINED = 0.4;
const SPLIT = 0.3;

/** How many of some bytes come as the first piece. */
export function firstPiece(network: Pick<Network, 'splits' | 'draw'>, size: number): number {
  const isSplit = network.splits && size > 1 && network.draw() < SPLIT;
  return isSplit ? 1 + Math.floor(network.draw() * (size - 1)) : size;
}

export class Pieces {
  private kept: Bytes | undefined = undefined;

  constructor(
    private readonly network: Network,
    private readonly life: Life,
    private readonly port: Port,
  ) {}

  add(packet: Bytes, isFollowed: boolean): void {
    const { network, life, kept } = this;
    const bytes = kept ? Buffer.concat([bytesOf(kept.body), bytesOf(packet.body)]) : bytesOf(packet.body);
    const size = isFollowed && network.draw() < JOINED ? 0 : firstPiece(network, bytes.length);
    const whole = kept ?? packet;
    if (size === 0) life.note('which its code does not get yet');
    else if (size < bytes.length) life.note(`of which its code gets the first ${size} of ${bytes.length} bytes`);
    else if (kept) life.note('which its code gets in one piece with what came before');
    const rest = (this.kept = size < bytes.length ? { ...whole, body: bytes.subarray(size) } : undefined);
    if (rest) {
      const event = { type: `gets the rest of what ${this.port.peer} has sent` };
      const arrive = (): 'now' | 'never' => (this.kept === rest && this.port.isOpen ? 'now' : 'never');
      network.inform(life.node, life.node, { event, arrive, deliver: () => this.flush() }, 0);
    }
    if (size > 0) this.port.receive({ ...whole, body: bytes.subarray(0, size) });
  }

  flush(): void {
    const { kept } = this;
    this.kept = undefined;
    if (kept) this.port.receive(kept);
  }
}
