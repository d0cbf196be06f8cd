import { client, type ClientContext, publishedClient, publishedServer } from '../../machines/repair/index.ts';
import type { Version } from './setting.ts';

const THREE_WEEKS = 21 * 86_400_000;

/** Mistakes that an implementer could make. Each differs from the sound protocol in one guard or delay. */
export const MUTANTS = {
  none: {},
  // R1
  'admit-everyone': { server: publishedServer },
  // R3
  'strict-threshold': {
    client: client.provide({
      guards: {
        hasFewLosses: ({ context: { missing, blocks, announced, config } }) =>
          100 * missing < announced!.modes[config.tier].threshold * blocks.length,
      },
    }),
  },
  // R8
  'no-fail-over': { client: publishedClient },
  'one-round': { client: client.provide({ guards: { hasRoundsLeft: () => false } }) },
  'wait-for-end': { client: client.provide({ delays: { untilAnnouncedEnd: THREE_WEEKS } }) },
  'trust-stale-answers': { client: client.provide({ guards: { answersLatest: () => true } }) },
} satisfies Record<string, Version>;

/** The client with a time-out that does not grow, which adds to the congestion that makes it time out. */
export function withFixedTimeout(version: Version): Version {
  const delays = { timeout: ({ context }: { context: ClientContext }) => context.config.timeout };
  return { ...version, client: (version.client ?? client).provide({ delays }) };
}

export type Mutant = keyof typeof MUTANTS;
