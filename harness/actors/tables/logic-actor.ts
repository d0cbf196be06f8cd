import type { AnyActorLogic, AnyActorScope, AnyEventObject, Snapshot } from 'xstate';
import type { Outline } from '../../model/outline.ts';
import { inActor } from '../../platform/in-scope.ts';
import { running } from '../../platform/scope.ts';
import { eventOfOutcome } from '../chart/actor-adapter.ts';
import { namesOf } from '../chart/promise-names.ts';
import { type ActorOptions, type ActorOwner, type Beginning, STOP, TableActor } from './table-actor.ts';

/** An actor that is not a machine. Its logic is XState's own or the user's, and runs as it is. */
export class LogicActor extends TableActor<Snapshot<unknown>> {
  declare protected readonly logic: AnyActorLogic;
  declare protected readonly scope: AnyActorScope;

  constructor(
    process: ActorOwner,
    { logic, outline }: { readonly logic: AnyActorLogic; readonly outline: Outline },
    parent: TableActor | undefined,
    sessionId: string,
    options: ActorOptions,
  ) {
    super(process, outline, parent, sessionId, options);
    const refuse = (): never => process.refuse('it has actor logic that defers work or runs other actors');
    this.logic = logic;
    this.scope = {
      self: this.self,
      id: this.id,
      sessionId,
      logger: (...args: unknown[]) => process.host.log(args),
      defer: refuse,
      system: process.system as never,
      stopChild: refuse,
      emit: this.announce.bind(this),
      actionExecutor: refuse,
    };
  }

  initialise({ input, snapshot }: Beginning): void {
    const { logic, scope } = this;
    if (!snapshot) this.shown = logic.getInitialSnapshot(scope, input) as never;
    else this.shown = (logic.restoreSnapshot ? logic.restoreSnapshot(snapshot as never, scope) : snapshot) as never;
  }

  snapshot(): object {
    running.scope?.noteChildRead?.();
    return this.shown ?? this.process.refuse('it reads its own snapshot while it starts');
  }

  persisted(options?: unknown): unknown {
    return this.logic.getPersistedSnapshot(this.shown, options);
  }

  protected begin(): boolean {
    try {
      this.run();
      return true;
    } catch (error) {
      return this.threw(error);
    }
  }

  protected run(): void {
    this.logic.start?.(this.shown, this.scope);
  }

  protected transition(event: AnyEventObject): boolean {
    if (!this.parent && event.type === STOP) this.process.refuse(`it receives ${STOP}`);
    try {
      this.shown = this.logic.transition(this.shown, event, this.scope) as never;
      return true;
    } catch (error) {
      return this.threw(error);
    }
  }

  private threw(error: unknown): false {
    this.shown = { ...this.shown, status: 'error', error } as never;
    return false;
  }
}

/** An actor from `fromPromise`. As on stock actors, it asks before it runs its body, and before it takes its result. */
export class PromiseActor extends LogicActor {
  /** False only if its body cannot tell. */
  needsSignal = true;
  private controller: AbortController | undefined = undefined;

  protected override run(): void {
    const { self, system, emit } = this.scope;
    const { host } = this.process;
    const { status, input } = this.shown as { status: string; input?: unknown };
    if (status !== 'active') return;
    const pending = host.promiseStarts(self, this.parent ? namesOf(self as never, this.systemId) : []);
    if (pending.outcome) return;
    if (this.needsSignal) this.controller = new AbortController();
    const body = this.logic.config as (args: object) => unknown;
    const settle = (failed: boolean) => (value: unknown) => {
      const outcome = this.phase === 'running' && host.promiseSettles(pending, { failed, value });
      if (outcome) this.receive(eventOfOutcome(outcome));
    };
    const args = { input, system, self, signal: this.controller?.signal, emit };
    void inActor(pending, () => Promise.resolve(body(args)).then(settle(false), settle(true)));
  }

  protected override transition(event: AnyEventObject): boolean {
    if (event.type === STOP && this.shown.status === 'active') this.controller?.abort();
    return super.transition(event);
  }
}
