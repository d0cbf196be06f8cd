import type { Strategy } from './strategy.ts';

/** Moves a workload event within its range. */
export const moveInput: Strategy = {
  appliesTo: ({ plan }) => plan.workloadRanges.length > 0,
  change(schedule, region) {
    const { plan, random } = region;
    const index = random.below(plan.workloadRanges.length);
    const time = region.timeFor(plan.workloadRanges[index]);
    return { ...schedule, workloadTimes: schedule.workloadTimes!.with(index, time) };
  },
};
