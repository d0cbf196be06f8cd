// The arrows of a run: its messages and its promise actors, and what befell each.

import { ms } from '../base/text.ts';
import type { Packet } from '../model/packet.ts';
import type { Fate, Trace, TraceMessage, TracePromise } from '../model/trace.ts';
import { packetFates, packetLabel } from '../story/packets.ts';
import { fateWord } from '../story/step-text.ts';
import type { Look, PageMessage } from './data.ts';
import { whole } from './patch.ts';

const STOPPED: Partial<Record<Fate, Look>> = {
  dropped: 'drop',
  partitioned: 'partition',
  lost: 'lost',
  refused: 'lost',
  unwanted: 'lost',
  unsent: 'unsent',
  'in flight': 'pending',
};

function fateOf(message: TraceMessage, trace: Trace): string {
  const { fate, copyOf, delayedBy, isPacket } = message;
  const { fault } = trace.faults[delayedBy ?? -1] ?? {};
  const words = isPacket
    ? packetFates(message, trace).map((text) => text.replace(/^(is|comes) /, ''))
    : [fault && 'delayed', fate !== 'delivered' && fate !== 'in flight' && fateWord(fate)];
  return [copyOf !== undefined && 'duplicate', ...words, fate === 'in flight' && 'undelivered']
    .map((word) => (word === 'delayed' && fault?.kind === 'delay' ? `+${ms(fault.by)}` : word))
    .filter(Boolean)
    .join(', ');
}

function ofMessage(message: TraceMessage, trace: Trace, sender: string | undefined, heading: number): PageMessage {
  const { to, sentBy, receivedBy, isPacket, event, fate, copyOf, fault, delayedBy, lostAfter } = message;
  const faults = [...new Set([delayedBy, fault])].filter((index) => index !== undefined);
  return {
    to,
    sentBy,
    receivedBy,
    isPacket,
    type: event.type,
    label: isPacket && packetLabel(event as Packet),
    event: whole(event),
    look: STOPPED[fate] ?? (copyOf === undefined ? (delayedBy === undefined ? 'plain' : 'delay') : 'duplicate'),
    fate: fateOf(message, trace) || undefined,
    lostAt: lostAfter && lostAfter + Number(heading >= 0 && heading < lostAfter),
    faults: faults.length > 0 ? faults : undefined,
    sender,
  };
}

function ofPromise({ actor, startedBy, receivedBy, faults }: TracePromise, trace: Trace): PageMessage {
  const words = [
    ...faults.map((index) => trace.faults[index].fault.kind),
    ...(receivedBy === undefined ? ['no result'] : []),
  ];
  return {
    to: trace.steps[startedBy].node,
    sentBy: startedBy,
    receivedBy,
    type: actor,
    look: 'promise',
    fate: words.join(', ') || undefined,
    faults: faults.length > 0 ? faults : undefined,
  };
}

/**
 * The messages keep their indexes. `senders` has, by those, the children that sent some.
 * `heading` is the index of a cycle's heading among the moments, which a trace does not count, or -1.
 */
export function arrowsOf(trace: Trace, senders: ReadonlyMap<number, string>, heading: number): PageMessage[] {
  return [
    ...trace.messages.map((message, index) => ofMessage(message, trace, senders.get(message.copyOf ?? index), heading)),
    ...trace.promises.filter(({ isRequest }) => !isRequest).map((promise) => ofPromise(promise, trace)),
  ];
}
