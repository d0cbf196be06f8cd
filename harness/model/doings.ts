// What node code has set going, from which `neverStuck` learns what it is waiting for. No other run keeps this.

import type { Ref } from '../base/actor-ref.ts';
import type { Packet } from './packet.ts';

/** A listener that node code has added. */
export interface Listening {
  /** `the page` is its window or its document. An `open socket` is one that was open when `open` was listened for. */
  readonly to: 'an element' | 'the page' | 'an open socket';
  /** Those of the actor whose code added it. */
  readonly by: Doings | undefined;
  isThere(): boolean;
}

/** Those of one promise actor or callback actor, and of all the code that it has set off. */
export class Doings {
  /** The indexes of the steps in which that code has run. */
  readonly steps = new Set<number>();
  /** By end of a connection: the last request that it has sent from there, or else the first packet. */
  readonly sent = new Map<object, Packet>();
  /** Its last request, if that has failed or its answer has the status of an error. */
  failure: { readonly request: string; readonly status?: number } | undefined = undefined;

  constructor(readonly startedIn: number) {
    this.steps.add(startedIn);
  }

  noteSent(end: object, packet: Packet): void {
    // One that it closes itself has served its purpose.
    if (packet.packet === 'close' || packet.packet === 'fin') return void this.sent.delete(end);
    if (packet.packet === 'request' || packet.packet === 'call') this.failure = undefined;
    else if (this.sent.has(end)) return;
    this.sent.set(end, packet);
  }
}

/** Those of one incarnation of a node. */
export class NodeDoings {
  readonly ofActors = new WeakMap<Ref, Doings>();
  readonly listeners: Listening[] = [];

  /** An actor starts in the step with some index. */
  begin(actor: Ref, step: number): Doings {
    const doings = new Doings(step);
    this.ofActors.set(actor, doings);
    return doings;
  }
}
