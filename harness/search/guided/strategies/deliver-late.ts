// A late message does harm where its receiver has moved on, and has lost or never had what should turn it down.

import { high, low } from '../../../base/range.ts';
import { crashEnds } from '../../../faults/crash.ts';
import { mayStrikeNode } from '../../../faults/scope.ts';
import type { Fault } from '../../../model/fault.ts';
import type { Region } from '../region.ts';
import { delayUntil, duplicateOf, losing, roomFor, withFaults } from './faults.ts';
import type { Strategy } from './strategy.ts';

/** A message that a fault has kept back already is this much likelier, since all until its arrival stays as it was. */
const WITHHELD = 12;
/** Such a message counts as at least this near the anchor. */
const LEAST_NEARNESS = 0.2;

interface Lateness {
  readonly message: number;
  /** The steps that changed its receiver after it was due, up to the one that it is to follow. */
  readonly overtakers: readonly number[];
}

/** Faults that weaken the receiver, and when the late message is to arrive after them. */
type Prelude = (region: Region, lateness: Lateness) => { faults: Fault[]; time: number };

const justAfter = ({ run }: Region, { overtakers }: Lateness): number => run.log.stepAt[overtakers.at(-1)!] + 1;

const nothing: Prelude = (region, lateness) => ({ faults: [], time: justAfter(region, lateness) });

/** The receiver restarts as quickly as it can. Most of what it would miss meanwhile comes after the late message. */
const restart: Prelude = (region, lateness) => {
  const { plan, run, interest, random } = region;
  const step = lateness.overtakers.at(-1)!;
  const node = run.nodeOf(step);
  const setting = plan.faults.crash;
  const range =
    setting && step < run.windowEnd && mayStrikeNode(setting, node) ? crashEnds(setting, node).downFor : undefined;
  if (range === undefined) return nothing(region, lateness);
  const crash: Fault = { kind: 'crash', node, at: run.nameStep(step, node), downFor: low(range) };
  const time = justAfter(region, lateness) + low(range);
  const missed = run
    .arrivalsAfter(step, time)
    .filter((m) => m !== lateness.message && interest.matters[run.log.messageHandled[m]]);
  const held = missed.filter(() => random.chance(0.6)).flatMap((m) => delayUntil(region, m, time + 1));
  return { faults: [crash, ...held], time };
};

/** The receiver misses one of the messages that came before the last. */
const gap: Prelude = (region, lateness) => {
  const { stepMessage, messageNth } = region.run.log;
  const earlier = lateness.overtakers.slice(0, -1).map((step) => stepMessage[step]);
  const lost = region.plan.faults.drop ? earlier.filter((m) => messageNth[m] > 0) : [];
  const faults = region.random.some(lost, 1).map((m): Fault => ({ kind: 'drop', ...region.run.nameMessage(m) }));
  return { faults, time: justAfter(region, lateness) };
};

/** The receiver first gets a copy of a message that changed it, mostly the one that the same sender sent before. */
const repetition: Prelude = (region, lateness) => {
  const { stepAt, stepNode, stepChanged, stepMessage, messageStep, messageTo } = region.run.log;
  const { message, overtakers } = lateness;
  const [time, sent] = [justAfter(region, lateness), messageStep[message]];
  const reach = high(region.plan.faults.delay!.by);
  const step = region.random.index(overtakers.at(-1)!, (i, m = stepMessage[i]) =>
    m >= 0 && m !== message && stepNode[i] === messageTo[message] && stepChanged[i] && time - stepAt[i] < reach
      ? (stepNode[messageStep[m]] === stepNode[sent] ? 5 : 1) / (1 + Math.abs(stepAt[sent] - stepAt[i]))
      : 0,
  );
  if (step === undefined) return nothing(region, lateness);
  const faults = [...duplicateOf(region, stepMessage[step]), ...delayUntil(region, stepMessage[step], time)];
  return { faults, time: time + 1 };
};

const PRELUDES = [nothing, restart, gap, repetition];

/** Has a message, or a copy of it, arrive just after a later step that changed its receiver. */
export const deliverLate: Strategy = {
  appliesTo: ({ plan }) => plan.kinds.includes('delay'),
  change(schedule, region) {
    const { plan, run, random, interest } = region;
    const { log } = run;
    const { stepNode, stepChanged, stepMessage, messageStep, messageNth, messageDropped, messageHandled } = log;
    const isWithheld = (m: number): boolean => messageHandled[m] < 0 || run.isDelayed(m);
    const message = random.index(run.windowEndMessage, (m) => {
      if (messageNth[m] === 0 && messageDropped[m] === 0) return 0;
      const nearness = region.nearness(messageStep[m]);
      return interest.messages[m] * (isWithheld(m) ? WITHHELD * Math.max(LEAST_NEARNESS, nearness) : nearness);
    });
    if (message === undefined) return undefined;

    const due = log.messageAt[message] - log.messageDelay[message];
    const changes: number[] = [];
    const end = log.firstStepAfter(due + high(plan.faults.delay!.by) - 1);
    for (let i = log.firstStepAfter(due - 1); i < end; i++)
      if (stepNode[i] === log.messageTo[message] && stepChanged[i] && stepMessage[i] !== message) changes.push(i);
    const last = random.index(changes.length, (i) => interest.steps[changes[i]] / Math.sqrt(1 + i));
    if (last === undefined) return undefined;

    const mayRepeat = roomFor(schedule, plan, 'duplicate') > 0;
    const prelude = random.weighted(PRELUDES, (one) =>
      one === gap ? 2 * Math.min(1, last) : one === repetition ? Number(mayRepeat) : one === restart ? 1.4 : 1,
    )!;
    const { faults, time } = prelude(region, { message, overtakers: changes.slice(0, last + 1) });
    const delay = delayUntil(region, message, time);
    if (delay.length === 0) return undefined;
    if (!isWithheld(message) && random.chance(0.2)) faults.push(...duplicateOf(region, message));
    else if (!isWithheld(message) && random.chance(0.7)) {
      // It matters only if the rest of its broadcast has not done the job.
      const siblings = run.siblingsOf(message).filter((m) => messageStep[m] === messageStep[message]);
      faults.push(...losing(schedule, region, random.some(siblings, Math.max(1, siblings.length - random.below(2)))));
    }
    return withFaults(schedule, region, [...faults, ...delay]);
  },
};
