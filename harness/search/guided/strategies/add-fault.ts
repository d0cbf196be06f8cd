import { kindNamed } from '../../../faults/kinds.ts';
import type { FaultKind } from '../../../model/fault.ts';
import type { Schedule } from '../../../model/schedule.ts';
import type { Region } from '../region.ts';
import { roomFor, withFaults } from './faults.ts';
import { GuidedAim } from './guided-aim.ts';
import type { Strategy } from './strategy.ts';

/** How likely a kind is once its budget is spent, so that a new fault would take the place of an old one. */
const WHEN_FULL = 0.05;

/** Adds a fault, or a burst of them, where its own kind finds it promising. */
export function withFaultOf(kind: FaultKind, schedule: Schedule, region: Region): Schedule | undefined {
  const { plan } = region;
  const room = Math.max(1, roomFor(schedule, plan, kind));
  return withFaults(schedule, region, kindNamed(kind).propose(new GuidedAim(region), plan.faults[kind]!, room));
}

/** Adds faults of any one kind that the scenario declares. */
export const addFault: Strategy = {
  appliesTo: ({ plan }) => plan.kinds.length > 0,
  change(schedule, region) {
    const { plan, random } = region;
    const weightOf = (kind: FaultKind): number =>
      kindNamed(kind).weight * (roomFor(schedule, plan, kind) > 0 ? 1 : WHEN_FULL);
    const kind = random.weighted(plan.kinds, weightOf);
    return kind && withFaultOf(kind, schedule, region);
  },
};
