import { PUBLISHED, relay, root } from '../../machines/overlay/index.ts';
import { SOUND, type Version } from './cluster.ts';

type Changes = Parameters<typeof relay.provide>[0];

function mutant(changes: Changes): Version {
  return { root: root.provide(changes), relay: relay.provide(changes) };
}

const { guards, actions } = PUBLISHED;
const nothing = (): void => {};

/** Each leaves out one rule of the sound protocol, to show that the rule is needed and that a property guards it. */
export const MUTANTS = {
  none: SOUND,
  'promote-any-backup': mutant({ guards: { mayPromote: guards.mayPromote } }),
  'push-without-room': mutant({ actions: { makeRoom: nothing } }),
  'keep-stale-backups': mutant({ actions: { reviewBackups: nothing } }),
  'keep-unwanted-offers': mutant({ actions: { turnDown: nothing } }),
  'never-backtrack': mutant({ actions: { backtrack: actions.backtrack } }),
  'never-retry': mutant({ delays: { patience: 2 ** 31 - 1 } }),
  'never-wake': mutant({ actions: { waitForChange: nothing } }),
  'never-insist': mutant({ guards: { mayInsist: guards.mayInsist } }),
  'never-catch-up': mutant({ actions: { catchUp: nothing } }),
  'cut-before-fed': mutant({ delays: { pushDeadline: 0 } }),
  'wake-at-once': mutant({ guards: { missedAChange: () => true } }),
} satisfies Record<string, Version>;

export type Mutant = keyof typeof MUTANTS;
