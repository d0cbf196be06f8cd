// Learns which nodes a predicate looks at, and which states it asks for.

import type { StateValue } from 'xstate';
import { pathsAsked } from '../../../model/outline.ts';
import type { PropertyData } from '../../../model/properties.ts';
import { inScope } from '../../../platform/in-scope.ts';
import type { Simulation } from '../../../run/simulation.ts';

export class Asked {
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
