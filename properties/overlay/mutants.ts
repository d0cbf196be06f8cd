import { type AnyStateMachine, type AnyStateNodeConfig, createMachine } from 'xstate';
import { HARSH_READING, hasFeed, relay, root } from '../../machines/overlay/index.ts';
import { actOn } from '../../machines/overlay/node.ts';
import { changed, SOUND, type Version } from './cluster.ts';

function mutant(changes: Parameters<AnyStateMachine['provide']>[0]): Version {
  return changed(SOUND, changes);
}

/** A chart without the time-outs of its searches. */
function withoutPatience({ after = {}, states = {}, ...state }: AnyStateNodeConfig): AnyStateNodeConfig {
  return {
    ...state,
    after: Object.fromEntries(Object.entries(after).filter(([delay]) => delay !== 'patience')),
    states: Object.fromEntries(Object.entries(states).map(([key, child]) => [key, withoutPatience(child)])),
  } as AnyStateNodeConfig;
}

const patientRelay = createMachine(withoutPatience(relay.config), relay.implementations as never);

/** It hands on the data of the feed's oldest batch in its queue, and not that of the batch that has come. */
const deliverOldest = actOn('DATA', ({ context: { queue, wants }, enqueue }, { feed, n }) => {
  const { data } = queue.find((held) => held.feed === feed)!;
  if (hasFeed(wants, feed)) enqueue.emit({ type: 'batch', feed, n, data });
});

const nothing = (): void => {};

/** Each leaves out one rule of the sound protocol, to show that the rule is needed and that a property guards it. */
export const MUTANTS = {
  none: SOUND,
  'promote-any-backup': mutant({ guards: { mayPromote: HARSH_READING.guards.mayPromote } }),
  'push-without-room': mutant({ actions: { makeRoom: nothing } }),
  'keep-stale-backups': mutant({ actions: { reviewBackups: nothing } }),
  'keep-unwanted-offers': mutant({ actions: { turnDown: nothing } }),
  'never-backtrack': mutant({ actions: { backtrack: relay.implementations.actions.giveUp as never } }),
  'never-retry': { root, relay: patientRelay as never },
  'never-wake': mutant({ actions: { waitForChange: nothing } }),
  'never-insist': mutant({ guards: { mayInsist: () => false } }),
  'never-catch-up': mutant({ actions: { catchUp: nothing } }),
  'cut-before-fed': mutant({ delays: { pushDeadline: 0 } }),
  'wake-at-once': mutant({ guards: { missedAChange: () => true } }),
  'deliver-oldest': mutant({ actions: { deliver: deliverOldest } }),
  'deliver-twice': mutant({ guards: { isNewBatch: () => true } }),
} satisfies Record<string, Version>;

export type Mutant = keyof typeof MUTANTS;
