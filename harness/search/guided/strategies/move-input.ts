import type { Strategy } from './strategy.ts';

/** Moves a workload event within its range: to an end, beside a step, past a timer or anywhere. */
export const moveInput: Strategy = {
  appliesTo: ({ plan }) => plan.workloadRanges.length > 0,
  change(schedule, region) {
    const { plan, random } = region;
    const index = random.below(plan.workloadRanges.length);
    const { at, to } = plan.workloadRanges[index];
    const time = random.chance(0.2) ? random.evenly(at) : region.length(at, 0, plan.byId.get(to)!.index, true);
    return { ...schedule, workloadTimes: schedule.workloadTimes!.with(index, time) };
  },
};
