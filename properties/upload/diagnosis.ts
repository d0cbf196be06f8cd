// Which finding a failure of a published scenario is, judged by what happened in its run.

import type { Violation, World } from '../../harness/index.ts';
import type { Departure } from '../../machines/upload/index.ts';
import { type Finding, findingText } from '../finding.ts';
import { type ClientId, type Cluster, LATENCY, type Layout } from './cluster.ts';
import { type FindingId, FINDINGS } from './findings.ts';
import { networkFaults } from './properties.ts';
import { symptoms } from './symptoms.ts';

type W = World<Cluster>;
type Broken = Pick<Violation, 'property' | 'node'>;
type Explanation = [id: Departure & FindingId, fits: boolean];

/** Whether the last message of a client or a group went to a server that has since failed, or was down. */
function diedWithServer(w: W, sender: string | number): boolean {
  const contact = w.read(symptoms).contacts.get(sender);
  if (!contact) return false;
  if (contact.arrived) return contact.heardBy! < w.nodes.server.incarnation || !w.nodes.server.up;
  const latest = contact.sentAt + LATENCY[1];
  return w.faults.some(
    ({ fault, at, endedAt = Infinity }) =>
      fault.kind === 'crash' && fault.node === 'server' && at <= latest && endedAt >= contact.sentAt,
  );
}

/** Whether each finding would explain the failure. The first that does is named. */
function explanations({ clients, directory }: Layout, { property, node }: Broken, w: W): Explanation[] {
  const { released, contacts, ignoredUpload, needlessNack } = w.read(symptoms);
  const broke = (...codes: string[]): boolean => codes.includes(property.slice(0, 2));
  const concerned = clients.filter((id) => id === node || !clients.includes(node as ClientId));
  const isLacking = (id: ClientId): boolean => !w.nodes.server.context.files.has(id);
  const waiting = concerned.filter((id) => w.nodes[id].status !== 'done' || isLacking(id));
  const isStranded = (members: (typeof directory)[number], group: number): boolean =>
    diedWithServer(w, group) && members.some((id) => w.nodes[id].up && !w.nodes[id].matches('empty'));
  const inDirectRound = (id: ClientId): boolean => {
    const round: unknown = w.nodes[id].context.round;
    return round instanceof Object && 'direct' in round && round.direct === true;
  };
  const crowded = broke('S2', 'S4');
  const falselyAcknowledged = broke('S1', 'S3', 'F3');
  const stuck = broke('P1', 'P2', 'F2', 'T3');
  const wastedRound = broke('F1', 'P3', 'T2');
  const stoppedTooSoon = concerned.some((id) => w.nodes[id].matches('done') && isLacking(id));
  return [
    ['D3', crowded],
    ['D9', crowded],
    ['D6', broke('S1')],
    ['D1', broke('P2', 'T3') && waiting.some((id) => !isLacking(id) && !released.has(id))],
    ['D2', (stuck || falselyAcknowledged) && stoppedTooSoon],
    ['D4b', (stuck || wastedRound) && ignoredUpload],
    ['D5', wastedRound && needlessNack],
    ['D13b', !crowded && concerned.some((id) => released.has(id) && isLacking(id))],
    ['D10', falselyAcknowledged || (stuck && stoppedTooSoon)],
    ['D14', stuck && waiting.some(inDirectRound)],
    ['D13a', (stuck || wastedRound) && directory.some(isStranded)],
    ['D11a', stuck && waiting.some((id) => isLacking(id) && contacts.get(id)?.heardBy !== undefined)],
    ['D11b', stuck && waiting.some((id) => diedWithServer(w, id))],
  ];
}

function diagnose(layout: Layout, departures: readonly Departure[], violation: Broken, w: W): Finding | undefined {
  const possible = departures.filter((id) => id !== 'D11b' || !departures.includes('tellClients'));
  const found = explanations(layout, violation, w).find(([id, fits]) => fits && possible.includes(id));
  if (found) return FINDINGS[found[0]];
  return networkFaults(w) > 0 ? FINDINGS.D8 : undefined;
}

/** The `remark` of a published scenario. */
export function remarkOn(layout: Layout, departures: readonly Departure[], violation: Broken, w: W): string {
  const found = diagnose(layout, departures, violation, w);
  if (!found) return 'This failure is none of the known findings.';
  if (networkFaults(w) === 0 || found.class === 'beyond the model') return findingText(found);
  return `${findingText(found)}\nThis run also has faults of the network, which are beyond the thesis's model.`;
}
