// Strategies that add, remove and change single faults.

import { kindNamed, lengthOf } from '../../../faults/kinds.ts';
import type { FaultKind } from '../../../model/fault.ts';
import type { Schedule } from '../../../model/schedule.ts';
import type { Strike } from '../../../world/fault-log.ts';
import { roomFor, withFaults } from '../added.ts';
import { GuidedAim } from '../guided-aim.ts';
import { type Parent, type Scene, strategy } from '../strategy.ts';

const hasFaults = ({ strikes }: Parent): boolean => strikes.length > 0;

/** Adds a fault, or a burst of them, where its own kind finds it promising. */
export const addFault = strategy(
  (schedule, scene) => {
    const { plan, random, region } = scene;
    // To replace a fault could undo what led to the region.
    const whenFull = region.first > 0 ? 0 : 0.05;
    const weightOf = (kind: FaultKind): number =>
      kindNamed(kind).weight * (roomFor(schedule, plan, kind) > 0 ? 1 : whenFull);
    const kind = scene.kind ?? random.weighted(plan.kinds, weightOf);
    if (!kind) return undefined;
    const room = Math.max(1, roomFor(schedule, plan, kind));
    return withFaults(schedule, scene, kindNamed(kind).propose(new GuidedAim(scene), plan.faults[kind]!, room));
  },
  { appliesTo: ({ plan }) => plan.kinds.length > 0 },
);

/** A fault that has struck, is still in a schedule, and may change. */
function someStrike({ faults }: Schedule, { strikes, random, region, sites }: Scene): Strike | undefined {
  const from = sites.log.stepAt[region.first];
  return random.weighted(strikes, ({ fault, endedAt = Infinity }) =>
    Number(!fault.script && (region.first === 0 || endedAt > from) && faults.includes(fault)),
  );
}

/** Makes a fault end beside one of the steps that were taken while it lasted, or soon after. */
export const changeLength = strategy(
  (schedule, scene) => {
    const { plan, places } = scene;
    const strike = someStrike(schedule, scene);
    const length = strike && lengthOf(plan, strike.fault);
    if (!length) return undefined;
    const { fault, at } = strike;
    const [id] = kindNamed(fault.kind).victims(fault);
    const changed = { ...fault, [length.field]: places.length(length.range, at, plan.byId.get(id)!.index, true) };
    return { ...schedule, faults: schedule.faults.with(schedule.faults.indexOf(fault), changed) };
  },
  { appliesTo: hasFaults },
);
