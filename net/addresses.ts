// References to the actors of other nodes, and the names by which references travel in messages.

import type { AnyActorRef, AnyEventObject } from 'xstate';
import type { Settings } from './options.ts';

/** A node's root actor, or else one of its children, by the child's id and by a key that no later child has. */
export type ActorName = readonly [node: string, id?: string, key?: string];

/** An actor reference that can be sent to, and nothing more. */
export class Address {
  readonly id: string;
  readonly sessionId: string;
  readonly ref = this as unknown as AnyActorRef;
  /** XState delivers through this method. */
  readonly _send: Address['send'];

  constructor(
    readonly name: ActorName,
    readonly send: (event: AnyEventObject) => void,
  ) {
    this.id = this.sessionId = name[1] ?? name[0];
    this._send = send;
  }

  toJSON(): unknown {
    return { xstate$$type: 1, id: this.id };
  }
}

export class Addresses {
  root: AnyActorRef | undefined;
  /** By key: the running children that other nodes have been told of. */
  private readonly children = new Map<string, AnyActorRef>();
  /** Two references to one actor are the same object, for as long as anything could compare them. */
  private readonly known = new Map<string, WeakRef<Address>>();
  private readonly unused = new FinalizationRegistry<string>(
    (key) => this.known.get(key)?.deref() ?? this.known.delete(key),
  );

  constructor(
    private readonly settings: Settings,
    private readonly post: (to: ActorName, event: AnyEventObject) => void,
  ) {}

  nameOf(ref: AnyActorRef): ActorName {
    if (ref instanceof Address) return ref.name;
    if (ref === this.root) return [this.settings.id];
    if (ref.getSnapshot().status === 'active') this.children.set(this.keyOf(ref), ref);
    return [this.settings.id, ref.id, this.keyOf(ref)];
  }

  /** What is sent to an actor of this node that has stopped is lost. */
  find(name: ActorName): AnyActorRef {
    const [node, , key] = name;
    const isOwn = node === this.settings.id;
    const own = isOwn && (key === undefined ? this.root : this.children.get(key));
    if (own) return own;
    const text = JSON.stringify([node, key]);
    let address = this.known.get(text)?.deref();
    if (!address) {
      address = new Address(name, (event) => isOwn || this.post(name, event));
      this.known.set(text, new WeakRef(address));
      this.unused.register(address, text);
    }
    return address.ref;
  }

  forget(child: AnyActorRef): void {
    this.children.delete(this.keyOf(child));
  }

  private keyOf({ sessionId }: AnyActorRef): string {
    return `${this.settings.incarnation}/${sessionId}`;
  }
}
