// Kafka's controller, for one partition. It keeps the set of in-sync replicas (ISR), and picks each leader from it.

import { broadcast, reply } from 'statequake';
import { and, assign, setup } from 'xstate';
import { without } from '../kit.ts';

export const BROKERS = ['b1', 'b2', 'b3'] as const;

/** How often each broker has restarted. Kafka calls this the broker epoch. */
export type Lives = Readonly<Record<string, number>>;

export interface Partition {
  /** Rises with every change, whereas `epoch` rises only with a new leader. */
  version: number;
  epoch: number;
  leader?: string;
  isr: readonly string[];
  lives: Lives;
}
export type Proposal = { isr: readonly string[]; lives: Lives };
export type Metadata = { partition: Partition; heardAt: Readonly<Record<string, number>> };

type Heartbeat = { type: 'HEARTBEAT'; from: string; life: number; version: number };
type Alter = { type: 'ALTER_ISR'; from: string; version: number } & Proposal;

const isAlive = ({ heardAt }: Metadata, id = '') => Date.now() - heardAt[id] < 250;

function evict(metadata: Metadata, id: string): Partition {
  const { partition } = metadata;
  if (!partition.isr.includes(id)) return partition;
  const isr = without(partition.isr, id);
  const smaller = { ...partition, version: partition.version + 1, isr };
  if (partition.leader !== id) return smaller;
  return { ...smaller, epoch: partition.epoch + 1, leader: isr.find((other) => isAlive(metadata, other)) ?? isr[0] };
}

export const controller = setup({
  types: { context: {} as Metadata, input: {} as Metadata, events: {} as Heartbeat | Alter },
  guards: {
    hasRestarted: ({ context, event }) => (event as Heartbeat).life > context.partition.lives[event.from],
    isCurrent: ({ context, event }) => event.version === context.partition.version,
    namesPresentLives: ({ context, event }) =>
      Object.entries((event as Alter).lives).every(([id, life]) => context.partition.lives[id] === life),
    mustFailOver: ({ context }) =>
      !isAlive(context, context.partition.leader) && context.partition.isr.some((id) => isAlive(context, id)),
  },
  actions: {
    hear: assign({ heardAt: ({ context, event }) => ({ ...context.heardAt, [event.from]: Date.now() }) }),
    register: assign({
      partition: ({ context, event }) => ({
        ...evict(context, event.from),
        lives: { ...context.partition.lives, [event.from]: (event as Heartbeat).life },
      }),
    }),
    failOver: assign({ partition: ({ context }) => evict(context, context.partition.leader!) }),
    setIsr: assign({
      partition: ({ context, event }) => ({ ...context.partition, isr: (event as Alter).isr.toSorted() }),
    }),
    nextVersion: assign({
      partition: ({ context: { partition } }) => ({ ...partition, version: partition.version + 1 }),
    }),
    publish: broadcast(BROKERS, ({ context }) => ({ type: 'METADATA', partition: context.partition })),
    inform: reply(({ context }) => ({ type: 'METADATA', partition: context.partition })),
  },
}).createMachine({
  id: 'controller',
  context: ({ input }) => input,
  initial: 'watching',
  states: {
    watching: {
      after: {
        100: [
          { guard: 'mustFailOver', target: 'watching', reenter: true, actions: ['failOver', 'publish'] },
          { target: 'watching', reenter: true },
        ],
      },
      on: {
        HEARTBEAT: [
          { guard: 'hasRestarted', actions: ['hear', 'register', 'publish'] },
          { guard: 'isCurrent', actions: 'hear' },
          { actions: ['hear', 'inform'] },
        ],
        ALTER_ISR: [
          { guard: and(['isCurrent', 'namesPresentLives']), actions: ['hear', 'setIsr', 'nextVersion', 'publish'] },
          { guard: 'isCurrent', actions: ['hear', 'nextVersion', 'publish'] },
        ],
      },
    },
  },
});
