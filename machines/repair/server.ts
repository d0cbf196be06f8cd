// A repair server (§3.2), whose repairs take the times of §5. Admission control is our own repair.

import { assertEvent, assign, raise, sendTo, setup } from 'xstate';
import { peer } from '../kit.ts';
import { addressed } from './channel.ts';
import type { RepairRequest } from './messages.ts';

/** How long a server takes over a repair: `short` for up to `fewBlocks` blocks, and `long` for more. */
export interface RepairTimes {
  readonly fewBlocks: number;
  readonly short: number;
  readonly long: number;
  /** The two times are the means of exponential distributions. */
  readonly exponential?: boolean;
}

export interface ServerInput {
  readonly file: readonly string[];
  readonly times: RepairTimes;
  /** The most repairs in progress. */
  readonly capacity: number;
  /** The most blocks in one response. */
  readonly responseBlocks: number;
  /** The shared channel that carries its answers, if any. */
  readonly downlink?: string;
}

export interface ServerContext extends ServerInput {
  /** The repairs in progress, by client. There may be thousands, so it is updated in place. */
  readonly repairs: Map<string, RepairRequest>;
}

export type ServerEvent = RepairRequest | { readonly type: 'REPAIR_DONE'; readonly client: string };

export function meanRepairTime({ fewBlocks, short, long }: RepairTimes, blocks: number): number {
  return blocks <= fewBlocks ? short : long;
}

const chart = setup({
  types: { context: {} as ServerContext, events: {} as ServerEvent, input: {} as ServerInput },
  guards: {
    isServingClient: ({ context, event }) => context.repairs.has(event.client),
    takesLastPlace: ({ context }) => context.repairs.size + 1 >= context.capacity,
    isOnlyRepair: ({ context }) => context.repairs.size === 1,
  },
  actions: {
    keepLatestRequest: assign(({ context: { repairs }, event }) => {
      assertEvent(event, 'REPAIR_REQUEST');
      if (event.attempt > (repairs.get(event.client)?.attempt ?? 0)) repairs.set(event.client, event);
      return { repairs };
    }),
    // Each repair has a timer of its own, which one `after` could not give it.
    startRepair: raise(({ event }) => ({ type: 'REPAIR_DONE' as const, client: event.client }), {
      delay: 'repairTime',
    }),
    respond: sendTo(
      ({ system, context, event }) => peer(system, context.downlink ?? event.client),
      ({ context: { repairs, file, responseBlocks, downlink }, event }) => {
        const { attempt, missing } = repairs.get(event.client)!;
        const blocks = missing.slice(0, responseBlocks).map((index) => ({ index, data: file[index] }));
        return addressed({ type: 'REPAIR_RESPONSE', attempt, blocks }, event.client, downlink);
      },
    ),
    forgetRepair: assign(({ context: { repairs }, event }) => {
      repairs.delete(event.client);
      return { repairs };
    }),
    refuse: sendTo(
      ({ system, context, event }) => peer(system, context.downlink ?? event.client),
      ({ context: { times, downlink }, event }) => {
        assertEvent(event, 'REPAIR_REQUEST');
        return addressed({ type: 'BUSY', attempt: event.attempt, retryAfter: times.short }, event.client, downlink);
      },
    ),
  },
  delays: {
    repairTime: ({ context: { times }, event }) => {
      assertEvent(event, 'REPAIR_REQUEST');
      return meanRepairTime(times, event.missing.length) * (times.exponential ? -Math.log(1 - Math.random()) : 1);
    },
  },
});

const repeat = { guard: 'isServingClient', actions: 'keepLatestRequest' } as const;
const admit = { actions: ['keepLatestRequest', 'startRepair'] } as const;
const fill = { guard: 'takesLastPlace', target: 'full', ...admit } as const;
const finish = { actions: ['respond', 'forgetRepair'] } as const;
const finishLast = { guard: 'isOnlyRepair', target: 'idle', ...finish } as const;

export const server = chart.createMachine({
  id: 'server',
  context: ({ input }) => ({ ...input, repairs: new Map() }),
  initial: 'idle',
  states: {
    idle: { on: { REPAIR_REQUEST: [fill, { target: 'serving', ...admit }] } },
    serving: { on: { REPAIR_REQUEST: [repeat, fill, admit], REPAIR_DONE: [finishLast, finish] } },
    full: {
      on: {
        REPAIR_REQUEST: [repeat, { actions: 'refuse' }],
        REPAIR_DONE: [finishLast, { target: 'serving', ...finish }],
      },
    },
  },
});

/** The paper's server: it relies on the back-off alone, and admits everyone. */
export const publishedServer: typeof server = server.provide({ guards: { takesLastPlace: () => false } });
