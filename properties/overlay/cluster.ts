import { inspect } from 'node:util';
import type { AnyStateMachine } from 'xstate';
import { constant, InputError, type NodeSpec, type System, type World, type WorldGraph } from '../../harness/index.ts';
import {
  EQUAL_WEIGHTS,
  type FeedSet,
  harshReading,
  type Heuristic,
  type Passage,
  PASSAGES,
  placingBy,
  memoryOf,
  type OverlayConfig,
  publishedRelay,
  publishedRoot,
  relay,
  root,
} from '../../machines/overlay/index.ts';

/** Every machine of the overlay has the context and events of the sound relay, and the properties name only its states. */
export type Cluster = Record<string, typeof relay>;
export type W = World<Cluster>;

export interface Version {
  readonly root: AnyStateMachine;
  readonly relay: AnyStateMachine;
}

export const SOUND: Version = { root, relay };
export const AS_PUBLISHED: Version = { root: publishedRoot, relay: publishedRelay };

/** Both machines of a version, with some guards, actions or delays replaced. */
export function changed({ root, relay }: Version, changes: Parameters<AnyStateMachine['provide']>[0]): Version {
  return { root: root.provide(changes), relay: relay.provide(changes) };
}

const readings = new Map<string, Version>([['', AS_PUBLISHED]]);

/** The published machines, with these passages read harshly. */
export function readHarshly(passages: readonly Passage[]): Version {
  const key = PASSAGES.filter((id) => passages.includes(id)).join();
  if (!readings.has(key)) readings.set(key, changed(AS_PUBLISHED, harshReading(passages)));
  return readings.get(key)!;
}

/** A version that places relays by a user's heuristic. A node would rank NaN last, and so hide the user's mistake. */
export function withHeuristic(version: Version, heuristic: Heuristic): Version {
  if (typeof heuristic !== 'function') throw new InputError('A heuristic is a function from a candidate to its score.');
  const checked: Heuristic = (candidate) => {
    const score: unknown = heuristic(candidate);
    if (typeof score === 'number' && !Number.isNaN(score)) return score;
    throw new InputError(`The heuristic must return a number, but gave ${inspect(score)} for ${inspect(candidate)}.`);
  };
  return changed(version, placingBy(checked));
}

export const ROOT = 'root';
export const PATIENCE = 60_000;
export const DETECTOR = { delay: [5, 300] } as const;

/** Mean megabytes an hour at the IDD's top relay, from Unidata's LDM/IDD status report of 22 September 2008. */
export const FEEDS = {
  CONDUIT: 1847.9,
  NEXRAD2: 1674.8,
  NGRID: 618.7,
  HDS: 217.1,
  NNEXRAD: 188.3,
  NIMAGE: 163.1,
  FNEXRAD: 64.8,
  'IDS|DDPLUS': 32.8,
  UNIWISC: 22.7,
  EXP: 20.7,
  FSL2: 1.6,
  DIFAX: 0.2,
} as const;

export const DEFAULTS: OverlayConfig = {
  root: ROOT,
  sizes: Object.values(FEEDS),
  policy: 'metrics',
  weights: EQUAL_WEIGHTS,
  backups: 1,
  queue: 2,
  // A fifth of an hour.
  slot: 720_000,
  patience: PATIENCE,
  doubt: 0,
};

export interface Member {
  readonly id: string;
  readonly capacity: number;
  readonly wants?: FeedSet;
  readonly startAt?: number;
  /** After a crash it comes back with its disk, as from maintenance. Otherwise it comes back as new. */
  readonly remembers?: boolean;
}

/** A to Z, and then n27 and so on. */
export function relayIds(count: number): string[] {
  return Array.from({ length: count }, (_, index) => (index < 26 ? String.fromCodePoint(65 + index) : `n${index + 1}`));
}

export function nodesOf(version: Version, config: OverlayConfig, members: readonly Member[]): System<Cluster>['nodes'] {
  constant(config);
  const specs = members.map(({ id, capacity, wants, startAt, remembers }): [string, NodeSpec<typeof relay>] => {
    const input = { config, id, capacity, wants };
    const machine = (id === config.root ? version.root : version.relay) as typeof relay;
    return [
      id,
      {
        machine,
        input,
        startAt,
        ...(remembers && { restart: (last) => ({ ...input, memory: memoryOf(last.context) }) }),
      },
    ];
  });
  return Object.fromEntries(specs);
}

export function graph({ nodes }: W): WorldGraph {
  const edges = Object.values(nodes).flatMap(({ id, up, context }) =>
    up
      ? context.uplinks.map(({ node, role }) => ({ from: node, to: id, kind: role === 'backup' ? role : 'primary' }))
      : [],
  );
  return { edges };
}
