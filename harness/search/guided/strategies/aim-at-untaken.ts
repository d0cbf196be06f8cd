import { Chart } from '../../../actors/chart/chart.ts';
import type { RandomSource } from '../../../base/random-source.ts';
import { clamp, high } from '../../../base/range.ts';
import { fits, type Transition } from '../../../model/outline.ts';
import type { Schedule } from '../../../model/schedule.ts';
import { belongsTo, chosenAt } from '../../../model/workload.ts';
import { byTime, openEvents, payloadSeed } from '../../../world/chosen-events.ts';
import type { LoggedRun } from '../../trials/logged-run.ts';

/**
 * Finds a transition that no run has taken, and a step of this run after which its node could have taken it. The user's
 * events stop there. The next is the one that it is for, unless it waits for something else, such as a timer or a failure.
 */
export function aimAtUntaken(
  schedule: Schedule,
  { plan, log }: LoggedRun,
  isUntaken: (transition: Transition) => boolean,
  random: RandomSource,
): { schedule: Schedule; anchor: number; mayNeedFault?: true } | undefined {
  const generated = random.pick(plan.generated);
  const { chart, index: node } = plan.byId.get(generated.to)!;
  const untaken = chart instanceof Chart ? [...chart.transitions.values()].filter(isUntaken) : [];
  const mayTake = (step: number, { source }: Transition): boolean =>
    log.stepNode[step] === node && (source === '' || log.stepAfter[step]?.paths.includes(source) === true);
  const steps = log.firstStepAfter(high(generated.at));
  for (const transition of random.some(untaken, Infinity)) {
    const anchor = random.index(steps, (step) => Number(mayTake(step, transition)));
    if (anchor === undefined) continue;
    const kept = schedule.workloadEvents!.filter(
      (one, index) => !belongsTo(one, generated) || log.chosenSteps[index] <= anchor,
    );
    const types = [...generated.sources.keys()].filter((type) => fits(type, transition.event));
    if (types.length === 0) return { schedule: { ...schedule, workloadEvents: kept }, anchor, mayNeedFault: true };
    const at = clamp(generated.at, log.stepAt[anchor] + (log.chosenSteps.includes(anchor) ? random.below(2) : 1));
    const room = generated.max - kept.filter((one) => belongsTo(one, generated)).length - 1;
    if (room < 0) continue;
    const wanted = { event: { type: random.pick(types) }, isDrawn: true, draw: [payloadSeed(kept, random)] };
    const added = [chosenAt(at, generated, wanted), ...openEvents(generated, at, room, random)];
    return { schedule: { ...schedule, workloadEvents: byTime([...kept, ...added]) }, anchor };
  }
  return undefined;
}
