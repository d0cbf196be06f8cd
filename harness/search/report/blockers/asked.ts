// Learns which machines the predicates that were never true look at, and which states they ask for.

import type { StateValue } from 'xstate';
import { Chart } from '../../../actors/chart/chart.ts';
import { stateNodesOf } from '../../../actors/chart/walk.ts';
import { pathsAsked } from '../../../model/outline.ts';
import type { PropertyData } from '../../../model/properties.ts';
import { PROPERTY_KINDS } from '../../../model/property-kinds.ts';
import type { Schedule } from '../../../model/schedule.ts';
import { inScope } from '../../../platform/in-scope.ts';
import type { Runner } from '../../../run/runner.ts';
import type { Simulation } from '../../../run/simulation.ts';
import type { Fact } from '../../trials/evidence.ts';
import type { Tally } from '../../trials/tally.ts';

class Asked {
  readonly nodes = new Set<string>();
  readonly paths = new Set<string>();
  readonly tags = new Set<string>();

  /** Of a property that waits for something, it asks what sets that off. */
  constructor({ world, judge }: Simulation, properties: readonly PropertyData[]) {
    const { now, inFlight, step, faults, read } = world;
    // A predicate stops at the first answer that settles it, so it is given each answer in turn.
    for (const answer of [true, false]) {
      const nodes = Object.fromEntries(
        Object.entries(world.nodes).map(([id, view]) => [id, this.noting(id, view, answer)]),
      );
      for (const { goal, when = goal, each } of properties)
        for (const id of each ?? [undefined]) {
          try {
            inScope(judge.evaluator, () => when({ now, inFlight, step, faults, read, nodes }, id!));
          } catch {
            // What it had asked by then still counts.
          }
        }
    }
  }

  /** Stands for a node, or for a child whether or not that is there. */
  private noting<View extends object>(node: string, view: View, answer: boolean): View {
    const members: Record<PropertyKey, unknown> = {
      matches: (state: StateValue): boolean => {
        for (const path of pathsAsked(state)) this.paths.add(path);
        return answer;
      },
      hasTag: (tag: string): boolean => this.tags.add(tag) && answer,
      child: (): object => this.noting(node, {}, answer),
      children: (): object[] => [this.noting(node, {}, answer)],
    };
    return new Proxy({} as View, {
      get: (_, key): unknown => this.nodes.add(node) && (members[key] ?? Reflect.get(view, key)),
    });
  }
}

/** It makes a run only if a `reachable` or the `when` of a `progress` was never true. */
export async function askedOf(runner: Runner, schedule: Schedule, { exercised }: Tally): Promise<Fact[]> {
  const plan = runner.plans.for(schedule.params);
  const missed = plan.properties.filter(
    ({ name, kind }) =>
      exercised[name] === false &&
      PROPERTY_KINDS[kind].ifFalse !== 'violated' &&
      PROPERTY_KINDS[kind].judged === 'after each step',
  );
  if (missed.length === 0) return [];
  const { nodes, paths, tags } = new Asked(await runner.execute(schedule, { engine: 'xstate' }), missed);
  const read = plan.nodes.filter(({ id }) => nodes.size === 0 || nodes.has(id));
  const outlines = read.flatMap(({ chart }) => [chart, ...chart.descendants.map(({ outline }) => outline)]);
  return [...new Set(outlines)]
    .filter((outline) => outline instanceof Chart)
    .flatMap(({ machine, hash }) =>
      stateNodesOf(machine)
        .filter((node) => !node.parent || paths.has(node.path.join('.')) || node.tags.some((tag) => tags.has(tag)))
        .map(({ path }) => ({ is: 'asked' as const, chart: hash, path: path.join('.') })),
    );
}
