// When the overlay has settled, which is when most of its properties are judged.

import { observer, type Observer, type StepView } from '../../harness/index.ts';
import type { Cluster, W } from './cluster.ts';
import { type Topology, topologyOf } from './topology.ts';

export function isSlotTimer({ kind, event }: StepView): boolean {
  return kind === 'timer' && event.type.includes('.slot.');
}

export function isDataStep(step: StepView): boolean {
  const { type } = step.event;
  return type === 'DATA' || type === 'HAVE' || type === 'PUBLISH' || isSlotTimer(step);
}

export function busyNodes({ nodes }: W): string[] {
  return Object.values(nodes)
    .filter((node) => node.up && (node.hasTag('busy') || node.context.doubts.length > 0))
    .map(({ id }) => id);
}

export interface Rest {
  /** Undefined from any change until the overlay is next at rest. */
  topology: Topology | undefined;
  /** The overlay has come to rest with this step. */
  begins: boolean;
}

/**
 * The overlay is at rest when nothing is in flight and no node searches, pushes or doubts. Rests before `from` are
 * passed over, for a caller that has only the finished overlay to judge.
 */
export function restsFrom(from: number): Observer<Rest, Cluster> {
  return observer<Rest, Cluster>(
    () => ({ topology: undefined, begins: false }),
    (rest, w) => {
      if (!w.step || !isDataStep(w.step)) rest.topology = undefined;
      rest.begins = !rest.topology && w.inFlight === 0 && w.now >= from && busyNodes(w).length === 0;
      if (rest.begins) rest.topology = topologyOf(w);
    },
  );
}
