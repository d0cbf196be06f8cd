import { clamp, low } from '../../../base/range.ts';
import type { ChosenEvent } from '../../../model/schedule.ts';
import { belongsTo, chosenAt, type Generated } from '../../../model/workload.ts';
import { byTime, openEvents } from '../../../world/chosen-events.ts';
import type { Region } from '../region.ts';
import type { Strategy } from './strategy.ts';

/** Changes the events of one generated workload. */
type Change = (events: readonly ChosenEvent[], generated: Generated, region: Region) => ChosenEvent[];

/** From some event on, the user does something else. */
const goOnAnew: Change = (events, generated, { random }) => {
  const kept = events.slice(0, Math.min(generated.max - 1, random.below(events.length + 1)));
  return [...kept, ...openEvents(generated, kept.at(-1)?.at ?? low(generated.at), generated.max - kept.length, random)];
};

/** If there is no room for it, it takes the place of the last, or of any. */
const add: Change = (events, generated, region) => {
  const { random } = region;
  const keepsAll = events.length < generated.max || random.chance(0.5);
  const added = chosenAt(region.timeFor(generated), generated, { draw: [random.seed()] });
  return [...(keepsAll ? events : events.toSpliced(random.below(events.length), 1)), added];
};

/** The later ones may move with it, and so keep their distances. */
const move: Change = (events, generated, region) => {
  const first = region.random.below(events.length);
  const last = region.random.chance(0.5) ? first : Infinity;
  const by = region.timeFor(generated) - events[first].at;
  return events.map((one, i) => (i < first || i > last ? one : { ...one, at: clamp(generated.at, one.at + by) }));
};

/** Draws the later events of a generated workload anew, or adds or moves one so that it races with something. */
export const changeEvents: Strategy = {
  appliesTo: ({ plan }) => plan.generated.length > 0,
  change(schedule, region) {
    const { plan, random } = region;
    const generated = random.pick(plan.generated);
    const all = schedule.workloadEvents!;
    const own = all.filter((one) => belongsTo(one, generated));
    const change = random.pick([goOnAnew, goOnAnew, add, own.length > 0 ? move : add]);
    const others = all.filter((one) => !belongsTo(one, generated));
    return { ...schedule, workloadEvents: byTime([...others, ...change(own, generated, region)]) };
  },
};
