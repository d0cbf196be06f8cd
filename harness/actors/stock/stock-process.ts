import type { AnyActor, AnyActorRef, AnyEventObject, AnyMachineSnapshot, InspectionEvent, Snapshot } from 'xstate';
import type { DelayedEvent, Host } from '../../model/host.ts';
import { EndlessLoop, MAX_MICROSTEPS, type Origin, type Process, type Status } from '../../model/process.ts';
import { Address } from '../chart/address.ts';
import { type Chart, chartOf, type StateInfo } from '../chart/chart.ts';
import { toJson } from '../chart/persist.ts';
import { isMachine } from '../chart/validate.ts';
import { createActor } from '../chart/xstate.ts';

export type Inspector = (event: InspectionEvent) => void;

/** Every XState 5 system has these members, which its published types leave out. */
type ActorSystem = AnyActor['system'] & {
  _relay(from: AnyActorRef | undefined, to: AnyActorRef, event: AnyEventObject): void;
  _bookId(): string;
  _sendInspectionEvent(event: InspectionEvent): void;
  /** Older versions lack this one. */
  getAll?(): object;
};

/** A node on XState's own actors, in an actor system of its own. This is the reference engine and runs everything. */
export class StockProcess implements Process {
  self!: AnyActor;
  private microsteps = 0;
  private scheduling: { event: AnyEventObject; delayed: DelayedEvent | undefined } | undefined;

  constructor(
    private readonly chart: Chart,
    private readonly host: Host,
    private readonly origin: Origin,
    private readonly inspector?: Inspector,
  ) {}

  get state(): StateInfo | undefined {
    const snapshot = this.snapshot();
    return snapshot.value === undefined ? undefined : this.chart.stateOf(snapshot);
  }

  get context(): unknown {
    return this.snapshot().context;
  }

  get status(): Status {
    return this.snapshot().status;
  }

  start(): void {
    const { host, origin } = this;
    const actor = createActor(this.chart.machine, {
      id: host.id,
      ...('input' in origin
        ? { input: origin.input }
        : { snapshot: JSON.parse(origin.persisted) as Snapshot<unknown> }),
      clock: {
        setTimeout: (fire: () => void, delay: number) => host.setTimer(delay, { ...this.scheduling!, fire }),
        clearTimeout: (timer: object) => host.clearTimer(timer),
      },
      logger: (...args: unknown[]) => host.log(args),
      inspect: (event) => this.observe(event),
    });
    actor.subscribe({ error: (error) => host.fail(error) });
    actor.start();
  }

  deliver(event: AnyEventObject, from?: AnyActorRef, child?: AnyActorRef): void {
    const target = child ?? this.self;
    if ((target.getSnapshot() as Snapshot<unknown>).status === 'active')
      (this.self.system as ActorSystem)._relay(from, target, event);
  }

  schedule({ event, id, to }: DelayedEvent, delay: number): void {
    this.self.system.scheduler.schedule(this.self, to ?? this.self, event, delay, id);
  }

  beginStep(): void {
    this.microsteps = 0;
  }

  snapshot(): AnyMachineSnapshot {
    return this.self.getSnapshot() as AnyMachineSnapshot;
  }

  persist(): string {
    return toJson(this.self.getPersistedSnapshot());
  }

  rerunAfter(): undefined {}

  private observe(event: InspectionEvent): void {
    // The first event comes from the root's constructor, before any of the machine's code has run.
    if (!this.self) this.adopt(event.actorRef as AnyActor);
    if (event.type === '@xstate.microstep') {
      if (++this.microsteps > MAX_MICROSTEPS) {
        const loop = new EndlessLoop();
        this.host.fail(loop);
        throw loop;
      }
      if (event.actorRef === this.self && event._transitions.length > 0) {
        for (const transition of event._transitions) this.host.took(this.chart.transitions.get(transition)!);
        this.host.reached(this.chart.stateOf(event.snapshot as AnyMachineSnapshot));
      }
    } else if (event.type === '@xstate.actor' && event.actorRef !== this.self) this.prepare(event.actorRef as AnyActor);
    // A message is shown once, when it arrives.
    if (this.inspector && !(event.actorRef instanceof Address)) this.inspector(event);
  }

  /** A child machine is about to start. Like the root, it gets its own copy of a literal context. */
  private prepare(child: AnyActor): void {
    if (isMachine(child.logic)) child.logic = chartOf(child.logic, this.host.id).machine;
  }

  /** Joins the actor's system to the bus, and removes the two ways in which XState itself is not deterministic. */
  private adopt(root: AnyActor): void {
    const { host } = this;
    const system = root.system as ActorSystem;
    this.self = root;

    const getLocal = system.get.bind(system) as (id: string) => AnyActorRef | undefined;
    const getAllLocal = system.getAll?.bind(system);
    system.get = ((id: string) => getLocal(id) ?? host.address(id)) as ActorSystem['get'];
    system.getAll = () => ({
      ...Object.fromEntries(host.ids().map((id) => [id, host.address(id)])),
      ...getAllLocal?.(),
    });

    // XState copies every inspection event for its observers, which costs a tenth of a step. Alone, this one needs no copy.
    if (!this.inspector) {
      const { inspect, _sendInspectionEvent } = system;
      system._sendInspectionEvent = (event) => this.observe(event);
      system.inspect = (observer) => {
        system._sendInspectionEvent = _sendInspectionEvent;
        return inspect(observer);
      };
    }

    // Session ids would come from a process-wide counter, and ids of delayed events from Math.random.
    let sessions = 0;
    let anonymous = 0;
    root.sessionId = host.id;
    system._bookId = () => `${host.id}:${++sessions}`;
    const schedule = system.scheduler.schedule.bind(system.scheduler);
    system.scheduler.schedule = (source, target, event, delay, id) => {
      const own = source === root && (target === root || target instanceof Address);
      this.scheduling = { event, delayed: own ? { event, id, to: target === root ? undefined : target } : undefined };
      schedule(source, target, event, delay, id ?? `statequake.${++anonymous}`);
    };
  }
}
