// Makes a new schedule out of that of a run which has been seen.

import type { RandomSource } from '../../base/random-source.ts';
import { budgetOf } from '../../faults/scope.ts';
import type { FaultKind } from '../../model/fault.ts';
import type { Transition } from '../../model/outline.ts';
import type { Plan } from '../../model/plan.ts';
import type { Schedule } from '../../model/schedule.ts';
import { reseeded } from '../schedules/reseeded.ts';
import type { LoggedRun } from '../trials/logged-run.ts';
import type { Interest } from './interest.ts';
import { Region } from './region.ts';
import { addFault, withFaultOf } from './strategies/add-fault.ts';
import { aimAtUntaken } from './strategies/aim-at-untaken.ts';
import { changeEvents } from './strategies/change-events.ts';
import { crashAmidSends } from './strategies/crash-amid-sends.ts';
import { deliverLate } from './strategies/deliver-late.ts';
import { moveInput } from './strategies/move-input.ts';
import { redraw } from './strategies/redraw.ts';
import { staleReply } from './strategies/stale-reply.ts';
import type { Strategy } from './strategies/strategy.ts';
import type { Weights } from './weights.ts';

const reseed: Strategy = { appliesTo: () => true, change: (schedule, { random }) => reseeded(schedule, random) };

const STRATEGIES = { addFault, crashAmidSends, deliverLate, staleReply, moveInput, changeEvents, redraw, reseed };
const NAMES = Object.keys(STRATEGIES) as (keyof typeof STRATEGIES)[];

const MAX_CHANGES = 14;
/** How often a strategy may find no place for its change. */
const SPARE_TRIES = 3;
/** The chance of moving to another region after a change. */
const MOVE = 0.3;
/** The chance that a run which has reached a milestone is changed only a little, and there. */
const AT_MILESTONE = 0.7;

/** A run to extend. */
interface Parent {
  /** With only the faults that struck. */
  readonly schedule: Schedule;
  readonly run: LoggedRun;
  readonly interest: Interest;
}

interface ExtendOptions {
  readonly weights: Weights;
  /** The new schedule gets no more faults than this in all. */
  readonly maxFaults: number;
  /** A kind of fault that it is to have, if the run has a place for one. */
  readonly wanted: FaultKind | undefined;
  /** Whether no run of the search has taken it. */
  readonly isUntaken: (transition: Transition) => boolean;
}

/** Many, since some bugs need faults that show nothing one at a time; but not so many that they only replace each other. */
function countOfChanges(plan: Plan, maxFaults: number, random: RandomSource): number {
  const budget = plan.kinds.reduce((sum, kind) => sum + budgetOf(plan, kind), 0);
  const most = Math.min(MAX_CHANGES, 2 + 2 * Math.min(maxFaults, budget));
  return random.evenly([Math.ceil(most / 5), most]);
}

/** A schedule that differs from its parent's by some changes, each made by one of the strategies. */
export function extend(parent: Parent, random: RandomSource, options: ExtendOptions): Schedule {
  const { weights, maxFaults, wanted, isUntaken } = options;
  const { run, interest } = parent;
  const usable = NAMES.filter((name) => STRATEGIES[name].appliesTo(run));
  const milestone = run.log.lastMilestone >= 0 && random.chance(AT_MILESTONE) ? run.log.lastMilestone : undefined;
  const aims = run.plan.generated.length > 0 && random.chance(weights.aimAtUntaken);
  const aimed = aims ? aimAtUntaken(parent.schedule, run, isUntaken, random) : undefined;
  const anchor = aimed?.anchor ?? milestone;
  let region = new Region(run, interest, random, anchor);
  let schedule = aimed?.schedule ?? parent.schedule;
  schedule = (wanted && withFaultOf(wanted, schedule, region)) ?? schedule;
  if (aimed?.mayNeedFault && random.chance(0.7)) schedule = addFault.change(schedule, region) ?? schedule;
  let changes =
    anchor === undefined ? countOfChanges(run.plan, maxFaults, random) : random.evenly(aimed ? [0, 1] : [1, 2]);
  for (let tries = changes + SPARE_TRIES; changes > 0 && tries > 0; tries--) {
    if (schedule !== parent.schedule && random.chance(MOVE)) region = new Region(run, interest, random, anchor);
    const name = random.weighted(usable, (one) => weights[one]);
    const changed = name && STRATEGIES[name].change(schedule, region);
    if (changed) changes--;
    schedule = changed ?? schedule;
  }
  if (schedule === parent.schedule) return reseeded(schedule, random);
  const { faults } = schedule;
  return faults.length <= maxFaults ? schedule : { ...schedule, faults: random.some(faults, maxFaults) };
}
