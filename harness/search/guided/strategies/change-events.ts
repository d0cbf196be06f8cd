import { clamp, high } from '../../../base/range.ts';
import type { ChosenEvent } from '../../../model/schedule.ts';
import { belongsTo, chosenAt, type Generated } from '../../../model/workload.ts';
import { byTime, openEvents, payloadSeed } from '../../../world/chosen-events.ts';
import type { Region } from '../region.ts';
import type { Strategy } from './strategy.ts';

/** Changes the events of one generated workload. `index` is that of any one of them, and may be past the end. */
type Change = (events: readonly ChosenEvent[], index: number, generated: Generated, region: Region) => ChosenEvent[];

/** An event of some type, whose payload the run will draw. */
export function anyOfType(
  at: number,
  type: string,
  generated: Generated,
  others: readonly ChosenEvent[],
  { random }: Pick<Region, 'random'>,
): ChosenEvent {
  return chosenAt(at, generated, { event: { type }, isDrawn: true, draw: [payloadSeed(others, random)] });
}

const anyEvent = (at: number, generated: Generated, { random }: Region): ChosenEvent =>
  chosenAt(at, generated, { draw: [random.seed()] });

/** Those past the `max` would not come. */
const withRoom: Change = (events, index, { max }, { random }) =>
  events.length < max || random.chance(0.5) ? [...events] : events.toSpliced(index, 1);

const add: Change = (events, index, generated, region) => [
  ...withRoom(events, index, generated, region),
  anyEvent(region.timeFor(generated), generated, region),
];

/** From the anchor on, the user does something else. */
const goOnAnew: Change = (events, _, generated, { run, anchor, random }) => {
  const time = clamp(generated.at, run.log.stepAt[anchor] ?? 0);
  const kept = events.filter(({ at }) => at <= time);
  return [...kept, ...openEvents(generated, time, generated.max - kept.length, random)];
};

/** The later ones may move with it, and so keep their distances. */
const move: Change = (events, index, generated, region) => {
  const by = region.timeFor(generated) - events[index].at;
  const last = region.random.chance(0.5) ? index : Infinity;
  return events.map((one, i) => (i < index || i > last ? one : { ...one, at: clamp(generated.at, one.at + by) }));
};

const remove: Change = (events, index) => events.toSpliced(index, 1);

/** By another payload, or another event. */
const replace: Change = (events, index, generated, region) => {
  const { at, event } = events[index];
  const keepsType = event && !generated.sources.get(event.type)!.isFixed && region.random.chance(0.7);
  return events.with(
    index,
    keepsType ? anyOfType(at, event.type, generated, events, region) : anyEvent(at, generated, region),
  );
};

/** As a double click does. */
const repeat: Change = (events, index, generated, { random }) => {
  const at = events[index].at + random.bySize([0, Math.floor(high(generated.at) - events[index].at)]);
  return [...events, { ...events[index], at }];
};

const CHANGES = [add, add, goOnAnew, goOnAnew, move, move, move, remove, replace, replace, repeat];

/** Adds, moves, removes, replaces or repeats an event of a generated workload, or draws all the later ones anew. */
export const changeEvents: Strategy = {
  appliesTo: ({ plan }) => plan.generated.length > 0,
  change(schedule, region) {
    const { plan, random } = region;
    const generated = random.pick(plan.generated);
    const all = schedule.workloadEvents!;
    const own = all.filter((one) => belongsTo(one, generated));
    const change = own.length > 0 ? random.pick(CHANGES) : add;
    const changed = change(own, random.below(own.length), generated, region);
    return { ...schedule, workloadEvents: byTime([...all.filter((one) => !belongsTo(one, generated)), ...changed]) };
  },
};
