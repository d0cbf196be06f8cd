// What devices send and tell, in their own words.

import type { AnyEventObject } from 'xstate';
import { some } from '../base/text.ts';
import { meaningOf } from '../devices/connections/packets.ts';
import { wordsOf } from '../devices/registry.ts';
import { subjectOf } from '../devices/words.ts';
import type { Packet } from '../model/packet.ts';
import type { Fate, Trace, TraceMessage, TraceStep } from '../model/trace.ts';

function sendingText(packet: Packet, to: string): string {
  return wordsOf(packet).sending?.(packet, to) ?? `sends a ${packet.type} event to ${to}`;
}

/** What a node is given in a packet. */
export function receivingText(packet: Packet, from: string): string {
  return wordsOf(packet).receiving(packet, from);
}

/** What a device tells a node. */
export function newsText(event: AnyEventObject): string {
  return 'packet' in event ? receivingText(event as Packet, (event.peer as string | undefined) ?? '') : event.type;
}

/** A packet in a word or two, for an arrow. */
export function packetLabel(packet: Packet): string {
  return wordsOf(packet).label?.(packet) ?? packet.type;
}

const ENDS: Partial<Record<Fate, string>> = {
  'in flight': '',
  delivered: '',
  unsent: 'is never sent',
  refused: 'is refused',
  unwanted: 'comes too late',
};

/** What befell a packet on its way, such as `is delayed` and then `is lost`. */
export function packetFates({ fate, delayedBy }: TraceMessage, { faults }: Trace): string[] {
  const late =
    delayedBy !== undefined && (faults[delayedBy].fault.kind === 'drop' ? 'is dropped and sent again' : 'is delayed');
  return [late || '', ENDS[fate] ?? 'is lost'].filter(Boolean);
}

/** Such as `the answer is lost (fault 1)`; empty if nothing befell it. */
function packetFateText(message: TraceMessage, trace: Trace): string {
  const { event, fault, delayedBy } = message;
  const noun = wordsOf(meaningOf(event as Packet)).noun ?? 'it';
  const numbers = [...new Set([delayedBy, fault])].filter((index) => index !== undefined).map((index) => index + 1);
  const what = packetFates(message, trace).join(' and ');
  return what && `${noun} ${what}${numbers.length > 0 ? ` (fault ${numbers.join(', ')})` : ''}`;
}

/** The packets that a step sent, a phrase for each. Like ones that fare alike share one. */
export function packetsSentText(step: TraceStep, trace: Trace): string[] {
  const asked = step.message === undefined ? undefined : trace.messages[step.message];
  const groups = new Map<string, { packet: Packet; fate: string; to: string[] }>();
  for (const message of step.sent.map((index) => trace.messages[index])) {
    const packet = message.event as Packet;
    const fate = message.isPacket ? packetFateText(message, trace) : '';
    if (!message.isPacket || (wordsOf(packet).isNoted && !fate)) continue;
    const isAnswer =
      asked?.from === message.to && packet.type !== subjectOf(packet) && subjectOf(packet) === asked.event.type;
    const key = JSON.stringify([packet, fate]);
    if (!groups.has(key)) groups.set(key, { packet, fate, to: [] });
    if (!isAnswer) groups.get(key)!.to.push(message.to);
  }
  return [...groups.values()].map(({ packet, fate, to }) => sendingText(packet, some(to, 6)) + (fate && `; ${fate}`));
}
