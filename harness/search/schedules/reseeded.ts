import type { RandomSource } from '../../base/random-source.ts';
import { JITTERS, type Schedule } from '../../model/schedule.ts';

/** Other ordinary latencies, other random numbers, another order of ties and other pieces of bytes. */
export function reseeded(schedule: Schedule, random: RandomSource): Schedule {
  const { params, faults, workloadTimes, workloadEvents, draws, events, follow } = schedule;
  const jitter = random.pick(JITTERS);
  const seed = random.seed();
  return {
    seed,
    params,
    faults,
    ...(jitter !== 'even' && { jitter }),
    ...(random.chance(0.5) && { ties: random.seed() }),
    ...(seed % 2 === 1 && { splits: true }),
    ...(workloadTimes && { workloadTimes }),
    ...(workloadEvents && { workloadEvents }),
    ...(draws && { draws }),
    ...(events && { events }),
    ...(follow && { follow }),
  };
}
