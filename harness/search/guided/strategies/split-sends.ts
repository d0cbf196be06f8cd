// Strategies that take all the sends of one step as one target, so that its receivers come to know different things.

import { low } from '../../../base/range.ts';
import { without } from '../../../base/without.ts';
import { crashEnds } from '../../../faults/crash.ts';
import { mayStrikeNode } from '../../../faults/scope.ts';
import { delayUntil, losing, withFaults } from '../added.ts';
import { strategy } from '../strategy.ts';

/** Some of the sends of a step arrive as usual, and the others are lost or late. */
export const splitSends = strategy(
  (schedule, scene) => {
    const { plan, sites, random, places } = scene;
    const { messageNth, messageAt, messageDelay, messageTo } = sites.log;
    const step = scene.step((i) => Number(sites.sendsOf(i) > 1));
    if (step === undefined) return undefined;
    const sent = sites.sentBy(step).filter((m) => messageNth[m] > 0 && !sites.isDelayed(m));
    const missed = random.some(sent, random.chance(0.6) ? Math.max(1, sent.length - 1) : 1 + random.below(sent.length));
    const { delay, drop, partition } = plan.faults;
    const lateShare = drop || partition ? random.pick([0, 0.5, 0.5, 1]) : 1;
    const late = delay ? missed.filter(() => random.chance(lateShare)) : [];
    const lost = missed.filter((m) => !late.includes(m));
    const delays = late.flatMap((m) => {
      const due = messageAt[m] - messageDelay[m];
      return delayUntil(scene, m, due + places.length(delay!.by, due, messageTo[m], true));
    });
    return withFaults(schedule, scene, [...delays, ...losing(schedule, scene, lost)]);
  },
  { isAimed: true, appliesTo: ({ plan: { faults } }) => Boolean(faults.delay ?? faults.drop ?? faults.partition) },
);

/** A node crashes just after one of a step's sends that matter, and is mostly back before anyone notices. */
export const crashAmidSends = strategy(
  (schedule, scene) => {
    const { plan, sites, random, interest } = scene;
    const crash = plan.faults.crash!;
    const step = scene.step((i) => Number(sites.sendsOf(i) > 1 && mayStrikeNode(crash, sites.nodeOf(i))));
    if (step === undefined) return undefined;
    const [node, sent] = [sites.nodeOf(step), sites.sentBy(step)];
    const sends = 1 + (random.index(sent.length - 1, (i) => interest.messages[sent[i]] / (1 + i)) ?? 0);
    // What is in flight may die with the node, and then any of the sends may be the ones that arrive.
    const arriving = crash.loseInFlight && random.some(sent, sends).filter((m) => sites.log.messageNth[m] > 0);
    const cut = arriving ? { spares: arriving.map((m) => without(sites.nameMessage(m), 'from')) } : { sends };
    const { downFor } = crashEnds(crash, node);
    const returns = downFor !== undefined && { downFor: random.chance(0.7) ? low(downFor) : random.evenly(downFor) };
    return withFaults(schedule, scene, [{ kind: 'crash', node, at: sites.nameStep(step, node), ...cut, ...returns }]);
  },
  { isAimed: true, appliesTo: ({ plan }) => plan.kinds.includes('crash') },
);
