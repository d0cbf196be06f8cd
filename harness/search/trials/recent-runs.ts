import type { Schedule } from '../../model/schedule.ts';
import type { LoggedRun } from './logged-run.ts';

/** A log keeps the nodes of its run alive, with their modules. */
const MAX_RUNS = 32;
const MAX_STEPS = 200_000;

/** The runs that a thread has lately built on, by their schedules. */
export class RecentRuns<T extends { readonly run: LoggedRun }> {
  private readonly runs = new Map<string, T>();

  get(schedule: Schedule): T | undefined {
    return this.runs.get(JSON.stringify(schedule));
  }

  keep(schedule: Schedule, made: T): void {
    const { runs } = this;
    const key = JSON.stringify(schedule);
    runs.delete(key);
    runs.set(key, made);
    while (runs.size > Math.min(MAX_RUNS, MAX_STEPS / made.run.log.steps)) runs.delete(runs.keys().next().value!);
  }
}
