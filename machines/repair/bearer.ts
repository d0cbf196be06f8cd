// The lossy broadcast that §2 starts from, and that gives each client the error rate of §3.1. The paper has no model
// of it, so this one is ours.

import { assertEvent, assign, enqueueActions, setup } from 'xstate';
import { peer } from '../kit.ts';
import type { Broadcast, Data } from './messages.ts';

export interface Listener {
  readonly id: string;
  /** How many of the file's blocks do not reach it. Which ones is drawn at random. */
  readonly loses: number;
}

export interface BearerInput {
  readonly listeners: readonly Listener[];
}

export interface BearerContext extends BearerInput {
  /** For each listener, the indexes of the blocks that it will lose. */
  readonly erasures: readonly (readonly number[])[];
}

/** Robert Floyd's algorithm, which costs the size of the sample and not that of the file. */
function distinctBelow(size: number, count: number): number[] {
  const chosen = new Set<number>();
  for (let top = Math.max(0, size - count); top < size; top++) {
    const index = Math.floor(Math.random() * (top + 1));
    chosen.add(chosen.has(index) ? top : index);
  }
  return [...chosen];
}

function erase({ type, first, blocks }: Data, lost: readonly number[]): Data {
  const heard = blocks.slice();
  for (const index of lost) if (index >= first && index < first + heard.length) heard[index - first] = null;
  return { type, first, blocks: heard };
}

/** The broadcast channel. It is the environment and not a party: it copies each message to all, and loses blocks. */
export const bearer = setup({
  types: { context: {} as BearerContext, events: {} as Broadcast, input: {} as BearerInput },
  actions: {
    drawErasures: assign(({ context, event }) => {
      assertEvent(event, 'ANNOUNCE');
      return { erasures: context.listeners.map(({ loses }) => distinctBelow(event.size, loses)) };
    }),
    relay: enqueueActions(({ context, event, system, enqueue }) => {
      context.listeners.forEach(({ id }, index) => {
        enqueue.sendTo(peer(system, id), event.type === 'DATA' ? erase(event, context.erasures[index]) : event);
      });
    }),
  },
}).createMachine({
  id: 'bearer',
  context: ({ input }) => ({ ...input, erasures: [] }),
  initial: 'silent',
  states: {
    silent: { on: { ANNOUNCE: { target: 'carrying', actions: ['drawErasures', 'relay'] } } },
    carrying: { on: { DATA: { actions: 'relay' }, END: { actions: 'relay' } } },
  },
});
