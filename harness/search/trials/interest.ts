import { type Features, slotOf, Tier } from './features.ts';
import type { Log } from './log.ts';

/** The interest of a step that changes nothing and leads to no change, and of one that only sets a timer. */
const IDLE = 0.02;
const TIMING = 0.2;
/** A kind's interest grows with its rarity in the search, and that of each member falls with their number. */
const RARITY_POWER = 0.4;
const MEMBERS_POWER = 0.75;
/** An anomaly counts as at least this rare, even if every run has it. */
const ANOMALY_RARITY = 10;
/** How much of a step's interest passes to the step that caused it. */
const CAUSE = 0.7;

/** Scratch space for adding up by kind, without a map. Two kinds that share a slot are taken for one. */
const MASK = 4095;
const most = new Float64Array(MASK + 1);
const members = new Int32Array(MASK + 1);

/** Gives the members of each kind equal shares of the most that any has, so that a kind gains little by being frequent. */
function shareByKind(
  interest: number[],
  count: number,
  kinds: readonly number[],
  rarityOf: (index: number) => number,
): void {
  for (let i = 0; i < count; i++) most[kinds[i] & MASK] = members[kinds[i] & MASK] = 0;
  for (let i = 0; i < count; i++) {
    const slot = kinds[i] & MASK;
    members[slot]++;
    if (interest[i] > most[slot]) most[slot] = interest[i];
  }
  for (let i = 0; i < count; i++) {
    const slot = kinds[i] & MASK;
    if (members[slot] > 0)
      most[slot] *= Math.exp(RARITY_POWER * Math.log(rarityOf(i)) - MEMBERS_POWER * Math.log(members[slot]));
    members[slot] = 0;
    interest[i] = most[slot];
  }
}

/**
 * How promising each step and message of a run is as a place for a fault. What the run depended on counts: a step
 * that changed its node, and whatever led to one. So does being of a kind that few runs of the search have had.
 * Like its log, it is written over by the next run.
 */
export class Interest {
  readonly steps: number[] = [];
  readonly messages: number[] = [];
  /** Whether a step changed its node, or led to a change. */
  readonly matters: boolean[] = [];
  /** For each step, how many steps before it mattered. Distances are measured in these, so that idle traffic adds none. */
  readonly position: number[] = [];
  /** One in how many runs has a step of that kind. */
  readonly rarity: number[] = [];

  rate(log: Log, features: Features): void {
    const { stepChanged, stepMessage, stepKind, messageStep } = log;
    const { steps, messages, rarity } = this;
    for (let i = 0; i < log.steps; i++) steps[i] = stepChanged[i] ? 1 : IDLE;
    for (let m = 0; m < log.messages; m++) messages[m] = steps[messageStep[m]];
    for (let t = 0; t < log.timers; t++) {
      const setter = log.timerStep[t];
      if (stepMessage[setter] >= 0 && steps[setter] < TIMING) steps[setter] = TIMING;
    }
    for (let i = log.steps - 1; i >= 0; i--) {
      const m = stepMessage[i];
      if (m < 0) continue;
      if (steps[i] > messages[m]) messages[m] = steps[i];
      if (steps[i] > steps[messageStep[m]]) steps[messageStep[m]] = steps[i];
    }
    for (let i = 0, position = 0; i < log.steps; position += steps[i++]) {
      const slot = slotOf(Tier.step, stepKind[i]);
      this.position[i] = position;
      this.matters[i] = steps[i] === 1;
      rarity[i] = features.hits(slot) === 0 ? 1 : features.rarity(slot);
      if (log.stepAnomalous[i]) rarity[i] = Math.max(rarity[i], ANOMALY_RARITY);
    }
    shareByKind(steps, log.steps, stepKind, (i) => rarity[i]);
    shareByKind(messages, log.messages, log.messageKind, (m) => rarity[messageStep[m]]);
    // One message among many alike may be what led to a step that is like no other.
    for (let i = log.steps - 1; i >= 0; i--) {
      const m = stepMessage[i];
      if (m < 0) continue;
      if (steps[i] > messages[m]) messages[m] = steps[i];
      if (CAUSE * steps[i] > steps[messageStep[m]]) steps[messageStep[m]] = CAUSE * steps[i];
    }
  }
}
