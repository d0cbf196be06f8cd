import fc from 'fast-check';
import type { Plan } from '../scenario/plan.ts';
import { budgetOf } from '../schedule/admit.ts';
import {
  FAULT_KINDS,
  type Fault,
  type FaultKind,
  isMessageFault,
  JITTERS,
  type PinnedLatency,
  type Schedule,
} from '../schedule/schedule.ts';
import type { Strike } from '../world/ledger.ts';
import { Aim } from './aim.ts';
import { Dice } from './dice.ts';
import { FaultMaker } from './fault-maker.ts';
import type { Interest } from './interest.ts';
import { Races } from './races.ts';
import type { Sites } from './sites.ts';
import { lengthOf } from './variants.ts';

const STACK = 24;
const REAIM = 0.2;
const RACE = 0.15;

/** A run that has been seen, and can be extended. */
export interface Parent {
  readonly plan: Plan;
  /** With only the faults that struck, in the order of `strikes`. */
  readonly schedule: Schedule;
  readonly strikes: readonly Strike[];
  readonly sites: Sites;
  readonly interest: Interest;
  readonly focus: number | undefined;
}

export type Swarm = Readonly<Record<FaultKind, number>>;

/** A way of extending a run. */
interface Style {
  /** Its weight for a run that is extended for one of its steps, and for any other. */
  readonly focused: number;
  readonly unfocused: number;
  /** The chance that it aims around that step. */
  readonly onFocus: number;
  readonly changes: number;
  readonly back: number;
  readonly retime: number;
  /** Whether it starts with a race at the anchor. */
  readonly race?: boolean;
}

const W_RACE = 3;
const W_AFTER = 3;
const W_NEAR = 3;
const W_HAVOC = 2;
const N_AFTER = 10;
const N_NEAR = 5;
const STYLES: readonly Style[] = [
  // Provoke a race at the anchor.
  { focused: W_RACE, unfocused: 1, onFocus: 0.85, changes: 4, back: 0.5, retime: 0, race: true },
  // Keep all that led to the anchor, and attack what follows.
  { focused: W_AFTER, unfocused: 1, onFocus: 0.9, changes: N_AFTER, back: 0, retime: 0 },
  // Vary the circumstances a little.
  { focused: W_NEAR, unfocused: 1, onFocus: 0.85, changes: N_NEAR, back: 1, retime: 0.02 },
  // Change much, since many bugs need faults that show nothing one at a time.
  { focused: W_HAVOC, unfocused: 6, onFocus: 0.4, changes: STACK, back: 0.5, retime: 0.15 },
];

const MAX_PINNED = 10;
/** A delay can be aimed in the most ways, and a duplicate or a drift in the fewest. */
const BASE_WEIGHTS: Swarm = {
  crash: 1.2,
  delay: 1.5,
  drop: 1,
  duplicate: 0.4,
  partition: 1,
  pause: 0.6,
  drift: 0.3,
  suspect: 1,
};

/** Switches some kinds of fault off and weights the rest at random. Some bugs need many faults of one kind and no other. */
export function drawSwarm(dice: Dice): Swarm {
  const swarm = { ...BASE_WEIGHTS };
  for (const kind of FAULT_KINDS) swarm[kind] *= dice.chance(0.3) ? 1e-6 : dice.fraction() + 0.1;
  return swarm;
}

/** Other ordinary latencies and other random draws. */
export function retimed(schedule: Schedule, dice: Dice): Schedule {
  const { params, faults } = schedule;
  const jitter = dice.pick(JITTERS);
  return { seed: dice.seed(), params, faults, ...(jitter !== 'even' && { jitter }) };
}

/** Whether two faults would drop or delay the same message. */
function isRival(a: Fault, b: Fault): boolean {
  if (!isMessageFault(a) || !isMessageFault(b) || a.kind === 'duplicate' || b.kind === 'duplicate') return false;
  return a.nth === b.nth && a.from === b.from && a.to === b.to && a.type === b.type;
}

function withAdded(schedule: Schedule, faults: readonly Fault[], pinned: readonly PinnedLatency[] = []): Schedule {
  const kept = schedule.faults.filter((fault) => !faults.some((other) => isRival(fault, other)));
  const latencies = [...(schedule.latencies ?? []), ...pinned].slice(-MAX_PINNED);
  return { ...schedule, faults: [...kept, ...faults], ...(latencies.length > 0 && { latencies }) };
}

