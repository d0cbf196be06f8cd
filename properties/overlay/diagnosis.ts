// Which finding a failure of the published scenario is, judged by what happened in its run.

import { observer } from '../../harness/index.ts';
import type { NodeEvent, Passage } from '../../machines/overlay/index.ts';
import { findingText } from '../finding.ts';
import type { Cluster, W } from './cluster.ts';
import { FINDINGS } from './findings.ts';

type FindingId = keyof typeof FINDINGS;

/** What each property's failure shows in a run that keeps to the paper's model. */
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

function isDescent(event: { type: string }): event is Extract<NodeEvent, { walk: unknown }> {
  return event.type === 'ADD' || event.type === 'BACK';
}

/** The harsh readings that have changed this run, and `kind` if a walk took a step that only D2 or D8 read into the text. */
export const readingsUsed = observer<Set<Passage | 'kind'>, Cluster>(
  () => new Set(),
  (seen, { step, nodes }) => {
    if (!step) return;
    const event = step.event as NodeEvent;
    const capacityOf = (id: string): number => nodes[id].context.site.capacity;
    if (event.type === 'PARENT' && capacityOf(event.from) < capacityOf(step.node)) seen.add('D1');
    if (isDescent(event) && event.walk.seeker.site.id === step.node) seen.add('D10');
    for (const { to, event: sent } of step.sent) {
      if (isDescent(sent) && (sent.walk.exclude || sent.walk.trail.at(-1)?.node === to)) seen.add('kind');
    }
  },
);

/** A run that left the model, or needed D1 or D10, shows no defect, whichever property it broke. */
function findingOf(property: string, w: W, harsh: readonly Passage[]): FindingId | undefined {
  const [label] = property.split(' ');
  const used = w.read(readingsUsed);
  if (w.faults.some(({ fault }) => fault.kind === 'suspect')) return 'D12';
  if (used.has('D10') && label !== 'S3') return 'D10';
  if (used.has('D1')) return 'D1';
  const id = BY_PROPERTY[label];
  const isReadHarshly = harsh.some((passage) => passage === id || (passage === 'D1' && id === 'D5'));
  return id && (FINDINGS[id].class === 'defect' || isReadHarshly) ? id : undefined;
}

export function remarkOnFinding({ property }: { property: string }, w: W, harsh: readonly Passage[]): string {
  const id = findingOf(property, w, harsh);
  return id ? findingText(FINDINGS[id]) : 'This is none of the known findings.';
}
