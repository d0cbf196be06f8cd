// How the events of generated workloads shrink.

import { isDeepStrictEqual } from 'node:util';
import type { Plan } from '../../model/plan.ts';
import type { ChosenEvent, Schedule } from '../../model/schedule.ts';
import { chosenAt, generatedOf } from '../../model/workload.ts';

/** Among so many events, every stretch is cut out in turn, since any may be a detour. */
const FEW = 12;

/** Schedules with fewer events: large cuts first. */
export function* fewerEvents(schedule: Schedule): Generator<Schedule> {
  const { workloadEvents: events = [] } = schedule;
  const isFew = events.length <= FEW;
  for (let size = events.length; size > 0; size = isFew || size <= 4 ? size - 1 : size >> 1)
    for (let start = 0; start + size <= events.length; start += isFew || size <= 4 ? 1 : size)
      yield { ...schedule, workloadEvents: events.toSpliced(start, size) };
}

/** The event with the `nth` of the simpler payloads that its arbitrary offers. */
function simpler(plan: Plan, chosen: ChosenEvent, nth: number): ChosenEvent | undefined {
  const generated = generatedOf(plan, chosen);
  const { at, event, draw } = chosen;
  const drawn = event && draw && generated?.sources.get(event.type)?.drawn([...draw, nth]);
  return drawn && chosenAt(at, generated!, drawn.saved);
}

/** Schedules with plainer payloads. Events that were drawn alike may have to stay so, and first shrink together. */
export function* plainerPayloads(plan: Plan, schedule: Schedule): Generator<Schedule> {
  const { workloadEvents: events = [] } = schedule;
  const alike = events.map(({ draw }) => events.filter((other) => isDeepStrictEqual(other.draw, draw)));
  const together = alike.filter((group, index) => group.length > 1 && group[0] === events[index]);
  for (const group of [...together, ...events.map((one) => [one])]) {
    for (let nth = 0; group.some((one) => simpler(plan, one, nth)); nth++)
      yield {
        ...schedule,
        workloadEvents: events.map((one) => (group.includes(one) && simpler(plan, one, nth)) || one),
      };
  }
}