/** The schedules that differ from one run's by a few changes, most of them faults aimed at what that run did. */
export class Extensions extends fc.Arbitrary<Schedule> {
  constructor(private readonly parent: Parent) {
    super();
  }

  generate(random: fc.Random): fc.Value<Schedule> {
    const dice = new Dice(random);
    const { sites, interest, focus } = this.parent;
    const style = dice.weighted(STYLES, ({ focused, unfocused }) => (focus === undefined ? unfocused : focused))!;
    const swarm = drawSwarm(dice);
    const aim = new Aim(sites, interest, dice, this.anchor(dice, style), style.back);
    let { schedule } = this.parent;
    let changes = dice.bySize([1, style.changes]);
    for (let tries = 0, most = changes + 3; changes > 0 && tries < most; tries++) {
      const atAnchor = style.race === true && schedule === this.parent.schedule;
      const changed =
        atAnchor || dice.chance(RACE)
          ? this.race(schedule, dice, aim, atAnchor)
          : this.change(schedule, dice, aim, swarm, style);
      if (changed) changes--;
      schedule = changed ?? schedule;
    }
    const unchanged = schedule === this.parent.schedule;
    return new fc.Value(unchanged || dice.chance(style.retime) ? retimed(schedule, dice) : schedule, undefined);
  }

  canShrinkWithoutContext(_value: unknown): _value is Schedule {
    return false;
  }

  shrink(): fc.Stream<fc.Value<Schedule>> {
    return fc.Stream.nil();
  }

  /** The step to aim around: one that a fault struck at, or an interesting one, most likely a rare one. */
  private anchor(dice: Dice, style: Style): number {
    const { strikes, sites, interest, focus } = this.parent;
    if (focus !== undefined && dice.chance(style.onFocus)) return Math.max(0, Math.min(sites.early - 1, focus));
    if (strikes.length > 0 && dice.chance(0.25)) return Math.max(0, Math.min(sites.early - 1, dice.pick(strikes).step));
    return (
      dice.index(sites.early, (step) => (step < sites.tooEarly ? 0 : interest.steps[step] * interest.rarity[step])) ?? 0
    );
  }

  private race(schedule: Schedule, dice: Dice, aim: Aim, atAnchor: boolean): Schedule | undefined {
    const { plan, sites, interest } = this.parent;
    const race = new Races(plan, sites, interest, aim, dice).provoke(atAnchor);
    return race && withAdded(schedule, race.faults, race.latencies);
  }

  private change(schedule: Schedule, dice: Dice, aim: Aim, swarm: Swarm, { back }: Style): Schedule | undefined {
    const { plan, strikes, sites } = this.parent;
    const { faults } = schedule;
    const maker = new FaultMaker(plan, sites, aim, dice);
    const choice = dice.fraction();
    if (choice < 0.08) {
      const pinned = maker.latencies();
      return pinned.length > 0 ? withAdded(schedule, [], pinned) : undefined;
    }
    if (choice < 0.12 + REAIM && strikes.length > 0 && back > 0) {
      const strike = dice.pick(strikes);
      const changed = choice < 0.12 ? [] : this.withNewLength(strike, aim);
      const index = faults.indexOf(strike.fault);
      return changed && index >= 0 ? { ...schedule, faults: faults.toSpliced(index, 1, ...changed) } : undefined;
    }
    const roomFor = (kind: FaultKind): number =>
      budgetOf(plan, kind) - faults.filter((fault) => fault.kind === kind).length;
    const kind = dice.weighted(FAULT_KINDS, (k) =>
      budgetOf(plan, k) === 0 ? 0 : swarm[k] * (roomFor(k) > 0 ? 1 : 0.1 * back),
    );
    if (!kind) return undefined;
    const added = maker.faults(kind, Math.max(1, roomFor(kind)));
    // When a kind's budget is spent, the new fault takes the place of an old one.
    const replaced = roomFor(kind) > 0 ? undefined : dice.pick(faults.filter((fault) => fault.kind === kind));
    return added.length > 0
      ? withAdded({ ...schedule, faults: faults.filter((fault) => fault !== replaced) }, added)
      : undefined;
  }

  private withNewLength({ fault, at }: Strike, aim: Aim): Fault[] | undefined {
    const { plan } = this.parent;
    const length = lengthOf(plan, fault);
    if (!length) return undefined;
    const id = 'node' in fault ? fault.node : 'nodes' in fault ? fault.nodes[0] : fault.to!;
    return [{ ...fault, [length.field]: aim.length(length.range, at, plan.byId.get(id)!.index, true) }];
  }
}
