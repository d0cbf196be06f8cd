// Where the view gets what it shows: from a run, or from a state of a proof.

import { mix, unit } from '../base/hash.ts';
import type { StruckFault } from '../model/fault.ts';
import type { Host } from '../model/host.ts';
import type { Plan } from '../model/plan.ts';
import type { Actor } from '../model/process.ts';
import { Disks } from '../devices/disk/disks.ts';
import { IndexedDb } from '../devices/indexed-db/indexed-db.ts';
import { type StorageArea, StorageAreas } from '../devices/storage/storage.ts';
import type { StepView, StoredDatabases } from '../model/world.ts';
import type { RunState } from '../world/state.ts';
import type { Step } from '../world/step.ts';
import { type Standing, standingOf } from './stuck/standing.ts';

export interface NodeSource extends Pick<Actor, 'state' | 'context' | 'status'> {
  readonly up: boolean;
  readonly started: boolean;
  readonly incarnation: number;
  readonly exports: unknown;
  readonly hasListened?: boolean;
  isLookedAt?: boolean;
}

export type RootActor = Pick<Actor, 'output' | 'error' | 'child' | 'children' | 'hidden'>;

/** Nodes and observers go by their indexes in the plan. A source throws when it is asked for what it does not have. */
export interface WorldSource {
  readonly plan: Plan;
  readonly nodes: readonly NodeSource[];
  readonly now: number;
  readonly inFlight: number;
  readonly faults: readonly StruckFault[];
  readonly step: StepView | undefined;
  rootOf(node: number): RootActor | undefined;
  isPaused(node: number): boolean;
  standingOf(node: number): Standing | undefined;
  clockOf(node: number): number;
  storageOf(page: number, area: StorageArea): Record<string, string>;
  databasesOf(page: number): StoredDatabases;
  fileOf(node: number, path: string): string | undefined;
  stateOf(observer: number): unknown;
  random(): number;
  /** The present or last incarnations of the nodes. */
  hosts(): Host[];
}

export class RunSource implements WorldSource {
  readonly plan: Plan;
  readonly nodes: readonly NodeSource[];
  observerStates: readonly unknown[];
  /** The first steps, which observers are shown only once all nodes have started. */
  readonly starts: (Step | undefined)[] = [];
  /** The step in the middle of which the world is shown. */
  unfinished: Step | undefined = undefined;
  private draws = 0;

  constructor(private readonly run: RunState) {
    this.plan = run.plan;
    this.nodes = run.nodes;
    this.observerStates = run.plan.system.observers?.map((observer) => observer.start()) ?? [];
  }

  get now(): number {
    return this.run.now;
  }

  get inFlight(): number {
    return this.run.bus.inFlight + (this.unfinished?.sent.length ?? 0);
  }

  get faults(): readonly StruckFault[] {
    return this.run.faultLog.strikes;
  }

  get step(): StepView | undefined {
    return this.run.step;
  }

  rootOf(node: number): RootActor | undefined {
    return this.run.nodes[node].life?.process;
  }

  isPaused(node: number): boolean {
    return this.run.nodes[node].suspendedBy !== undefined;
  }

  /** Nothing is held against a node while a fault is active. */
  standingOf(node: number): Standing | undefined {
    const { run } = this;
    return run.faultLog.active > 0 ? undefined : standingOf(run, run.nodes[node]);
  }

  clockOf(node: number): number {
    return this.run.nodes[node].clock.wall;
  }

  storageOf(page: number, area: StorageArea): Record<string, string> {
    return this.run.device(StorageAreas).itemsOf(this.run.nodes[page].id, area).copy();
  }

  databasesOf(page: number): StoredDatabases {
    const { run } = this;
    return run.devices.has(IndexedDb.id) ? run.device(IndexedDb).show(run.nodes[page].planned.site) : {};
  }

  fileOf(node: number, path: string): string | undefined {
    return this.run.device(Disks).read(this.run.nodes[node].id, path);
  }

  stateOf(observer: number): unknown {
    return this.observerStates[observer];
  }

  random(): number {
    return unit(mix(this.run.seedKey, ++this.draws));
  }

  hosts(): Host[] {
    return this.run.nodes.flatMap(({ life }) => life ?? []);
  }
}
