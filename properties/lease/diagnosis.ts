import type { Violation, World } from '../../harness/index.ts';
import type { Finding } from '../finding.ts';
import type { Cluster, HolderId } from './cluster.ts';
import { FINDINGS } from './findings.ts';
import { promises } from './promises.ts';
import { renewsInTime, type Timing } from './timing.ts';

function isRevokedEarly({ read, nodes }: World<Cluster>): boolean {
  return Object.values(read(promises).accounts).some((accounts) =>
    accounts.some(({ holder, serial, cancelled, endedAt = Infinity, furthestEnd }) => {
      const node = nodes[holder as HolderId];
      return !cancelled && endedAt < furthestEnd && node.context.serial === serial && node.matches('watching.holding');
    }),
  );
}

/** The finding that a violation shows, for machines without a planted mistake. */
export function diagnose(
  timing: Timing,
  { property }: Pick<Violation, 'property'>,
  world: World<Cluster>,
): Finding | undefined {
  const [label] = property.split(' ');
  if (label === 'F2') return FINDINGS.L2;
  if (label === 'S3' && isRevokedEarly(world)) return FINDINGS.L3;
  if (label === 'S3' && timing.drift > timing.margin) return FINDINGS.L5;
  return ['P1', 'P2', 'F1'].includes(label) && !renewsInTime(timing) ? FINDINGS.L6 : undefined;
}
