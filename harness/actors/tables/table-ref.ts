// What node code holds of an actor and its system on the table engine. Touching any other part of XState's own moves
// the node to stock actors.

import type { AnyActorRef, AnyEventObject, Subscription } from 'xstate';
import { imitate } from '../chart/actor-adapter.ts';
import type { Listeners } from './listeners.ts';

/** The process that a system stands in front of. */
export interface SystemOwner {
  readonly system: TableSystem;
  lookUp(id: string): AnyActorRef | undefined;
  relay(to: AnyActorRef, event: AnyEventObject): void;
  /** Moves the node to stock actors, for the rest of the check. */
  refuse(reason: string): never;
}

/** The actor that a reference stands in front of. */
export interface RefOwner {
  readonly process: SystemOwner;
  readonly parentRef: AnyActorRef;
  readonly src: unknown;
  readonly systemId: string | undefined;
  readonly syncSnapshot: boolean | undefined;
  send(event: AnyEventObject): void;
  snapshot(): object;
  persisted(options?: unknown): unknown;
  subscribe(...observer: Parameters<Listeners['subscribe']>): Subscription;
  on(...listener: Parameters<Listeners['on']>): Subscription;
}

export class TableSystem {
  readonly #process: SystemOwner;
  /** Bound, as on a real system. */
  readonly get: SystemOwner['lookUp'];

  constructor(process: SystemOwner) {
    this.#process = process;
    this.get = process.lookUp.bind(process);
  }

  static ownerOf(system: TableSystem): SystemOwner {
    return system.#process;
  }
}

export class TableRef {
  readonly #actor: RefOwner;
  /** Bound and its own, as on a real actor: a spread copy can send, and `structuredClone` throws. */
  readonly send: RefOwner['send'];

  constructor(
    actor: RefOwner,
    readonly id: string,
    readonly sessionId: string,
  ) {
    this.#actor = actor;
    this.send = actor.send.bind(actor);
  }

  static ownerOf(ref: TableRef): RefOwner {
    return ref.#actor;
  }

  get ref(): this {
    return this;
  }

  get system(): TableSystem {
    return this.#actor.process.system;
  }

  get src(): unknown {
    return this.#actor.src;
  }

  getSnapshot(): object {
    return this.#actor.snapshot();
  }

  getPersistedSnapshot(options?: unknown): unknown {
    return this.#actor.persisted(options);
  }

  subscribe(...observer: Parameters<RefOwner['subscribe']>): Subscription {
    return this.#actor.subscribe(...observer);
  }

  on(...listener: Parameters<RefOwner['on']>): Subscription {
    return this.#actor.on(...listener);
  }

  toJSON(): unknown {
    return { xstate$$type: 1, id: this.id };
  }
}

imitate(TableRef.prototype, ['id', 'sessionId', 'send', 'get'], TableSystem.prototype, {
  parent: (ref) => TableRef.ownerOf(ref).parentRef,
  systemId: (ref) => TableRef.ownerOf(ref).systemId,
  syncsSnapshot: (ref) => TableRef.ownerOf(ref).syncSnapshot,
  relay: (system, to, event) => TableSystem.ownerOf(system).relay(to, event),
  lacks: (owner, name) =>
    TableSystem.ownerOf(owner instanceof TableRef ? owner.system : owner).refuse(`it uses ${name}`),
});
