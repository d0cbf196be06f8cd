import fc from 'fast-check';
import { RandomSource } from '../../base/random-source.ts';
import { kindNamed, lengthOf } from '../../faults/kinds.ts';
import { budgetOf } from '../../faults/scope.ts';
import type { Fault, FaultKind, MessageName } from '../../model/fault.ts';
import type { Plan } from '../../model/plan.ts';
import { JITTERS, type PinnedLatency, type Schedule } from '../../model/schedule.ts';
import type { Strike } from '../../world/fault-log.ts';
import type { Interest } from '../trials/interest.ts';
import type { Sites } from '../trials/sites.ts';
import { GuidedAim } from './guided-aim.ts';
import { Places, type Scene } from './places.ts';
import { Races } from './races.ts';
import { drawSwarm, type Style, STYLES, type Swarm } from './styles.ts';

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

const MAX_PINNED = 10;
/** The share of changes that move a workload event, where some have ranges. */
const MOVE_INPUT = 0.3;

/** Other ordinary latencies, other random draws and another order of ties. */
export function retimed(schedule: Schedule, random: RandomSource): Schedule {
  const { params, faults, workloadTimes } = schedule;
  const jitter = random.pick(JITTERS);
  return {
    seed: random.seed(),
    params,
    faults,
    ...(jitter !== 'even' && { jitter }),
    ...(random.chance(0.5) && { ties: random.seed() }),
    ...(workloadTimes && { workloadTimes }),
  };
}

/** Makes a few messages as fast or as slow as they may be, which reorders them without a fault. */
function someLatencies({ places, random, sites }: Scene): PinnedLatency[] {
  const messages = Array.from({ length: 1 + random.below(4) }, () => places.message(() => true));
  return messages
    .filter((m) => m !== undefined)
    .map((m) => ({ ...sites.nameMessage(m), latency: random.chance(0.5) ? 'min' : 'max' }));
}

/** Moves a workload event within its range: to an end, beside a step, past a timer or anywhere. */
function withInputMoved({ plan, places, random }: Scene, schedule: Schedule): Schedule {
  const index = random.below(plan.workloadRanges.length);
  const { at, to } = plan.workloadRanges[index];
  const time = random.chance(0.2) ? random.evenly(at) : places.length(at, 0, plan.byId.get(to)!.index, true);
  return { ...schedule, workloadTimes: schedule.workloadTimes!.with(index, time) };
}

/** Whether two faults would drop or delay the same message. */
function isRival(a: Fault, b: Fault): boolean {
  const [first, second] = [kindNamed(a.kind), kindNamed(b.kind)];
  if (first.strikes !== 'a message' || second.strikes !== 'a message' || first.stacks || second.stacks) return false;
  const [one, other] = [a as MessageName, b as MessageName];
  return one.nth === other.nth && one.from === other.from && one.to === other.to && one.type === other.type;
}

/** When a kind's budget is spent, a new fault takes the place of an old one. */
function withAdded(
  { plan, random }: Scene,
  schedule: Schedule,
  added: readonly Fault[],
  pinned: readonly PinnedLatency[] = [],
): Schedule {
  const kept = schedule.faults.filter((fault) => !added.some((other) => isRival(fault, other)));
  for (const kind of new Set(added.map((fault) => fault.kind))) {
    const old = kept.filter((fault) => fault.kind === kind);
    const excess = old.length + added.filter((fault) => fault.kind === kind).length - budgetOf(plan, kind);
    for (const fault of excess > 0 ? random.some(old, excess) : []) kept.splice(kept.indexOf(fault), 1);
  }
  const latencies = [...(schedule.latencies ?? []), ...pinned].slice(-MAX_PINNED);
  return { ...schedule, faults: [...kept, ...added], ...(latencies.length > 0 && { latencies }) };
}

/** The schedules that differ from one run's by a few changes, most of them faults aimed at what that run did. */
export class Extensions extends fc.Arbitrary<Schedule> {
  constructor(
    private readonly parent: Parent,
    /** A kind of fault that each of them is to have, if the run has a place for it. */
    private readonly wanted?: FaultKind,
  ) {
    super();
  }

