import { delayUntil, neighbour, withFaults, withLatencies } from '../added.ts';
import { strategy } from '../strategy.ts';

/** Puts the message of one step behind the next step of its node, by a delay or else by latencies alone. */
export const swapArrivals = strategy(
  (schedule, scene) => {
    const { sites, random } = scene;
    const { stepMessage, stepAt, messageNth } = sites.log;
    const step = scene.step();
    if (step === undefined) return undefined;
    const isFirst = stepMessage[step] >= 0 && random.chance(0.5);
    const [first, second] = isFirst ? [step, neighbour(scene, step, 1)] : [neighbour(scene, step, -1), step];
    if (first === undefined || second === undefined) return undefined;
    const [overtaken, overtaking] = [stepMessage[first], stepMessage[second]];
    if (!(messageNth[overtaken] > 0)) return undefined;
    const fast = messageNth[overtaking] > 0 ? [{ ...sites.nameMessage(overtaking), latency: 'min' as const }] : [];
    return (
      withFaults(schedule, scene, delayUntil(scene, overtaken, stepAt[second] + 1)) ??
      withLatencies(schedule, [{ ...sites.nameMessage(overtaken), latency: 'max' }, ...fast])
    );
  },
  { isAimed: true, appliesTo: ({ sites }) => sites.log.messages > 0 },
);
