import fc from 'fast-check';
import { budgetOf } from '../schedule/admit.ts';
import { FAULT_KINDS, type FaultKind, JITTERS, type Schedule } from '../schedule/schedule.ts';
import type { Plan } from '../scenario/plan.ts';
import type { Strike } from '../world/ledger.ts';
import { Aim } from './aim.ts';
import { Dice } from './dice.ts';
import type { Features } from './features.ts';
import type { Sites } from './sites.ts';
import { lengthOf } from './variants.ts';

/** A run that has been seen, and can be extended. */
export interface Parent {
  readonly plan: Plan;
  /** With only the faults that struck, in the order of `strikes`. */
  readonly schedule: Schedule;
  readonly strikes: readonly Strike[];
  readonly sites: Sites;
}

export type Swarm = Readonly<Record<FaultKind, number>>;

const MAX_PINNED = 8;

/** Switches some kinds of fault off and weights the rest at random. Some bugs need many faults of one kind and no other. */
export function drawSwarm(dice: Dice): Swarm {
  const weights = FAULT_KINDS.map((kind) => [
    kind,
    (dice.chance(0.3) ? 1e-6 : dice.fraction() + 0.1) * (kind === 'drift' ? 0.4 : 1),
  ]);
  return Object.fromEntries(weights) as Swarm;
}

/** Other ordinary latencies and other random draws. */
export function retimed(schedule: Schedule, dice: Dice): Schedule {
  const { params, faults } = schedule;
  const jitter = dice.pick(JITTERS);
  return { seed: dice.seed(), params, faults, ...(jitter !== 'even' && { jitter }) };
}

/** The schedules that differ from one run's by a single change, usually one more fault aimed at what that run did. */
export class Extensions extends fc.Arbitrary<Schedule> {
  constructor(
    private readonly parent: Parent,
    private readonly swarm: Swarm,
    private readonly features: Features,
  ) {
    super();
  }

  generate(random: fc.Random): fc.Value<Schedule> {
    const dice = new Dice(random);
    let schedule: Schedule | undefined;
    for (let tries = 0; !schedule && tries < 5; tries++) schedule = this.change(dice);
    return new fc.Value(schedule ?? retimed(this.parent.schedule, dice), undefined);
  }

  canShrinkWithoutContext(_value: unknown): _value is Schedule {
    return false;
  }

  shrink(): fc.Stream<fc.Value<Schedule>> {
    return fc.Stream.nil();
  }

  private change(dice: Dice): Schedule | undefined {
    const { plan, schedule, strikes, sites } = this.parent;
    const { faults, latencies = [] } = schedule;
    // A change after the last fault leaves the run as it was until then.
    const from = dice.chance(0.8) ? (strikes.at(-1)?.step ?? 0) : 0;
    const aim = new Aim(plan, sites, dice, this.features, from);
    const choice = dice.fraction();
    if (choice < 0.08) return retimed(schedule, dice);
    if (choice < 0.16) {
      const pinned = aim.latency();
      return pinned.length > 0 ? { ...schedule, latencies: [...latencies, ...pinned].slice(-MAX_PINNED) } : undefined;
    }
    if (choice < 0.26 && faults.length > 0) {
      const index = dice.below(faults.length);
      const length = lengthOf(plan, faults[index]);
      if (!length) return undefined;
      const changed = { ...faults[index], [length.field]: aim.length(length.range, strikes[index].at) };
      return { ...schedule, faults: faults.with(index, changed) };
    }
    const roomFor = (kind: FaultKind): number => budgetOf(plan, kind) - faults.filter((f) => f.kind === kind).length;
    const kind = dice.weighted(FAULT_KINDS, (k) =>
      budgetOf(plan, k) === 0 ? 0 : this.swarm[k] * (roomFor(k) > 0 ? 1 : 0.1),
    );
    if (!kind) return undefined;
    const added = aim.faults(kind, Math.max(1, roomFor(kind)));
    // When a kind's budget is spent, the new fault takes the place of the last one.
    const kept =
      roomFor(kind) > 0
        ? faults
        : faults.toSpliced(
            faults.findLastIndex((f) => f.kind === kind),
            1,
          );
    return added.length > 0 ? { ...schedule, faults: [...kept, ...added] } : undefined;
  }
}
