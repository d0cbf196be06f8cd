import { mayStrikeNode } from '../../../faults/scope.ts';
import { delayUntil, neighbour, quickRestart, withFaults } from '../added.ts';
import { strategy } from '../strategy.ts';

/** Asks what a step owed to its node's memory: restarts the node just before it, and holds back what it would miss. */
export const restartBefore = strategy(
  (schedule, scene) => {
    const { plan, sites, random, interest } = scene;
    const { stepAt, stepMessage, messageHandled } = sites.log;
    const step = scene.step((i) => Number(mayStrikeNode(plan.faults.crash!, sites.nodeOf(i))));
    const previous = step === undefined ? undefined : neighbour(scene, step, -1);
    const crash = previous === undefined ? undefined : quickRestart(scene, previous);
    if (step === undefined || previous === undefined || !crash) return undefined;
    const back = stepAt[previous] + crash.downFor;
    const missed = sites.arrivalsAfter(previous, back);
    const held = [
      ...missed.filter((m) => m === stepMessage[step]),
      ...missed.filter((m) => m !== stepMessage[step] && interest.matters[messageHandled[m]] && random.chance(0.5)),
    ];
    return withFaults(schedule, scene, [crash, ...held.flatMap((m, order) => delayUntil(scene, m, back + 1 + order))]);
  },
  { isAimed: true, appliesTo: ({ plan }) => plan.kinds.includes('crash') },
);
