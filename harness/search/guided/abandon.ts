// Takes away what could make up for a step: what its node was waiting for is cut off, or the node is isolated or
// crashed, so that the others have to go on from what the step left them.

import { high } from '../../base/range.ts';
import { crashEnds } from '../../faults/crash.ts';
import { mayStrikeNode } from '../../faults/scope.ts';
import type { Fault } from '../../model/fault.ts';
import type { Scene } from './places.ts';

/** The latest earlier step in which the same node sent something that mattered, or -1. */
function askingStep({ sites, interest }: Scene, step: number): number {
  const { stepNode } = sites.log;
  const asks = (i: number): boolean => stepNode[i] === stepNode[step] && sites.sendsOf(i) > 0 && interest.matters[i];
  let asking = step - 1;
  while (asking >= 0 && !asks(asking)) asking--;
  return asking;
}

function cutOff(scene: Scene, step: number): Fault[] {
  const { plan, sites, random, places } = scene;
  const { partition, drop } = plan.faults;
  const { stepAt, stepNode, messageNth } = sites.log;
  const node = sites.nodeOf(step);
  const asking = askingStep(scene, step);
  const sent = asking < 0 ? [] : sites.sentBy(asking).filter((m) => messageNth[m] > 0);
  const count = random.chance(0.5) ? Math.max(1, sent.length - 1) : 1 + random.below(sent.length);
  const unheard = random.some(sent, count).map((m) => sites.nameMessage(m));
  const choice = random.fraction();
  if (!partition || !mayStrikeNode(partition, node) || choice > 0.6) {
    return drop ? unheard.map((name) => ({ kind: 'drop', ...name })) : [];
  }
  const early = unheard.length > 0 && choice < 0.35;
  const from = early ? asking : step;
  const sides = early && {
    others: unheard.map(({ to }) => to),
    ...(partition.oneWay !== false && { oneWay: 'out' as const }),
  };
  const length = random.chance(0.5) ? high(partition.for) : places.length(partition.for, stepAt[from], stepNode[step]);
  return [{ kind: 'partition', nodes: [node], ...sides, at: sites.nameStep(from, node), for: length }];
}

function crashAt({ plan, sites, random }: Scene, step: number): Fault[] {
  const node = sites.nodeOf(step);
  if (!plan.faults.crash || !mayStrikeNode(plan.faults.crash, node)) return [];
  const { downFor } = crashEnds(plan.faults.crash, node);
  const cut = sites.sendsOf(step) > 1 && random.chance(0.7) && { sends: 1 + random.below(sites.sendsOf(step) - 1) };
  const returns = downFor !== undefined && { downFor: random.chance(0.4) ? high(downFor) : random.bySize(downFor) };
  return [{ kind: 'crash', node, at: sites.nameStep(step, node), ...cut, ...returns }];
}

/** The step's own message is lost, and so is what follows it for a while, so that its sender has acted alone. */
function preempt({ plan, sites, random }: Scene, step: number): Fault[] {
  const { partition, drop } = plan.faults;
  const { stepMessage, messageStep, messageNth } = sites.log;
  const message = stepMessage[step];
  const node = sites.nodeOf(step);
  if (!(messageNth[message] > 0)) return [];
  if (!partition || !mayStrikeNode(partition, node) || random.chance(0.2))
    return drop ? [{ kind: 'drop', ...sites.nameMessage(message) }] : [];
  const length = random.chance(0.5) ? high(partition.for) : random.evenly(partition.for);
  return [{ kind: 'partition', nodes: [node], at: sites.nameStep(messageStep[message], node), for: length }];
}

export function abandon(scene: Scene, step: number): Fault[] {
  if (scene.random.chance(0.2)) return preempt(scene, step);
  const choice = scene.random.fraction();
  return [...(choice < 0.75 ? cutOff(scene, step) : []), ...(choice > 0.45 ? crashAt(scene, step) : [])];
}
