import { Address } from '../actors/chart/address.ts';
import type { NodeEvent, Ref } from '../base/actor-ref.ts';
import { type Copying, copyMessage } from '../base/copy.ts';
import type { MessageType } from '../base/message-type.ts';
import type { ChildActor } from './due.ts';
import type { Life, SimNode } from './node.ts';

/** Copies the events of one incarnation. References to its actors leave as addresses, and its own comes back as `self`. */
export class Addresses implements Copying {
  /** Those of its actors that it has told others of, in order. */
  ofChildren: Map<Ref, Address<ChildActor>> | undefined = undefined;
  /** Whether the event that was last copied holds its receiver's address. */
  mentionsReceiver = false;
  private receiver: SimNode | undefined = undefined;

  constructor(private readonly life: Life) {}

  addressOf(ref: Ref): Ref {
    const { life } = this;
    if (ref === life.process.self) return life.node.address.ref;
    if (ref instanceof Address) {
      this.mentionsReceiver ||= Address.targetOf(ref) === this.receiver;
      return ref;
    }
    const known = (this.ofChildren ??= new Map<Ref, Address<ChildActor>>());
    if (!known.has(ref)) known.set(ref, new Address(ref.id, { life, ref }));
    return known.get(ref)!.ref;
  }

  outgoing(type: MessageType, event: NodeEvent, receiver: SimNode): NodeEvent {
    this.receiver = receiver;
    this.mentionsReceiver = false;
    return type.copy(event, this);
  }

  incoming(event: NodeEvent): NodeEvent {
    const { node, process } = this.life;
    return copyMessage(event, { addressOf: (ref) => (ref === node.address.ref ? process.self : ref) });
  }
}
