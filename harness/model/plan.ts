import type { FaultKind } from './fault.ts';
import type { Outline } from './outline.ts';
import type { PropertyData } from './properties.ts';
import type { FaultModel, Limits, NodeSpec, System } from './system.ts';
import type { Site } from './site.ts';
import type { FixedEvent, Generated } from './workload.ts';

export interface PlannedNode {
  readonly id: string;
  readonly index: number;
  /** A hash of the id, so that a node keeps its random draws when the cluster shrinks. */
  readonly key: number;
  readonly spec: NodeSpec;
  /** For logic from `fromModule`, it is known once the node has started in a first run. */
  chart: Outline;
  /** Undefined unless it is a page or a service. */
  readonly site: Site | undefined;
  /** What its wall clock shows at time 0. */
  readonly clockOffset: number;
  /** The indexes of the properties that list this node under `each`. */
  readonly properties: number[];
}

/** What a node starts with once its own modules have loaded. */
export interface Loaded {
  readonly spec: NodeSpec;
  /** Those of its module, if it comes from `fromModule`. */
  readonly exports: unknown;
}

/** A scenario built for one set of parameters, checked, with defaults filled in. Runs share it and never change it. */
export interface Plan {
  readonly system: System;
  readonly nodes: readonly PlannedNode[];
  readonly byId: ReadonlyMap<string, PlannedNode>;
  readonly faults: FaultModel;
  /** The kinds of fault that a run may have. */
  readonly kinds: readonly FaultKind[];
  /** The workload's single events, those of them that have a range of times, and its entries that have `events`. */
  readonly workload: readonly FixedEvent[];
  readonly workloadRanges: readonly FixedEvent[];
  readonly generated: readonly Generated[];
  readonly from: number;
  readonly until: number;
  readonly properties: PropertyData[];
  readonly limits: Limits;
}

export const DETECTOR_ID = 'detector';
