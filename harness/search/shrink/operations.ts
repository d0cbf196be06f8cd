// Takes operations out of a history that is not linearizable. A client that generates them with `choose` has "do
// nothing" as its first option, so an operation goes when the random number behind it is pinned to 0. That moves all that
// comes after it, and may end a race. So if many are left, a short search looks for the same violation among fewer.

import { isInputError } from '../../base/errors.ts';
import type { HistoryRecorder } from '../../model/history.ts';
import { observer } from '../../model/observer.ts';
import type { Property, PropertyData } from '../../model/properties.ts';
import type { Params, PinnedDraw, Schedule } from '../../model/schedule.ts';
import type { System } from '../../model/system.ts';
import type { World } from '../../model/world.ts';
import { scheduleAsRun } from '../../run/result.ts';
import type { Runner } from '../../run/runner.ts';
import { Interrupted } from '../../run/watchdog.ts';
import type { AnyScenario } from '../../run/scenario/define.ts';
import { Watcher } from '../../world/hooks.ts';
import type { Step } from '../../world/step.ts';
import { isAmong, pinning, withoutOneFault } from '../schedules/variants.ts';
import type { ShrinkOptions } from './shrink.ts';

const MAX_RUNS = 3000;
/** With an operation gone, the messages after it have other counts and latencies. So many shifts are tried for that. */
const SHIFTS = 3;
const TRIES = 5;
/** The lengths of history that are searched for, as multiples of the witness's, and the runs spent on each. */
const LENGTHS = [1, 2, 4];
const SEARCH_RUNS = 1000;

interface OperationsOptions extends Pick<ShrinkOptions, 'engine' | 'isOver'> {
  /** Checks another scenario, and gives its shrunk violation. */
  readonly search: (scenario: AnyScenario, params: Params, runs: number) => Promise<Schedule | undefined>;
}

/** Counts a run's operations, and notes the first choice of each step that called one. */
class Choices extends Watcher {
  readonly draws: PinnedDraw[] = [];
  private last: PinnedDraw | undefined = undefined;
  private first: PinnedDraw | undefined = undefined;

  constructor(readonly history: HistoryRecorder) {
    super();
  }

  override drew({ node }: Step, nth: number): void {
    this.last = { node, nth, value: 0 };
  }

  override chose(): void {
    this.first ??= this.last;
  }

  override stepped({ index }: Step, world: World): void {
    const before = this.history.length;
    this.history.note(world, index);
    if (this.first && this.history.length > before) this.draws.push(this.first);
    this.first = undefined;
  }
}

function* without(schedule: Schedule, gone: readonly PinnedDraw[]): Generator<Schedule> {
  const pinned = pinning(schedule, gone);
  yield pinned;
  for (let by = 1; by <= SHIFTS; by++) {
    const faults = schedule.faults.map((fault) => {
      if ('nth' in fault) return { ...fault, nth: Math.max(1, (fault.nth ?? 1) - by) };
      if (!('at' in fault) || typeof fault.at === 'number') return fault;
      return { ...fault, at: { ...fault.at, nth: Math.max(1, fault.at.nth - by) } };
    });
    if (faults.length > 0) yield { ...pinned, faults };
    for (const [index, fault] of faults.length > 1 ? faults.entries() : [])
      yield { ...pinned, faults: schedule.faults.with(index, fault) };
  }
}

/** The scenario with one property, which is judged only until more than `most` operations have been called. */
function upTo(most: number, scenario: AnyScenario, name: string): AnyScenario {
  const build = (params: Params): System => {
    const system = scenario.build(params) as System;
    const property = (system.properties as unknown as PropertyData[]).find((other) => other.name === name)!;
    const whole = observer(property.history!.record, (history, world) => world.step && history.note(world, 0));
    const capped: PropertyData = {
      ...property,
      goal: (world, id) => world.read(whole).length > most || property.goal(world, id),
      observers: [...property.observers!, whole],
    };
    return { ...system, properties: [capped as unknown as Property] };
  };
  return { ...scenario, build };
}

/** The schedule with as few operations as still violate `property`, if that has a history. */
export async function withFewerOperations(
  runner: Runner,
  schedule: Schedule,
  property: string,
  { engine, isOver, search }: OperationsOptions,
): Promise<Schedule> {
  const { history } = runner.plans.for(schedule.params).properties.find(({ name }) => name === property) ?? {};
  if (!history) return schedule;
  let runs = 0;
  let best = { schedule, draws: [] as PinnedDraw[], operations: 0, history: undefined as HistoryRecorder | undefined };
  const improves = async (candidate: Schedule, most: number, tries = TRIES): Promise<boolean> => {
    runs++;
    const sim = await runner
      .execute(candidate, { engine, watch: () => new Choices(history.record()) })
      .catch((error: unknown) => {
        if (!isInputError(error) && !(error instanceof Interrupted)) throw error;
      });
    if (sim?.violation?.property !== property) return false;
    const { draws, history: own } = sim.watcher;
    if (own.length <= most) {
      best = { schedule: scheduleAsRun(sim), draws, operations: own.length, history: own };
      return true;
    }
    // A client that has less to do gets to its later choices sooner.
    const added = draws.filter((draw) => !isAmong(best.draws, draw));
    return tries > 1 && added.length > 0 && improves(pinning(candidate, added), most, tries - 1);
  };
  const anyImproves = async (candidates: Iterable<Schedule>, most: number): Promise<boolean> => {
    for (const candidate of candidates) if (isOver() || (await improves(candidate, most))) return !isOver();
    return false;
  };
  /** Each stretch of the operations, the longest first. */
  function* fewer(): Generator<Schedule> {
    const { draws } = best;
    for (let size = draws.length - 1; size > 0; size = size > 4 ? size >> 1 : size - 1)
      for (let start = 0; start + size <= draws.length && runs < MAX_RUNS; start += Math.ceil(size / 2))
        yield* without(best.schedule, draws.slice(start, start + size));
  }
  await improves(schedule, Infinity);
  while (await anyImproves(fewer(), best.operations - 1));
  const needed = best.history?.tell().filter(({ isWitness }) => isWitness).length || Infinity;
  for (const most of LENGTHS.map((times) => times * needed)) {
    if (most >= best.operations || isOver()) break;
    const found = await search(upTo(most, runner.scenario, property), schedule.params, SEARCH_RUNS);
    if (found && found.faults.length <= best.schedule.faults.length) await improves(found, most);
  }
  // A fault may have been needed only by an operation that is gone.
  while (await anyImproves(withoutOneFault(best.schedule), Infinity));
  return best.schedule;
}
