import type { AnyActorRef, AnyEventObject } from 'xstate';
import { InputError } from '../../base/errors.ts';
import { running } from '../../platform/scope.ts';

/** What one node holds of another: an actor reference that can be sent to over the bus, and nothing more. */
export class Address<Target = unknown> {
  readonly #target: Target;

  constructor(
    readonly id: string,
    target: Target,
  ) {
    this.#target = target;
  }

  static targetOf<Target>(address: Address<Target>): Target {
    return address.#target;
  }

  get sessionId(): string {
    return this.id;
  }

  get ref(): AnyActorRef {
    return this as unknown as AnyActorRef;
  }

  send(event: AnyEventObject): void {
    running.scope?.host?.post(this.ref, event);
  }

  /** XState delivers through this method. */
  _send(event: AnyEventObject): void {
    this.send(event);
  }

  getSnapshot(): never {
    const peek = new InputError(
      `A machine looked at the state of "${this.id}" through its reference. Nodes share no memory: send it a message.`,
    );
    running.scope?.host?.fail(peek);
    throw peek;
  }

  subscribe(): never {
    return this.getSnapshot();
  }

  on(): never {
    return this.getSnapshot();
  }

  toJSON(): unknown {
    return { xstate$$type: 1, id: this.id };
  }
}

/** What a node's root actor has for a parent. Whatever is sent to it counts as emitted. */
export const PARENT = new Address('(parent)', undefined).ref;
