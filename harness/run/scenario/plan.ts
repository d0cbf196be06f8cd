import { type Chart, chartOf } from '../../actors/chart.ts';
import { InputError, isInputError, messageOf } from '../../base/errors.ts';
import { hashText } from '../../base/hash.ts';
import type { PropertyData } from '../../model/properties.ts';
import type { FaultModel, Limits, NodeSpec, System } from '../../model/system.ts';
import { type AnyScenario, isScenario, type Params } from './define.ts';
import { requireJson } from './params.ts';
import { validateSystem } from './validate.ts';

export interface PlannedNode {
  readonly id: string;
  readonly index: number;
  /** A hash of the id, so that a node keeps its random draws when the cluster shrinks. */
  readonly key: number;
  readonly spec: NodeSpec;
  readonly chart: Chart;
  /** The indexes of the properties that list this node under `each`. */
  readonly properties: number[];
}

/** A scenario built for one set of parameters, checked, with defaults filled in. Runs share it and never change it. */
export interface Plan {
  readonly system: System;
  readonly nodes: readonly PlannedNode[];
  readonly byId: ReadonlyMap<string, PlannedNode>;
  readonly faults: FaultModel;
  readonly from: number;
  readonly until: number;
  readonly properties: readonly PropertyData[];
  readonly limits: Limits;
}

export function requireScenario(value: unknown): asserts value is AnyScenario {
  if (!isScenario(value)) throw new InputError('Expected a scenario. Wrap the definition in defineScenario({ … }).');
}

function build(scenario: AnyScenario, params: Params): System {
  try {
    return scenario.build(params) as System;
  } catch (error) {
    if (isInputError(error)) throw error;
    throw new InputError(`Scenario "${scenario.name}": build(${JSON.stringify(params)}) threw: ${messageOf(error)}`, {
      cause: error,
    });
  }
}

function makePlan(scenario: AnyScenario, params: Params): Plan {
  const system = build(scenario, params);
  validateSystem(scenario.name, system);
  const nodes = Object.entries(system.nodes).map(([id, spec], index): PlannedNode => ({
    id,
    index,
    key: hashText(id),
    spec,
    chart: chartOf(spec.machine, id),
    properties: [],
  }));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const properties = system.properties as unknown as PropertyData[];
  properties.forEach(({ each }, index) => each?.forEach((id) => byId.get(id)?.properties.push(index)));
  const faults = system.faults ?? {};
  const limits = {
    steps: system.limits?.steps ?? 1_000_000 + 1000 * nodes.length,
    stepsPerInstant: system.limits?.stepsPerInstant ?? 10_000 + 100 * nodes.length,
    pending: system.limits?.pending ?? 100_000 + 100 * nodes.length + (system.workload?.length ?? 0),
  };
  return {
    system,
    nodes,
    byId,
    faults,
    from: faults.from ?? 0,
    until: faults.until ?? system.horizon / 2,
    properties,
    limits,
  };
}

const CACHED_NODES = 5000;
const caches = new WeakMap<AnyScenario, { plans: Map<string, Plan>; nodes: number; last?: [Params, Plan] }>();

/** The plan for complete parameters. Recent plans are kept, since most runs share theirs with the run before. */
export function planFor(scenario: AnyScenario, params: Params): Plan {
  let cache = caches.get(scenario);
  if (!cache) caches.set(scenario, (cache = { plans: new Map(), nodes: 0 }));
  if (cache.last?.[0] === params) return cache.last[1];
  requireJson(params);
  const key = JSON.stringify(params);
  let plan = cache.plans.get(key);
  if (!plan) {
    if (cache.nodes > CACHED_NODES) Object.assign(cache, { plans: new Map(), nodes: 0 });
    // Built from the saved form, so that `build` cannot change the schedule's own copy.
    plan = makePlan(scenario, JSON.parse(key) as Params);
    cache.plans.set(key, plan);
    cache.nodes += plan.nodes.length;
  }
  cache.last = [params, plan];
  return plan;
}
