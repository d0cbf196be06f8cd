import { type Features, slotOf, Tier } from '../trials/features.ts';
import type { Log } from '../trials/log.ts';

/** The interest of a step that changes nothing and leads to no change, and of one that only sets a timer. */
const IDLE = 0.02;
const TIMING = 0.2;
/** A kind's interest grows with its rarity in the search, and that of each member falls with their number. */
const RARITY_POWER = 0.4;
const MEMBERS_POWER = 0.75;
/** How much of a step's interest passes to the step that caused it. */
const CAUSE = 0.7;

/** Scratch space for adding up by kind, without a map. Two kinds that share a slot are taken for one. */
const MASK = 4095;
const most = new Float64Array(MASK + 1);
const members = new Int32Array(MASK + 1);

/** Gives the members of each kind equal shares of the most that any has, so that a kind gains little by being frequent. */
function shareByKind(interest: number[], kinds: readonly number[], rarityOf: (index: number) => number): void {
  const count = interest.length;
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

/** How promising each step and message of a run is as a place for a fault. */
export interface Interest {
  readonly steps: readonly number[];
  readonly messages: readonly number[];
  /** Whether a step changed its node, or led to a change. */
  readonly matters: readonly boolean[];
  /** For each step, how many steps before it mattered. Distances are measured in these, so that idle traffic adds none. */
  readonly position: readonly number[];
  /** One in how many runs has a step of that kind. */
  readonly rarity: readonly number[];
}

/**
 * What the run depended on counts: a step that changed its node, and whatever led to one. So does being of a kind that
 * few runs of the search have had.
 */
export function interestOf(log: Log, features: Features): Interest {
  const { stepChanged, stepMessage, stepKind, messageStep } = log;
  const steps: number[] = [];
  const messages: number[] = [];
  /** Passes each step's interest to the message that it handled, and a share of it to the step that sent that. */
  const passToCauses = (share: number): void => {
    for (let i = log.steps - 1; i >= 0; i--) {
      const m = stepMessage[i];
      if (m < 0) continue;
      if (steps[i] > messages[m]) messages[m] = steps[i];
      if (share * steps[i] > steps[messageStep[m]]) steps[messageStep[m]] = share * steps[i];
    }
  };
  for (let i = 0; i < log.steps; i++) steps[i] = stepChanged[i] ? 1 : IDLE;
  for (let m = 0; m < log.messages; m++) messages[m] = steps[messageStep[m]];
  for (let t = 0; t < log.timers; t++) {
    const setter = log.timerStep[t];
    if (stepMessage[setter] >= 0 && steps[setter] < TIMING) steps[setter] = TIMING;
  }
  passToCauses(1);
  const matters = steps.map((interest) => interest === 1);
  const position: number[] = [];
  const rarity: number[] = [];
  for (let i = 0, before = 0; i < log.steps; before += steps[i++]) {
    const slot = slotOf(Tier.step, stepKind[i]);
    position[i] = before;
    rarity[i] = features.hits(slot) === 0 ? 1 : features.rarity(slot);
  }
  shareByKind(steps, stepKind, (i) => rarity[i]);
  shareByKind(messages, log.messageKind, (m) => rarity[messageStep[m]]);
  // One message among many alike may be what led to a step that is like no other.
  passToCauses(CAUSE);
  return { steps, messages, matters, position, rarity };
}
