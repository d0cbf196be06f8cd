import { low, towards } from '../../base/range.ts';
import { without } from '../../base/without.ts';
import { kindNamed, lengthOf } from '../../faults/kinds.ts';
import type { Fault } from '../../model/fault.ts';
import type { Plan } from '../../model/plan.ts';
import { type PinnedDraw, PINS, type Schedule } from '../../model/schedule.ts';
import { generatedOf } from '../../model/workload.ts';
import { byTime } from '../../world/chosen-events.ts';

export function isAmong(draws: readonly PinnedDraw[], { node, nth }: PinnedDraw): boolean {
  return draws.some((other) => other.node === node && other.nth === nth);
}

/** A schedule in which some random numbers have other values. */
export function pinning(schedule: Schedule, pins: readonly PinnedDraw[]): Schedule {
  return { ...schedule, draws: [...(schedule.draws ?? []).filter((old) => !isAmong(pins, old)), ...pins] };
}

/** A schedule with one fault fewer, in every way. A schedule for which none of these fails is minimal. */
export function* withoutOneFault(schedule: Schedule): Generator<Schedule> {
  for (const fault of schedule.faults)
    yield { ...schedule, faults: schedule.faults.filter((other) => other !== fault) };
}

function* simplerFaults(plan: Plan, fault: Fault): Generator<Fault> {
  // What a script has done need not fit the fault model.
  if (fault.script) return;
  yield* kindNamed(fault.kind).simpler?.(fault, plan.faults[fault.kind]!) ?? [];
  if ('nth' in fault) for (const nth of towards(fault.nth ?? 1, 1)) yield { ...fault, nth };
  if ('at' in fault) {
    const { at } = fault;
    if (typeof at === 'number') for (const earlier of towards(at, 0)) yield { ...fault, at: earlier };
    else for (const nth of towards(at.nth, 1)) yield { ...fault, at: { ...at, nth } };
  }
  const length = lengthOf(plan, fault);
  if (length) for (const value of towards(length.value, low(length.range))) yield { ...fault, [length.field]: value };
}

/** Schedules with fewer faults: large cuts first. */
export function* fewerFaults(schedule: Schedule): Generator<Schedule> {
  const { faults } = schedule;
  for (let size = faults.length; size > 1; size >>= 1) {
    for (let start = 0; start + size <= faults.length; start += size) {
      yield { ...schedule, faults: faults.toSpliced(start, size) };
    }
  }
  yield* withoutOneFault(schedule);
}

/** Schedules whose workload comes sooner: all of it from some event on, which keeps a race together, or one event. */
function* earlierWorkload(plan: Plan, schedule: Schedule): Generator<Schedule> {
  const { workloadTimes = [], workloadEvents: events = [], faults } = schedule;
  if (workloadTimes.length !== plan.workloadRanges.length) return;
  const times = [...workloadTimes, ...events.map(({ at }) => at)];
  const earliest = [...plan.workloadRanges, ...events.map((one) => generatedOf(plan, one) ?? one)].map(({ at }) =>
    low(at),
  );
  const withTimes = (all: readonly number[]): Schedule => ({
    ...schedule,
    ...(workloadTimes.length > 0 && { workloadTimes: all.slice(0, workloadTimes.length) }),
    ...(events.length > 0 && {
      workloadEvents: byTime(events.map((one, index) => ({ ...one, at: all[workloadTimes.length + index] }))),
    }),
  });
  for (const from of new Set(times.toSorted((a, b) => a - b))) {
    // A chosen event may need the one before it.
    const floor = events.findLast(({ at }) => at < from)?.at ?? 0;
    const room = Math.min(
      from - floor,
      ...times.map((time, index) => (time < from ? Infinity : time - earliest[index])),
    );
    for (const left of towards(room, 0)) {
      const shift = (time: number): number => (time < from ? time : time - room + left);
      const shifted = faults.map((fault) =>
        'at' in fault && typeof fault.at === 'number' ? { ...fault, at: shift(fault.at) } : fault,
      );
      yield { ...withTimes(times.map(shift)), faults: shifted };
    }
  }
  for (const [index, time] of times.entries())
    for (const sooner of towards(time, earliest[index])) yield withTimes(times.with(index, sooner));
}

/** Schedules that are easier to tell: plainer timing, and earlier, shorter and plainer faults. */
export function* plainer(plan: Plan, schedule: Schedule): Generator<Schedule> {
  const { faults } = schedule;
  for (const list of PINS) {
    const pins = schedule[list] ?? [];
    if (pins.length > 0) yield without(schedule, list);
    for (let i = 0; pins.length > 1 && i < pins.length; i++) yield { ...schedule, [list]: pins.toSpliced(i, 1) };
  }
  if (schedule.ties !== undefined) yield without(schedule, 'ties');
  if (schedule.splits) yield without(schedule, 'splits');
  if (schedule.jitter) yield without(schedule, 'jitter');
  yield* earlierWorkload(plan, schedule);
  for (const [index, fault] of faults.entries()) {
    for (const simpler of simplerFaults(plan, fault)) yield { ...schedule, faults: faults.with(index, simpler) };
  }
}

/**
 * A schedule for a smaller cluster, if its faults name nodes that this lacks: each node is replaced by the one that is
 * as far from the last of its machine.
 */
export function moved(schedule: Schedule, from: Plan, to: Plan): Schedule | undefined {
  let needed = false;
  const idsOf = ({ nodes }: Plan, hash: number): string[] =>
    nodes.filter(({ chart }) => chart.hash === hash).map(({ id }) => id);
  const move = (id: string): string => {
    const node = from.byId.get(id);
    if (!node) return id;
    needed ||= !to.byId.has(id);
    const [before, after] = [idsOf(from, node.chart.hash), idsOf(to, node.chart.hash)];
    return after[Math.max(0, before.indexOf(id) + after.length - before.length)] ?? id;
  };
  const faults = JSON.parse(JSON.stringify(schedule.faults), (key, value: unknown) => {
    if (key === 'nodes' || key === 'others') return [...new Set((value as string[]).map(move))];
    return typeof value === 'string' && ['node', 'from', 'to', 'by'].includes(key) ? move(value) : value;
  }) as Fault[];
  return needed ? { ...schedule, faults } : undefined;
}
