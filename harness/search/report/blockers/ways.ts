// Finds where the way to some states ends: the transitions that no run took, from states that some run reached.

import type { AnyStateNode } from 'xstate';
import type { Chart } from '../../../actors/chart/chart.ts';
import type { Transition } from '../../../model/outline.ts';
import type { MachineCoverage } from '../../trials/tally.ts';

const isWithin = (path: string, outer: string): boolean => path === outer || path.startsWith(`${outer}.`);

export class Ways {
  constructor(
    private readonly chart: Chart,
    private readonly coverage: MachineCoverage,
  ) {}

  /** Whether some run took a transition on an event. */
  hasTaken(type: string): boolean {
    return [...this.chart.transitions.values()].some(
      ({ name, event }) => event === type && this.coverage.transitions[name],
    );
  }

  private isReached(path: string): boolean {
    return this.coverage.states[path] !== false;
  }

  /** All those that no run took, though some run was in their source. */
  untaken(): Transition[] {
    const { chart, coverage } = this;
    return [...chart.transitions.values()].filter(
      ({ name, source }) => coverage.transitions[name] === false && this.isReached(source),
    );
  }

  /** Those of them that lead to one of some states which were never reached, the nearest first. */
  towards(goals: readonly string[]): Transition[] {
    const needed = new Set(goals.filter((path) => !this.isReached(path)));
    const found = new Set<Transition>();
    for (const path of needed) {
      const leadsThere = (target: string): boolean =>
        isWithin(target, path) || (isWithin(path, target) && !this.isReached(target));
      for (const [{ source }, transition] of this.chart.transitions) {
        if (!transition.targets.some(leadsThere)) continue;
        const first = this.isReached(transition.source) ? this.endsOf(source, transition) : [transition.source];
        for (const earlier of first) needed.add(earlier);
        if (first.length === 0) found.add(transition);
      }
    }
    return [...found];
  }

  /** For a state's `onDone`: its final states that were never reached. */
  private endsOf(source: AnyStateNode, { event }: Transition): string[] {
    const finals = (node: AnyStateNode): string[] =>
      Object.values(node.states).flatMap((inner) =>
        inner.type === 'final' ? [inner.path.join('.')] : node.type === 'parallel' ? finals(inner) : [],
      );
    return event === `xstate.done.state.${source.id}` ? finals(source).filter((path) => !this.isReached(path)) : [];
  }
}
