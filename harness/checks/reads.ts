// What a function of the scenario has read of the world. A run learns from it when to judge a property again, a proof
// which states it must tell apart, and a story what to tell.

import { isRecord } from '../base/plain.ts';
import type { PropertyData } from '../model/properties.ts';
import type { ActorView, NodeView } from '../model/world.ts';
import type { Audit } from './audit.ts';

/** The sorts of thing that can be read. They add up. */
export const Read = {
  time: 1,
  /** Something that any step may change: an observer, storage, or the messages in flight. */
  shared: 2,
  ownNode: 4,
  otherNodes: 8,
  faults: 16,
  step: 32,
  sent: 64,
  incarnation: 128,
  observer: 256,
  /** Something that is not shown in the middle of a step. */
  hidden: 512,
} as const;

/** A property, or in words any other function of the scenario. */
export type Reader = PropertyData | string;
export const OBSERVER = 'An observer';

export function nameOf(reader: Reader): string {
  return typeof reader === 'string' ? reader : `Property "${reader.name}"`;
}

/** It is made once, since its stack would cost more than all else. */
const HIDDEN = new Error('That is not shown in the middle of a step.');

export class Reads {
  /** What is running. It stays set after a throw. */
  reader: Reader | undefined = undefined;
  /** The index of the node that it is being judged for if it has `each`, or else -1. */
  own = -1;
  /** A sum of `Read`s. */
  flags = 0;
  /** The indexes of the other nodes that it has read, in order and with repeats. */
  readonly others: number[] = [];
  /** Whether it has asked for a child that is not there. */
  missedChild = false;
  audit: Audit | undefined = undefined;
  /** Whether the world is shown in the middle of a step. */
  isPassing = false;

  /** A run judges a property without `each` after every step, so only `listsAll` notes which nodes that reads. */
  constructor(
    private readonly listsAll = false,
    readonly details?: Details,
  ) {}

  begin(reader: Reader, own: number): void {
    this.reader = reader;
    this.own = own;
    this.flags = 0;
    if (this.others.length > 0) this.others.length = 0;
  }

  end(): void {
    this.reader = undefined;
    this.own = -1;
  }

  has(read: number): boolean {
    return (this.flags & read) !== 0;
  }

  noteNode(index: number, member: keyof NodeView): void {
    if (this.own === index) this.flags |= Read.ownNode;
    else if (this.own >= 0 || this.listsAll) this.noteOther(index, member);
  }

  private noteOther(index: number, member: keyof NodeView): void {
    this.flags |= Read.otherNodes;
    if (this.details) this.details.of(index).members.add(member);
    else this.others.push(index);
  }

  /** Stops a reader that has asked for what is not shown in the middle of a step. */
  refuse(): never {
    this.flags |= Read.hidden;
    throw HIDDEN;
  }

  /** Notes some data that the reader is given, and must not change. */
  noteData(data: unknown, name: string): void {
    const { audit, reader = OBSERVER } = this;
    if (!audit) return;
    audit.reader =
      typeof reader === 'object' ? `the property "${reader.name}"` : reader === OBSERVER ? 'an observer' : reader;
    audit.hand(data, name);
  }
}

/** Stands for a record, and adds each key that is read of it to `keys`. */
function notingKeys(record: object, keys: Set<string>): object {
  // The proxy stands over a blank object, so that frozen records and private fields do not get in its way.
  return new Proxy(
    {},
    {
      get(_, key): unknown {
        if (typeof key === 'string') keys.add(key);
        return Reflect.get(record, key);
      },
      has: (_, key) => key in record,
      ownKeys: () => Reflect.ownKeys(record),
      getOwnPropertyDescriptor: (_, key) =>
        Object.hasOwn(record, key) ? { enumerable: true, configurable: true } : undefined,
    },
  );
}

/** What was read of one node or child. */
export class ActorDetails {
  readonly members = new Set<keyof NodeView>();
  /** Of its context. */
  readonly keys = new Set<string>();
  /** The paths that were read of its disk. */
  readonly files = new Set<string>();
  /** Whether its context, having no keys, was read whole. */
  isReadWhole = false;
  /** By the name that each was asked for. */
  readonly children = new Map<string, { readonly view: ActorView | undefined; readonly details: ActorDetails }>();

  noteContext(context: unknown): unknown {
    if (isRecord(context)) return notingKeys(context, this.keys);
    this.isReadWhole = true;
    return context;
  }

  noteChild(name: string, view: ActorView | undefined): ActorDetails {
    if (!this.children.has(name)) this.children.set(name, { view, details: new ActorDetails() });
    return this.children.get(name)!.details;
  }
}

/**
 * Every member and key that has been read, in order. It takes proxies, so only a story asks for it. Nodes and
 * observers go by their indexes.
 */
export class Details {
  readonly nodes = new Map<number, ActorDetails>();
  /** The keys of each one's state. */
  readonly observers = new Map<number, Set<string>>();

  of(node: number): ActorDetails {
    if (!this.nodes.has(node)) this.nodes.set(node, new ActorDetails());
    return this.nodes.get(node)!;
  }

  noteObserver(index: number, state: unknown): unknown {
    if (!this.observers.has(index)) this.observers.set(index, new Set());
    return isRecord(state) ? notingKeys(state, this.observers.get(index)!) : state;
  }
}
