// Which finding a failure of the published scenario is, judged by what happened in its run.

import { observer } from '../../harness/index.ts';
import type { NodeEvent } from '../../machines/overlay/index.ts';
import { findingText } from '../finding.ts';
import type { Cluster, W } from './cluster.ts';
import { FINDINGS } from './findings.ts';

type FindingId = keyof typeof FINDINGS;

/** What each property's failure shows in a run that keeps to the paper's model and to the kind reading. */
const BY_PROPERTY: Readonly<Record<string, FindingId | undefined>> = {
  S1: 'D5',
  S1b: 'D5',
  S2: 'D3',
  S4: 'D7a',
  S5b: 'D4',
  S6: 'D6',
  P3: 'D8',
  P4: 'D2',
  E2: 'D9',
};

/** The ambiguities whose harsh reading has changed this run. */
export const harshSteps = observer<Set<FindingId>, Cluster>(
  () => new Set(),
  (seen, { step, nodes }) => {
    if (!step) return;
    const event = step.event as NodeEvent;
    const capacityOf = (id: string): number => nodes[id].context.site.capacity;
    if ((event.type === 'ADD' || event.type === 'BACK') && event.walk.seeker.site.id === step.node) seen.add('D10');
    if (event.type === 'PARENT' && capacityOf(event.from) < capacityOf(step.node)) seen.add('D1');
  },
);

/** A run that left the model or the kind reading shows no defect, whichever property it broke. */
function findingOf(property: string, w: W): FindingId | undefined {
  const [label] = property.split(' ');
  const harsh = w.read(harshSteps);
  if (w.faults.some(({ fault }) => fault.kind === 'suspect')) return 'D12';
  if (harsh.has('D10') && label !== 'S3') return 'D10';
  if (harsh.has('D1')) return 'D1';
  const hasRefused = Object.values(w.nodes).some((node) => node.up && node.matches('place.unplaced.refused'));
  return label === 'T1' && hasRefused ? 'D8' : BY_PROPERTY[label];
}

export function remarkOnFinding({ property }: { property: string }, w: W): string {
  const id = findingOf(property, w);
  return id ? findingText(FINDINGS[id]) : 'This is none of the known findings.';
}
