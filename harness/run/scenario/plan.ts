import { outlineOf } from '../../actors/chart/outline-of.ts';
import { requireActorLogic } from '../../actors/chart/validate.ts';
import { InputError, isInputError, messageOf } from '../../base/errors.ts';
import { hashText } from '../../base/hash.ts';
import { isOwnCode } from '../../base/packages.ts';
import { FAULT_KINDS } from '../../faults/kinds.ts';
import { budgetOf } from '../../faults/scope.ts';
import { START_DATE } from '../../model/host.ts';
import type { Outline } from '../../model/outline.ts';
import type { Plan, PlannedNode } from '../../model/plan.ts';
import { type PropertyData, reachable } from '../../model/properties.ts';
import type { Params } from '../../model/schedule.ts';
import type { System } from '../../model/system.ts';
import { Isolation } from '../../modules/isolation.ts';
import type { Provenance } from '../../modules/needs.ts';
import { deterministically } from '../../platform/deterministic.ts';
import { type AnyScenario, isScenario } from './define.ts';
import { origins } from './origin.ts';
import { requireJson } from './params.ts';
import { rejectRealTimes } from './real-times.ts';
import { siteOf } from './sites.ts';
import { validateSystem } from './validate.ts';
import { planWorkload, rejectMisspeltWorkload } from './workload.ts';

export function requireScenario(value: unknown): asserts value is AnyScenario {
  if (!isScenario(value)) throw new InputError('Expected a scenario. Wrap the definition in defineScenario({ … }).');
}

/** It must give the same system every time, so its clock stands still and its random numbers are seeded. */
export function build(scenario: AnyScenario, params: Params): { system: System; provenance: Provenance } {
  const { bench, files = [scenario.definedIn ?? ''] } = origins.get(scenario.build) ?? {};
  const recording = bench?.recording.branch();
  try {
    const system = deterministically(() => scenario.build(params) as System, recording);
    return { system, provenance: { bench, files, setUps: recording?.setUps ?? [] } };
  } catch (error) {
    if (isInputError(error)) throw error;
    throw new InputError(`Scenario "${scenario.name}": build(${JSON.stringify(params)}) threw: ${messageOf(error)}`, {
      cause: error,
    });
  } finally {
    recording?.close();
  }
}

/** A setting that is a function, made to throw a mistake that names it. Any other is returned as it is. */
function blamed<T>(name: string, setting: T): T {
  if (typeof setting !== 'function') return setting;
  return ((first: unknown, second: unknown): unknown => {
    try {
      return setting(first, second);
    } catch (error) {
      throw isInputError(error) ? error : new InputError(`${name} threw: ${messageOf(error)}`, { cause: error });
    }
  }) as T;
}

/** Without this, a throw in one of these would look like a failure of Statequake. */
function withBlame(system: System): System {
  const { network, graph } = system;
  return {
    ...system,
    graph: blamed('graph', graph),
    network: network && {
      ...network,
      latency: blamed('network.latency', network.latency),
      bandwidth: blamed('network.bandwidth', network.bandwidth),
      size: blamed('network.size', network.size),
    },
  };
}

/** Adds the observers and the premises that properties bring with them. */
function withPartsOfProperties(system: System): System {
  const given = (system.properties ?? []) as unknown as PropertyData[];
  const observers = new Set(given.flatMap((property) => property.observers ?? []));
  const premises = given.flatMap(({ name, premise }) =>
    premise ? [reachable(`${name}: ${premise.name}`, premise.goal)] : [],
  );
  return {
    ...system,
    observers: [...(system.observers ?? []), ...observers],
    properties: [...(system.properties ?? []), ...premises],
  };
}

function makePlan(scenario: AnyScenario, built: System): Plan {
  validateSystem(scenario.name, built);
  const system = withPartsOfProperties(withBlame(built));
  const outlines = new Map<unknown, Outline>();
  const outlineFor = (logic: unknown, id: string): Outline => {
    requireActorLogic(logic, id);
    if (!outlines.has(logic)) outlines.set(logic, outlineOf(logic));
    return outlines.get(logic)!;
  };
  const nodes = Object.entries(system.nodes).map(([id, spec], index): PlannedNode => ({
    id,
    index,
    key: hashText(id),
    spec,
    chart: outlineFor(spec.machine, id),
    site: siteOf(spec),
    clockOffset: spec.clockOffset ?? system.clockOffset ?? START_DATE,
    properties: [],
  }));
  rejectRealTimes(system, nodes);
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const properties = system.properties as unknown as PropertyData[];
  properties.forEach(({ each }, index) => each?.forEach((id) => byId.get(id)?.properties.push(index)));
  const faults = system.faults ?? {};
  const inputs = planWorkload(scenario.name, system);
  const events = inputs.generated.reduce((sum, { max }) => sum + 2 * max, inputs.workload.length);
  const limits = {
    steps: system.limits?.steps ?? 1_000_000 + 1000 * nodes.length,
    stepsPerInstant: system.limits?.stepsPerInstant ?? 10_000 + 100 * nodes.length,
    stepMs: system.limits?.stepMs ?? 8000,
    pending: system.limits?.pending ?? 100_000 + 100 * nodes.length + events,
  };
  const plan = {
    system,
    nodes,
    byId,
    faults,
    kinds: FAULT_KINDS.filter((kind) => budgetOf({ faults, nodes }, kind) > 0),
    ...inputs,
    from: faults.from ?? 0,
    until: faults.until ?? system.horizon,
    properties,
    limits,
  };
  rejectMisspeltWorkload(plan, scenario.intendedNames);
  return plan;
}

const CACHED_NODES = 5000;

/** The plans of one scenario. Recent ones are kept, since most runs share theirs with the run before. */
export class Plans {
  private readonly byParams = new Map<string, Plan>();
  private readonly isolations = new WeakMap<Plan, { readonly provenance: Provenance; made?: Isolation }>();
  private nodes = 0;
  private last: [Params, Plan] | undefined = undefined;

  constructor(private readonly scenario: AnyScenario) {}

  /** Undefined for the catalogue, whose machines keep nothing. */
  isolationOf(plan: Plan): Isolation | undefined {
    const known = this.isolations.get(plan)!;
    if (!known.made && !isOwnCode(this.scenario.definedIn ?? '')) known.made = new Isolation(plan, known.provenance);
    return known.made;
  }

  /** The plan for complete parameters. */
  for(params: Params): Plan {
    if (this.last?.[0] === params) return this.last[1];
    requireJson(params);
    const key = JSON.stringify(params);
    let plan = this.byParams.get(key);
    if (!plan) {
      if (this.nodes > CACHED_NODES) {
        this.byParams.clear();
        this.nodes = 0;
      }
      // Built from the saved form, so that `build` cannot change the schedule's own copy.
      const { system, provenance } = build(this.scenario, JSON.parse(key) as Params);
      plan = makePlan(this.scenario, system);
      this.isolations.set(plan, { provenance });
      this.byParams.set(key, plan);
      this.nodes += plan.nodes.length;
    }
    this.last = [params, plan];
    return plan;
  }
}
