import type { RandomSource } from '../../base/random-source.ts';
import { JITTERS, type Schedule } from '../../model/schedule.ts';

/** Other ordinary latencies, other random numbers and another order of ties. */
export function reseeded(schedule: Schedule, random: RandomSource): Schedule {
  const { params, faults, workloadTimes, draws, events, follow } = schedule;
  const jitter = random.pick(JITTERS);
  return {
    seed: random.seed(),
    params,
    faults,
    ...(jitter !== 'even' && { jitter }),
    ...(random.chance(0.5) && { ties: random.seed() }),
    ...(workloadTimes && { workloadTimes }),
    ...(draws && { draws }),
    ...(events && { events }),
    ...(follow && { follow }),
  };
}
