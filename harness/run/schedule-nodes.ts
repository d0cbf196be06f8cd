import { InputError, unknownName } from '../base/errors.ts';
import { without } from '../base/without.ts';
import { kindNamed, nodesNeededBy } from '../faults/kinds.ts';
import type { Fault } from '../model/fault.ts';
import type { Plan } from '../model/plan.ts';
import type { PinnedLatency, Schedule } from '../model/schedule.ts';
import { FORMAT } from './schedule-file.ts';

const namedBy = (fault: Fault): string[] => [
  ...nodesNeededBy(fault),
  ...(kindNamed(fault.kind).bystanders?.(fault) ?? []),
];

const endsOfPin = ({ from, to = from }: PinnedLatency): string[] => [from, to];

/**
 * Throws an `InputError` if a schedule names a node that its scenario does not have. Format 1 was saved with leftovers
 * of the larger cluster that it had been shrunk from, so there only the nodes that a fault needs count.
 */
export function requireNodes(
  { byId }: Plan,
  { faults, latencies = [], events = [], workloadEvents = [], draws = [], order = [] }: Schedule,
  subject: string,
  format = FORMAT,
): void {
  const named =
    format === 1
      ? faults.flatMap(nodesNeededBy)
      : [
          ...faults.flatMap(namedBy),
          ...latencies.flatMap(endsOfPin),
          ...[...events, ...workloadEvents].map(({ to }) => to),
          ...[...draws, ...order].map(({ node }) => node),
        ];
  const unknown = named.find((id) => !byId.has(id));
  if (unknown !== undefined)
    throw new InputError(`${subject} does not fit its scenario. ${unknownName('node', unknown, [...byId.keys()])}`);
}

/** A schedule for a smaller cluster, without whatever concerns the nodes that this lacks. */
export function fitted({ byId }: Plan, schedule: Schedule): Schedule {
  const isThere = (id: string): boolean => byId.has(id);
  const faults = schedule.faults
    .map((fault) => ('others' in fault && fault.others ? { ...fault, others: fault.others.filter(isThere) } : fault))
    .filter((fault) => namedBy(fault).every(isThere));
  const latencies = schedule.latencies?.filter((pin) => endsOfPin(pin).every(isThere));
  const draws = schedule.draws?.filter(({ node }) => isThere(node));
  return {
    ...without(without(schedule, 'latencies'), 'draws'),
    faults,
    ...(schedule.workloadEvents && { workloadEvents: schedule.workloadEvents.filter(({ to }) => isThere(to)) }),
    ...(latencies?.length && { latencies }),
    ...(draws?.length && { draws }),
  };
}
