import { InputError } from '../base/errors.ts';
import type { Schedule } from '../model/schedule.ts';
import { completeSchedule } from '../run/run.ts';
import type { Runner } from '../run/runner.ts';
import { savedParams } from '../run/scenario/params.ts';
import { readSchedule } from '../run/schedule-file.ts';
import { fitted, requireNodes } from '../run/schedule-nodes.ts';
import type { CheckOptions } from './report/options.ts';

/** The schedule that a check is to start from. The check's own parameters take the place of those in it. */
export function startOf(runner: Runner, { from, params: fixed, exhaustive }: CheckOptions): Schedule | undefined {
  if (from === undefined) return undefined;
  if (exhaustive !== undefined)
    throw new InputError('An exhaustive search starts from no faults, so it takes no `from`.');
  const { scenario, plans } = runner;
  const saved = typeof from === 'string' ? readSchedule(from) : undefined;
  const subject = typeof from === 'string' ? from : 'The schedule of `from`';
  if (saved && saved.scenario !== scenario.name)
    throw new InputError(`${subject} belongs to another scenario: "${saved.scenario}", not "${scenario.name}".`);
  const given = saved?.schedule ?? (from as Partial<Schedule>);
  if (given.order) {
    throw new InputError(
      `${subject} fixes the order of its steps, as prove does, so there is nothing to vary or shrink. Use replay.`,
    );
  }
  const params = saved ? savedParams(scenario, saved.schedule.params) : given.params;
  const schedule = completeSchedule(scenario, { ...given, params: { ...params, ...fixed } });
  const plan = plans.for(schedule.params);
  requireNodes(plan, schedule, subject, saved?.format);
  return fitted(plan, schedule);
}
