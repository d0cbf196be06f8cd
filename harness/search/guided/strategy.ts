import fc from 'fast-check';
import { RandomSource } from '../../base/random-source.ts';
import type { FaultKind } from '../../model/fault.ts';
import type { Plan } from '../../model/plan.ts';
import type { Schedule } from '../../model/schedule.ts';
import type { Plans } from '../../run/scenario/plan.ts';
import type { Strike } from '../../world/fault-log.ts';
import { FIXED_PARAMS, ShrinkableSchedules } from '../schedules/shrinkable.ts';
import type { Interest } from '../trials/interest.ts';
import type { Sites } from '../trials/sites.ts';
import { Places, type Region } from './places.ts';

/** A run that has been seen, and can be extended. */
export interface Parent {
  readonly plan: Plan;
  /** With only the faults that struck, in the order of `strikes`. */
  readonly schedule: Schedule;
  readonly strikes: readonly Strike[];
  readonly sites: Sites;
  readonly interest: Interest;
  /** The step that it is being extended for, if any. */
  readonly focus: number | undefined;
}

/** Where in a run that has been seen one change is wanted. */
export interface ChangeRequest {
  readonly plans: Plans;
  readonly parent: Parent;
  readonly region: Region;
  /** Whether it is to concern the region's anchor itself. */
  readonly atAnchor: boolean;
  /** The kind of fault that is wanted, if only one is. */
  readonly kind?: FaultKind | undefined;
}

/** A request, with the means of choosing. */
export interface Scene extends Parent, Pick<ChangeRequest, 'kind' | 'region'> {
  readonly random: RandomSource;
  readonly places: Places;
  /** The step to work on: the anchor if that is wanted, or else one near it. `favour` lies between 0 and 1. */
  step(favour?: (step: number) => number): number | undefined;
}

/** A way to make one change to a schedule. */
export interface Strategy {
  /** Whether it works on one step, and so can be aimed at the anchor. */
  readonly isAimed: boolean;
  /** False if it has nothing to work with anywhere in a run. */
  appliesTo(parent: Parent): boolean;
  /** Schedules with that change. Where it finds no place for one, it gives the schedule as it was. */
  arbitrary(schedule: Schedule, request: ChangeRequest): fc.Arbitrary<Schedule>;
}

type Change = (schedule: Schedule, scene: Scene) => Schedule | undefined;

/** They shrink as any schedules do, under the parameters that they have. */
class Changed extends ShrinkableSchedules {
  constructor(
    private readonly change: Change,
    private readonly schedule: Schedule,
    private readonly request: ChangeRequest,
  ) {
    super(request.plans, FIXED_PARAMS);
  }

  generate(generator: fc.Random): fc.Value<Schedule> {
    const { parent, region, atAnchor, kind } = this.request;
    const { plan, schedule, strikes, sites, interest, focus } = parent;
    const random = new RandomSource(generator);
    const places = new Places(sites, interest, random, region);
    const { anchor } = region;
    const step: Scene['step'] = (favour = () => 1) =>
      atAnchor && anchor < sites.early && favour(anchor) > 0 ? anchor : places.step(favour);
    const scene = { plan, schedule, strikes, sites, interest, focus, kind, region, random, places, step };
    return new fc.Value(this.change(this.schedule, scene) ?? this.schedule, new fc.Value(schedule.params, undefined));
  }
}

export function strategy(
  change: Change,
  { isAimed = false, appliesTo = () => true }: Partial<Strategy> = {},
): Strategy {
  return { isAimed, appliesTo, arbitrary: (schedule, request) => new Changed(change, schedule, request) };
}
