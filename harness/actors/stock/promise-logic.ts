import type { AnyActor, AnyActorLogic, AnyActorRef, AnyEventObject } from 'xstate';
import type { PendingPromise } from '../../model/outcome.ts';
import { inActor } from '../../platform/in-scope.ts';
import { eventOfOutcome, isRunning, relay } from '../chart/actor-adapter.ts';

/** What the logic of a promise actor needs of its node. */
export interface PromiseKeeper {
  /** Returns nothing if its body is not to run. */
  starts(actor: AnyActor): PendingPromise | undefined;
  readonly actors: WeakMap<AnyActorRef, { signal: AbortSignal | undefined }>;
}

/**
 * The logic of one promise actor, which asks before it runs its body. XState forgets the signal as soon as the body has
 * settled. Here the result may still be on its way then, so the signal is kept, and aborts if the actor is stopped first.
 */
export function timedPromiseLogic(logic: AnyActorLogic, hasOwnStart: boolean, keeper: PromiseKeeper): AnyActorLogic {
  let controller: AbortController | undefined;
  return {
    ...logic,
    start(snapshot: { status: string; input: unknown }, scope) {
      const { self, system, emit } = scope;
      const pending = snapshot.status === 'active' && keeper.starts(self as AnyActor);
      if (!pending) return;
      if (!hasOwnStart) return inActor(pending, () => logic.start?.(snapshot, scope));
      const { signal } = (controller = new AbortController());
      keeper.actors.get(self)!.signal = signal;
      const body = logic.config as (args: object) => unknown;
      const settle = (failed: boolean) => (value: unknown) => {
        if (isRunning(self)) relay(self, self, eventOfOutcome({ failed, value }));
      };
      const args = { input: snapshot.input, system, self, signal, emit };
      void inActor(pending, () => Promise.resolve(body(args)).then(settle(false), settle(true)));
    },
    transition(snapshot: { status: string }, event: AnyEventObject, scope) {
      if (event.type === 'xstate.stop' && snapshot.status === 'active') controller?.abort();
      return logic.transition(snapshot, event, scope) as unknown;
    },
  };
}
