import { low } from '../../../base/range.ts';
import { without } from '../../../base/without.ts';
import { crashEnds } from '../../../faults/crash.ts';
import { mayStrikeNode } from '../../../faults/scope.ts';
import { withFaults } from './faults.ts';
import type { Strategy } from './strategy.ts';

/** A node crashes just after one of a step's sends that matter, and is mostly back before anyone notices. */
export const crashAmidSends: Strategy = {
  appliesTo: ({ plan }) => plan.kinds.includes('crash'),
  change(schedule, region) {
    const { plan, run, random, interest } = region;
    const crash = plan.faults.crash!;
    const step = region.step((i) => Number(run.sendsOf(i) > 1 && mayStrikeNode(crash, run.nodeOf(i))));
    if (step === undefined) return undefined;
    const [node, sent] = [run.nodeOf(step), run.sentBy(step)];
    const sends = 1 + (random.index(sent.length - 1, (i) => interest.messages[sent[i]] / (1 + i)) ?? 0);
    // What is in flight may die with the node, and then any of the sends may be the ones that arrive.
    const arriving = crash.loseInFlight && random.some(sent, sends).filter((m) => run.log.messageNth[m] > 0);
    const cut = arriving ? { spares: arriving.map((m) => without(run.nameMessage(m), 'from')) } : { sends };
    const { downFor } = crashEnds(crash, node);
    const returns = downFor !== undefined && { downFor: random.chance(0.7) ? low(downFor) : random.evenly(downFor) };
    return withFaults(schedule, region, [{ kind: 'crash', node, at: run.nameStep(step, node), ...cut, ...returns }]);
  },
};
