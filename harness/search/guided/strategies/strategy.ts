import type { Schedule } from '../../../model/schedule.ts';
import type { LoggedRun } from '../../trials/logged-run.ts';
import type { Region } from '../region.ts';

/** A way to make one change to the schedule of a run that has been seen. */
export interface Strategy {
  /** False if it has nothing to work with anywhere in the run. */
  appliesTo(run: LoggedRun): boolean;
  /** Undefined if it finds no place for its change. */
  change(schedule: Schedule, region: Region): Schedule | undefined;
}