  generate(generator: fc.Random): fc.Value<Schedule> {
    const random = new RandomSource(generator);
    const { plan, sites, interest, focus } = this.parent;
    const style = random.weighted(STYLES, ({ focused, unfocused }) => (focus === undefined ? unfocused : focused))!;
    const swarm = drawSwarm(random, plan.kinds);
    const places = new Places(sites, interest, random, this.anchor(random, style), style.back);
    const scene = { plan, sites, interest, places, random };
    let { schedule } = this.parent;
    const { wanted } = this;
    if (wanted)
      schedule = withAdded(scene, schedule, kindNamed(wanted).propose(new GuidedAim(scene), plan.faults[wanted]!, 1));
    let changes = random.bySize([random.chance(0.6) ? 2 : 1, style.changes]);
    for (let tries = 0, most = changes + 3; changes > 0 && tries < most; tries++) {
      const atAnchor = style.race === true && schedule === this.parent.schedule;
      const changed =
        !atAnchor && plan.workloadRanges.length > 0 && random.chance(MOVE_INPUT)
          ? withInputMoved(scene, schedule)
          : atAnchor || random.chance(0.25)
            ? this.race(schedule, scene, atAnchor)
            : this.change(schedule, scene, swarm, style);
      if (changed) changes--;
      schedule = changed ?? schedule;
    }
    const unchanged = schedule === this.parent.schedule;
    return new fc.Value(unchanged || random.chance(style.retime) ? retimed(schedule, random) : schedule, undefined);
  }

  canShrinkWithoutContext(_value: unknown): _value is Schedule {
    return false;
  }

  shrink(): fc.Stream<fc.Value<Schedule>> {
    return fc.Stream.nil();
  }

  /** The step to aim around: one that a fault struck at, or an interesting one, most likely a rare one. */
  private anchor(random: RandomSource, style: Style): number {
    const { strikes, sites, interest, focus } = this.parent;
    if (focus !== undefined && random.chance(style.onFocus)) return Math.max(0, Math.min(sites.early - 1, focus));
    if (strikes.length > 0 && random.chance(0.25))
      return Math.max(0, Math.min(sites.early - 1, random.pick(strikes).step));
    return (
      random.index(sites.early, (step) => (step < sites.tooEarly ? 0 : interest.steps[step] * interest.rarity[step])) ??
      0
    );
  }

  private race(schedule: Schedule, scene: Scene, atAnchor: boolean): Schedule | undefined {
    const race = new Races(scene).provoke(atAnchor);
    return race && (race.faults.length > 0 || race.latencies)
      ? withAdded(scene, schedule, race.faults, race.latencies)
      : undefined;
  }

  private change(schedule: Schedule, scene: Scene, swarm: Swarm, { back }: Style): Schedule | undefined {
    const { plan, random, places } = scene;
    const { strikes } = this.parent;
    const { faults } = schedule;
    const choice = random.fraction();
    if (choice < 0.08) {
      const pinned = someLatencies(scene);
      return pinned.length > 0 ? withAdded(scene, schedule, [], pinned) : undefined;
    }
    if (choice < 0.3 && strikes.length > 0 && back > 0) {
      const strike = random.pick(strikes);
      const changed = choice < 0.12 ? [] : this.withNewLength(strike, places);
      const index = faults.indexOf(strike.fault);
      return changed && index >= 0 ? { ...schedule, faults: faults.toSpliced(index, 1, ...changed) } : undefined;
    }
    const roomFor = (kind: FaultKind): number =>
      budgetOf(plan, kind) - faults.filter((fault) => fault.kind === kind).length;
    const kind = random.weighted(plan.kinds, (k) => swarm[k] * (roomFor(k) > 0 ? 1 : 0.1 * back));
    if (!kind) return undefined;
    const added = kindNamed(kind).propose(new GuidedAim(scene), plan.faults[kind]!, Math.max(1, roomFor(kind)));
    return added.length > 0 ? withAdded(scene, schedule, added) : undefined;
  }

  private withNewLength({ fault, at }: Strike, places: Places): Fault[] | undefined {
    const { plan } = this.parent;
    const length = lengthOf(plan, fault);
    if (!length) return undefined;
    const [id] = kindNamed(fault.kind).victims(fault);
    return [{ ...fault, [length.field]: places.length(length.range, at, plan.byId.get(id)!.index, true) }];
  }
}
