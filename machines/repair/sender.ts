// The MBMS sender: it signals the back-off modes (§3.1) and the repair servers (§3.2), and then delivers the file.

import { assign, sendTo, setup } from 'xstate';
import { peer } from '../kit.ts';
import type { Announce, Broadcast, Data } from './messages.ts';

export interface SenderInput extends Pick<Announce, 'modes' | 'servers'> {
  readonly bearer: string;
  readonly file: readonly string[];
  /** How many blocks go out together. */
  readonly burst: number;
  /** The time between one broadcast message and the next. */
  readonly interval: number;
}

export interface SenderContext extends SenderInput {
  /** How many blocks have gone out. */
  readonly sent: number;
}

/** The time from the announcement to the end of delivery. */
export function deliveryTime({ file, burst, interval }: Pick<SenderInput, 'file' | 'burst' | 'interval'>): number {
  return (Math.ceil(file.length / burst) + 1) * interval;
}

function announcement(context: SenderContext): Announce {
  const { modes, servers, file } = context;
  return { type: 'ANNOUNCE', modes, servers, size: file.length, endsAt: Date.now() + deliveryTime(context) };
}

function nextBurst({ file, sent, burst }: SenderContext): Data {
  return { type: 'DATA', first: sent, blocks: file.slice(sent, sent + burst) };
}

const MESSAGES = { ANNOUNCE: announcement, DATA: nextBurst, END: (): Broadcast => ({ type: 'END' }) };

export const sender = setup({
  types: { context: {} as SenderContext, events: {} as { type: 'DELIVER' }, input: {} as SenderInput },
  guards: { hasMoreBlocks: ({ context }) => context.sent < context.file.length },
  actions: {
    broadcast: sendTo(
      ({ system, context }) => peer(system, context.bearer),
      ({ context }, type: Broadcast['type']): Broadcast => MESSAGES[type](context),
    ),
    countBurst: assign(({ context }) => ({ sent: context.sent + context.burst })),
  },
  delays: { interval: ({ context }) => context.interval },
}).createMachine({
  id: 'sender',
  context: ({ input }) => ({ ...input, sent: 0 }),
  initial: 'idle',
  states: {
    idle: { on: { DELIVER: 'announcing' } },
    announcing: { entry: { type: 'broadcast', params: 'ANNOUNCE' }, after: { interval: 'sending' } },
    sending: {
      entry: [{ type: 'broadcast', params: 'DATA' }, 'countBurst'],
      after: { interval: [{ guard: 'hasMoreBlocks', target: 'sending', reenter: true }, { target: 'ended' }] },
    },
    ended: { type: 'final', entry: { type: 'broadcast', params: 'END' } },
  },
});
