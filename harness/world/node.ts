import { Address } from '../actors/chart/address.ts';
import type { NodeEvent, Ref } from '../base/actor-ref.ts';
import type { MessageName } from '../model/fault.ts';
import type { DelayedEvent, Host } from '../model/host.ts';
import type { State } from '../model/outline.ts';
import type { PendingPromise } from '../model/outcome.ts';
import type { PlannedNode } from '../model/plan.ts';
import type { Process, Status } from '../model/process.ts';
import { Clock } from './clock.ts';
import type { Strike } from './fault-log.ts';

/** What a crash leaves of a node. */
export interface Durable {
  readonly view: { state: State | undefined; context: unknown; status: Status };
  /** The snapshot, for a `restart` function. */
  readonly snapshot?: object;
  /** The persisted snapshot, for `restart: 'snapshot'`. */
  readonly json?: string;
  readonly timers: readonly { readonly delayed: DelayedEvent; readonly localDue: number }[];
}

/** One incarnation of a node, as the rest of the world knows it. */
export interface Life extends Host {
  readonly node: SimNode;
  /** The step in progress, if it is its own. */
  readonly step: { readonly index: number; readonly isFromDevice: boolean } | undefined;
  process: Process;
  /** By promise actor. Only `neverStuck` needs these, and no other run keeps them. */
  readonly promises: WeakMap<Ref, PendingPromise> | undefined;
  /** The fault that ended it. */
  endedBy: Strike | undefined;
  /** Whether it is a program that has ended by itself. */
  readonly hasExited: boolean;
  /** Set if the messages that it had sent die with it. It picks those that arrive all the same. */
  spares: ((message: Required<MessageName>) => boolean) | undefined;
  /** An event as its code gets it: its own address is `self` again. */
  withSelf(event: NodeEvent): NodeEvent;
  end(): void;
}

/** A node in one run, across its incarnations. */
export class SimNode {
  readonly id: string;
  readonly index: number;
  readonly clock: Clock;
  up = false;
  incarnation = 0;
  context: unknown = undefined;
  status: Status = 'active';
  state: State | undefined = undefined;
  /** The present incarnation, or the last one if the node is down. */
  life: Life | undefined = undefined;
  /** The fault that keeps it from taking steps while it is up. */
  suspendedBy: Strike | undefined = undefined;
  /** While it is down: what it will come back with. */
  remains: Durable | undefined = undefined;
  /** Where it is now, if it is a page. */
  page: URL | undefined;
  /** What its `globals` made at its last start. */
  globals: Record<string, unknown> | undefined = undefined;
  /** Those of its module, if it comes from `fromModule`. */
  exports: unknown = undefined;
  randomDraws = 0;
  /** Under a schedule with an `order`: how many of those were for bytes. */
  byteDraws = 0;
  /** How many it has opened, in all its incarnations. */
  connections = 0;
  /** The values that the schedule gives to some of its random numbers, by their counts. */
  pinnedDraws: Map<number, number> | undefined = undefined;
  /** How many promise actors of each name it has started, and under `undefined`, how many in all. */
  promiseCounts: Map<string | undefined, number> | undefined = undefined;
  steps = 0;
  /** It has crashed while it was first loading, and so has nothing to show yet. */
  isBlank = false;
  /** Whether it has been given any message or workload event. */
  isReached = false;
  /** For a server: whether a predicate has read its data. */
  isLookedAt = false;
  /** Whether it has ever listened for connections or datagrams. */
  hasListened = false;
  /** Whether a fault waits for one of its steps, its messages or its promise actors. */
  stepsWatched = false;
  messagesWatched = false;
  promisesWatched = false;
  private ownAddress: Address<SimNode> | undefined = undefined;

  constructor(
    readonly planned: PlannedNode,
    run: { readonly now: number },
  ) {
    this.id = planned.id;
    this.index = planned.index;
    this.clock = new Clock(run, planned.clockOffset);
    this.page = planned.site?.kind === 'page' ? planned.site.url : undefined;
  }

  get address(): Address<SimNode> {
    return (this.ownAddress ??= new Address<SimNode>(this.id, this));
  }

  /** Takes over what properties see of its root. */
  show({ state, context, status }: Process): void {
    this.state = state;
    this.context = context;
    this.status = status;
  }

  get started(): boolean {
    return this.incarnation > 0 && !this.isBlank;
  }

  /** The fault that it is down from. */
  get downFrom(): Strike | undefined {
    return this.life?.endedBy;
  }
}
