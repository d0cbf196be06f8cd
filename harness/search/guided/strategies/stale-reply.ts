import { high } from '../../../base/range.ts';
import type { Log } from '../../trials/log.ts';
import { delayUntil, duplicateOf, losing, withFaults } from './faults.ts';
import type { Strategy } from './strategy.ts';

/** If a step handled a reply, the request of its own node that led to it. Otherwise -1. */
function requestOf({ stepMessage, stepNode, messageStep }: Log, step: number): number {
  const request = stepMessage[step] < 0 ? -1 : stepMessage[messageStep[stepMessage[step]]];
  return request >= 0 && stepNode[messageStep[request]] === stepNode[step] ? request : -1;
}

/** By sender, the latest message like `reply` that was sent in the time `reach` before a step. */
function repliesBefore(log: Log, reply: number, step: number, reach: number): Map<number, number> {
  const { stepAt, stepNode, messageStep, messageTo, messageType, messageNth, messageDropped } = log;
  const bySender = new Map<number, number>();
  for (let m = reply; m >= 0 && stepAt[step] - stepAt[messageStep[m]] < reach; m--) {
    const sender = stepNode[messageStep[m]];
    const isLike = messageTo[m] === messageTo[reply] && messageType[m] === messageType[reply];
    if (isLike && messageStep[m] < step && messageNth[m] + messageDropped[m] > 0 && !bySender.has(sender))
      bySender.set(sender, m);
  }
  return bySender;
}

/**
 * Has one or two replies to an earlier request arrive just after a node has asked again, where they may pass for new.
 * Mostly the new request is lost, for all receivers or all but one, so that nothing makes the old replies true.
 */
export const staleReply: Strategy = {
  appliesTo: ({ plan }) => plan.kinds.includes('delay'),
  change(schedule, region) {
    const { plan, run, random } = region;
    const { log } = run;
    const { stepMessage, stepAt, stepChanged, messageType, messageStep, messageTo, messageNth, messageHandled } = log;
    const step = region.step((i) => Number(stepChanged[i] && requestOf(log, i) >= 0));
    if (step === undefined) return undefined;
    const request = requestOf(log, step);
    const asking = messageStep[request];
    const replies = repliesBefore(log, stepMessage[step], asking, high(plan.faults.delay!.by));
    const senders = random.some([...replies.keys()], random.pick([1, 2]));
    if (senders.length === 0) return undefined;

    const requests = run.sentBy(asking).filter((m) => messageType[m] === messageType[request] && messageNth[m] > 0);
    const sparesOne = requests.length > 1 && random.chance(senders.length === 1 ? 0.8 : 0.4);
    const spared = sparesOne ? random.pick(requests.filter((m) => !senders.includes(messageTo[m]))) : undefined;
    const lost = random.chance(0.8) ? requests.filter((m) => m !== spared) : [];
    // A copy leaves the earlier round as it was.
    const copies = random.chance(0.7);
    const late = senders.flatMap((sender) => {
      const reply = replies.get(sender)!;
      const isCopied = copies && messageHandled[reply] >= 0 && stepChanged[messageHandled[reply]];
      return [...(isCopied ? duplicateOf(region, reply) : []), ...delayUntil(region, reply, stepAt[asking] + 1)];
    });
    return withFaults(schedule, region, [...late, ...losing(schedule, region, lost)]);
  },
};
