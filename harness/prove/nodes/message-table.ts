import { types } from 'node:util';
import { Address } from '../../actors/chart/address.ts';
import { isActorRef, type NodeEvent, type Ref } from '../../base/actor-ref.ts';
import { copyMessage } from '../../base/copy.ts';
import type { Plan } from '../../model/plan.ts';
import type { DetectorNotice } from '../../world/detector.ts';
import type { ChildActor, Message } from '../../world/due.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import type { Life, SimNode } from '../../world/node.ts';
import { type Refinements, StartOver } from '../refinements.ts';
import type { Constants } from './constants.ts';
import { tryKeyOf } from './key.ts';
import type { Mail } from './trigger.ts';

/** Which actor an address means, whichever run of its node made it. */
interface ChildName {
  readonly node: SimNode;
  readonly incarnation: number;
  /** Its place among the addresses that this incarnation has given out. */
  readonly place: number;
}

const childOf = (address: Ref): ChildActor | undefined => {
  const target = Address.targetOf(address as unknown as Address<object | undefined>);
  return target && 'life' in target && 'ref' in target ? (target as ChildActor) : undefined;
};

/** Keeps one copy of each distinct message, in a form that outlasts the actors that sent it. */
export class MessageTable {
  /** By the index of the receiver. */
  readonly mail: Mail[][];
  /** The stepper sets this. */
  constants!: Constants;
  readonly incarnations = new WeakMap<Life, number>();
  private readonly byKey = new Map<string, Mail>();
  /** The addresses that stand for child actors in mail, and in other nodes. */
  private readonly tokens = new Map<string, Ref>();
  private readonly names = new Map<Ref, ChildName>();

  constructor(
    private readonly plan: Plan,
    private readonly refinements: Refinements,
  ) {
    this.mail = plan.nodes.map(() => []);
  }

  /** For data that holds no reference to a node's own actors. */
  readonly standIn = (value: object): unknown => {
    if (types.isProxy(value) || !(value instanceof Address)) return this.constants.standIn(value);
    const name = this.names.get(this.tokenOf(value.ref));
    return name ? [value.id, name.node.id, name.incarnation, name.place] : value.id;
  };

  /** Whether a value is a reference that is good only for one run of its node. */
  isFleeting(value: object): boolean {
    return value instanceof Address ? this.tokenOf(value.ref) !== value.ref : isActorRef(value);
  }

  private tokenOf(address: Ref): Ref {
    const child = childOf(address);
    if (!child || this.names.has(address)) return address;
    if (!this.refinements.countsStarts) {
      this.refinements.countsStarts = true;
      throw new StartOver();
    }
    const { node, addresses } = child.life as Incarnation;
    const incarnation = this.incarnations.get(child.life)!;
    const place = [...addresses.ofChildren!.keys()].indexOf(child.ref);
    const key = `${node.index} ${incarnation} ${place} ${address.id}`;
    if (!this.tokens.has(key)) {
      // As an actor it is gone. `open` puts the live one in its place.
      const target = { life: { node, alive: false }, ref: undefined as unknown };
      const token = (target.ref = new Address(address.id, target).ref);
      this.tokens.set(key, token);
      this.names.set(token, { node, incarnation, place });
    }
    return this.tokens.get(key)!;
  }

  /** One that cannot be compared goes by its `origin`. */
  take({ sender, target, event, child }: Message, origin: () => string): Mail {
    const [from, to] = [sender.node.index, target.index];
    const token = child && this.tokenOf(this.names.has(child.ref) ? child.ref : child.life.addressOf(child.ref));
    const copy = copyMessage(event, { addressOf: (address) => this.tokenOf(address) });
    const lane = from === to || this.plan.system.network?.fifo ? from : -1;
    if (from === to && this.plan.kinds.includes('crash') && !this.refinements.dependence.mayLoseOwnMail) {
      this.refinements.dependence.mayLoseOwnMail = true;
      throw new StartOver();
    }
    const text = tryKeyOf([copy, token], this.standIn);
    if (text === undefined) this.constants.settle(copy);
    return this.keep(
      { kind: 'message', from, to, event: copy, child: token, lane, orphanOf: undefined },
      text ?? origin(),
    );
  }

  notice(to: number, about: number, type: DetectorNotice['type'], incarnation: number): Mail {
    const { nodes } = this.plan;
    const event = { type, node: nodes[about].id, incarnation };
    const lane = nodes.length + about;
    const mail = { kind: 'detector', from: about, to, event, child: undefined, lane, orphanOf: undefined } as const;
    return this.keep(mail, `${type} ${incarnation}`);
  }

  orphan(mail: Mail): Mail {
    return mail.orphanOf ? mail : this.keep({ ...mail, orphanOf: mail }, `orphan ${mail.key}`);
  }

  private keep(mail: Omit<Mail, 'key' | 'index'>, text: string): Mail {
    const { kind, from, to, event, child, lane, orphanOf } = mail;
    const key = `${kind} ${from} ${to} ${text}`;
    let kept = this.byKey.get(key);
    if (!kept) {
      kept = { kind, key, event, from, to, child, index: this.mail[to].length, lane, orphanOf };
      this.byKey.set(key, kept);
      this.mail[to].push(kept);
    }
    return kept;
  }

  /** A copy of some mail for the present incarnation of its receiver, and the child actor that it is for. */
  open(mail: Mail, node: SimNode): { event: NodeEvent; child: ChildActor | undefined } {
    const life = node.life as Incarnation;
    const live = (address: Ref): Ref => {
      const name = this.names.get(address);
      if (name?.node !== node || name.incarnation !== node.incarnation) return address;
      return [...(life.addresses.ofChildren?.values() ?? [])][name.place]?.ref ?? address;
    };
    const addressOf = (address: Ref): Ref => (address === node.address.ref ? life.process.self : live(address));
    return { event: copyMessage(mail.event, { addressOf }), child: mail.child && childOf(live(mail.child)) };
  }
}
