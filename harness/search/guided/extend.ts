import fc from 'fast-check';
import { RandomSource } from '../../base/random-source.ts';
import type { FaultKind } from '../../model/fault.ts';
import type { Schedule } from '../../model/schedule.ts';
import type { Plans } from '../../run/scenario/plan.ts';
import { retimed } from '../schedules/retimed.ts';
import { FIXED_PARAMS, ShrinkableSchedules } from '../schedules/shrinkable.ts';
import { Region } from './places.ts';
import * as registry from './strategies/registry.ts';
import type { ChangeRequest, Parent, Strategy } from './strategy.ts';
import type { Weights } from './weights.ts';

type StrategyName = keyof typeof registry;

const strategies: Record<StrategyName, Strategy> = { ...registry };

const NAMES = Object.keys(strategies).toSorted() as StrategyName[];

/** A way of extending a run. */
interface Style {
  readonly name: keyof Weights;
  /** How much likelier it is for a run that has no step to be extended for. */
  readonly unfocused: number;
  /** How many changes it makes. */
  changes(random: RandomSource): number;
  /** How far back from its anchor it aims, compared with how far forward. */
  readonly back: number;
  /** The chance that it moves to another anchor after a change. */
  readonly moves: number;
}

const mostlyFew = (most: number) => (random: RandomSource) => random.bySize([random.chance(0.6) ? 2 : 1, most]);

const STYLES: readonly Style[] = [
  { name: 'atStep', unfocused: 0.7, changes: mostlyFew(4), back: 0.5, moves: 0 },
  { name: 'beyond', unfocused: 0.3, changes: mostlyFew(10), back: 0, moves: 0 },
  { name: 'many', unfocused: 4, changes: (random) => random.evenly([3, 14]), back: 0.5, moves: 0.3 },
];

/** The step to aim around. */
function anchorIn(parent: Parent, random: RandomSource, style: Style, weights: Weights): number {
  const { strikes, sites, interest } = parent;
  const focus = parent.focus === undefined ? undefined : Math.min(sites.log.steps - 1, parent.focus);
  if (focus !== undefined && style.name === 'atStep' && random.chance(0.7)) return focus;
  const candidates = {
    onFocus: focus,
    onFault: random.pick(strikes)?.step as number | undefined,
  };
  const way = random.weighted(['onFocus', 'onFault', 'anywhere'] as const, (name) =>
    name === 'anywhere'
      ? weights[name] * (style.name === 'many' || focus === undefined ? 8 : 1)
      : candidates[name] === undefined
        ? 0
        : weights[name],
  );
  if (way && way !== 'anywhere') return Math.max(0, candidates[way]!);
  const weightOf = (step: number): number => (step < sites.tooEarly ? 0 : interest.steps[step] * interest.rarity[step]);
  return random.index(sites.early, weightOf) ?? 0;
}

/** The schedules that differ from one run's by a few changes, each made by one of the strategies. */
export class Extensions extends ShrinkableSchedules {
  constructor(
    plans: Plans,
    private readonly parent: Parent,
    private readonly weights: Weights,
    /** A kind of fault that each of them is to have, if the run has a place for it. */
    private readonly wanted?: FaultKind,
  ) {
    super(plans, FIXED_PARAMS);
  }

  generate(generator: fc.Random): fc.Value<Schedule> {
    const { plans, parent, weights, wanted } = this;
    const { sites, interest, focus } = parent;
    const random = new RandomSource(generator);
    const style =
      random.weighted(STYLES, ({ name, unfocused }) => weights[name] * (focus === undefined ? unfocused : 1)) ??
      STYLES[0];
    const someRegion = (): Region =>
      new Region(sites, interest, random, anchorIn(parent, random, style, weights), style.back);
    let region = someRegion();
    const usable = NAMES.filter((name) => strategies[name].appliesTo(parent));

    let { schedule } = parent;
    const change = (name: StrategyName, request: Pick<ChangeRequest, 'atAnchor' | 'kind'>): boolean => {
      const before = schedule;
      schedule = strategies[name]
        .arbitrary(before, { plans, parent, region, ...request })
        .generate(generator, undefined).value;
      return schedule !== before;
    };
    if (wanted && weights.addFault > 0) change('addFault', { atAnchor: false, kind: wanted });
    let changes = style.changes(random);
    for (let tries = changes + 3; changes > 0 && tries > 0; tries--) {
      const atAnchor = schedule === parent.schedule && tries > changes + 1;
      if (schedule !== parent.schedule && random.chance(style.moves)) region = someRegion();
      const name = random.weighted(usable, (one) => (atAnchor && !strategies[one].isAimed ? 0 : weights[one]));
      if (name && change(name, { atAnchor })) changes--;
    }
    const params = new fc.Value(schedule.params, undefined);
    return new fc.Value(schedule === parent.schedule ? retimed(schedule, random) : schedule, params);
  }
}
