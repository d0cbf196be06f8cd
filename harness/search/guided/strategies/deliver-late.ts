// A late message does harm where its receiver has moved on, and has lost or never had what should turn it down.

import { high } from '../../../base/range.ts';
import type { Fault } from '../../../model/fault.ts';
import { copyOf, delayUntil, losing, quickRestart, roomFor, withFaults } from '../added.ts';
import { type Scene, strategy } from '../strategy.ts';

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
type Prelude = (scene: Scene, lateness: Lateness) => { faults: Fault[]; time: number };

const justAfter = ({ sites }: Scene, { overtakers }: Lateness): number => sites.log.stepAt[overtakers.at(-1)!] + 1;

const nothing: Prelude = (scene, lateness) => ({ faults: [], time: justAfter(scene, lateness) });

/** The receiver restarts. Most of what it would miss meanwhile comes after the late message. */
const restart: Prelude = (scene, lateness) => {
  const step = lateness.overtakers.at(-1)!;
  const crash = quickRestart(scene, step);
  if (!crash) return nothing(scene, lateness);
  const time = justAfter(scene, lateness) + crash.downFor;
  const missed = scene.sites
    .arrivalsAfter(step, time)
    .filter((m) => m !== lateness.message && scene.interest.matters[scene.sites.log.messageHandled[m]]);
  const held = missed.filter(() => scene.random.chance(0.6)).flatMap((m) => delayUntil(scene, m, time + 1));
  return { faults: [crash, ...held], time };
};

/** The receiver misses one of the messages that came before the last. */
const gap: Prelude = (scene, lateness) => {
  const { stepMessage, messageNth } = scene.sites.log;
  const earlier = lateness.overtakers.slice(0, -1).map((step) => stepMessage[step]);
  const lost = scene.plan.faults.drop ? earlier.filter((m) => messageNth[m] > 0) : [];
  const faults = scene.random.some(lost, 1).map((m): Fault => ({ kind: 'drop', ...scene.sites.nameMessage(m) }));
  return { faults, time: justAfter(scene, lateness) };
};

/** The receiver first gets a copy of a message that changed it, mostly the one that the same sender sent before. */
const repetition: Prelude = (scene, lateness) => {
  const { stepAt, stepNode, stepChanged, stepMessage, messageStep, messageTo } = scene.sites.log;
  const { message, overtakers } = lateness;
  const [time, sent] = [justAfter(scene, lateness), messageStep[message]];
  const reach = high(scene.plan.faults.delay!.by);
  const step = scene.random.index(overtakers.at(-1)!, (i, m = stepMessage[i]) =>
    m >= 0 && m !== message && stepNode[i] === messageTo[message] && stepChanged[i] && time - stepAt[i] < reach
      ? (stepNode[messageStep[m]] === stepNode[sent] ? 5 : 1) / (1 + Math.abs(stepAt[sent] - stepAt[i]))
      : 0,
  );
  if (step === undefined) return nothing(scene, lateness);
  const faults = [...copyOf(scene, stepMessage[step]), ...delayUntil(scene, stepMessage[step], time)];
  return { faults, time: time + 1 };
};

const PRELUDES = [nothing, restart, gap, repetition];

/** Has a message, or a copy of it, arrive just after a later step that changed its receiver. */
export const deliverLate = strategy(
  (schedule, scene) => {
    const { plan, sites, random, interest, region } = scene;
    const { log } = sites;
    const { stepNode, stepChanged, stepMessage, messageStep, messageNth, messageDropped, messageHandled } = log;
    const isWithheld = (m: number): boolean => messageHandled[m] < 0 || sites.isDelayed(m);
    const message = random.index(sites.earlyMessages, (m) => {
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
    const { faults, time } = prelude(scene, { message, overtakers: changes.slice(0, last + 1) });
    const delay = delayUntil(scene, message, time);
    if (delay.length === 0) return undefined;
    if (!isWithheld(message) && random.chance(0.2)) faults.push(...copyOf(scene, message));
    else if (!isWithheld(message) && random.chance(0.7)) {
      // It matters only if the rest of its broadcast has not done the job.
      const fellows = sites.fellowsOf(message).filter((m) => messageStep[m] === messageStep[message]);
      faults.push(...losing(schedule, scene, random.some(fellows, Math.max(1, fellows.length - random.below(2)))));
    }
    return withFaults(schedule, scene, [...faults, ...delay]);
  },
  { appliesTo: ({ plan }) => plan.kinds.includes('delay') },
);
