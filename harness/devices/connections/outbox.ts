// What one end of a connection has sent and has not arrived. It arrives in order, and if a packet is lost, so is all that
// follows it.

import type { Message, Signal } from '../../world/due.ts';
import type { Strike } from '../../world/fault-log.ts';
import type { Network } from './network.ts';

type Sent = Message | Signal;

export class Outbox {
  /** Once it is cut, no further packet arrives. */
  isCut = false;
  cutBy: Strike | undefined = undefined;
  private readonly sent = new Set<Sent>();
  /** The part of that which has come due too early. */
  private readonly early = new Set<Sent>();

  constructor(private readonly network: Pick<Network, 'release'>) {}

  get first(): Sent | undefined {
    const [first] = this.sent;
    return first;
  }

  has(due: Sent): boolean {
    return this.sent.has(due);
  }

  add(due: Sent): void {
    this.sent.add(due);
  }

  /** Whether something that is due has to wait for what was sent before it. It then comes due again after that. */
  isEarly(due: Sent): boolean {
    if (this.first === due || !this.sent.has(due)) return false;
    this.early.add(due);
    return true;
  }

  /** Something is out of the way of what follows it. */
  remove(gone: Sent): void {
    if (!this.sent.delete(gone)) return;
    const { first } = this;
    if (first && this.early.delete(first)) this.network.release(first);
  }

  /** All its packets are lost, or all from one on. */
  cut(strike: Strike | undefined, from?: Message): void {
    if (!this.isCut) this.cutBy = strike;
    this.isCut = true;
    const sent = [...this.sent];
    for (const due of sent.slice(from ? sent.indexOf(from) : 0).toReversed()) {
      if (due.kind !== 'message') continue;
      this.remove(due);
      if (this.early.delete(due)) this.network.release(due);
      if (due.fate === 'in flight') due.stop('lost', strike);
    }
  }
}
