import { type Features, slotOf, Tier } from './features.ts';
import type { Log } from './log.ts';

/** The interest of a step that changes nothing and leads to no change, and of one that only sets a timer. */
const IDLE = 0.02;
const TIMING = 0.2;

/** Shares out each kind's interest, the most that any of its members has, so that a kind gains little by being frequent. */
function byKind(count: number, kinds: readonly number[], interest: readonly number[]): number[] {
  const totals = new Map<number, { most: number; members: number; share: number }>();
  const members = [];
  for (let i = 0; i < count; i++) {
    let total = totals.get(kinds[i]);
    if (!total) totals.set(kinds[i], (total = { most: 0, members: 0, share: 0 }));
    total.most = Math.max(total.most, interest[i]);
    total.members++;
    members.push(total);
  }
  for (const total of totals.values()) total.share = total.most / total.members ** SHARE;
  return members.map(({ share }) => share);
}
const SHARE = 0.75;
const RARE = 0.4;

/**
 * How promising each step and message of a run is as a place for a fault. What the run depended on counts: a step
 * that changed its node, and whatever led to one. So does being of a kind that few runs of the search have had.
 */
export class Interest {
  readonly steps: number[];
  readonly messages: number[];
  /** For each step, how many steps before it mattered. Distances are measured in these, so that idle traffic adds none. */
  readonly position: number[] = [];
  readonly rarity: number[] = [];
  /** Whether a step changed its node, or led to a change. */
  readonly matters: boolean[];

  constructor(log: Log, features: Features) {
    const { stepChanged, stepMessage, stepKind, messageStep } = log;
    const rarityOf = (slot: number): number => (features.hits(slot) === 0 ? 1 : features.rarity(slot));
    const step: number[] = [];
    const message: number[] = [];
    for (let i = 0; i < log.steps; i++) step.push(stepChanged[i] ? 1 : IDLE);
    for (let m = 0; m < log.messages; m++) message.push(stepChanged[messageStep[m]] ? 1 : IDLE);
    for (let t = 0; t < log.timers; t++) {
      const setter = log.timerStep[t];
      if (stepMessage[setter] >= 0) step[setter] = Math.max(step[setter], TIMING);
    }
    for (let i = log.steps - 1; i >= 0; i--) {
      const m = stepMessage[i];
      if (m < 0) continue;
      message[m] = Math.max(message[m], step[i]);
      step[messageStep[m]] = Math.max(step[messageStep[m]], step[i]);
    }
    for (let i = 0, position = 0; i < log.steps; i++) {
      this.position.push(position);
      position += step[i];
      this.rarity.push(rarityOf(slotOf(Tier.step, stepKind[i])));
    }
    this.matters = step.map((interest) => interest === 1);
    const boost = this.rarity.map((rarity) => (rarity < 1.5 ? 1 : rarity ** RARE));
    this.steps = byKind(log.steps, stepKind, step).map((share, i) => share * boost[i]);
    this.messages = byKind(log.messages, log.messageKind, message).map((share, m) => share * boost[messageStep[m]]);
  }
}
