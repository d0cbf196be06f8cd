// Requests, sockets and the traffic between pages, in the words that their users know.

import type { AnyEventObject } from 'xstate';
import { isRecord } from '../base/plain.ts';
import { shorten } from '../base/shorten.ts';
import { brief, some } from '../base/text.ts';
import type { Packet, PacketKind } from '../model/packet.ts';
import type { Fate, Trace, TraceMessage, TraceStep } from '../model/trace.ts';

const WIDTH = 70;

/** In a trace, bytes are written in hexadecimal. */
function bodyText(body: unknown): string {
  return body === undefined || body === ''
    ? ''
    : ` ${shorten((body as string).replace(/\s*\n\s*/g, ' ').trim(), WIDTH)}`;
}

const frameText = ({ data }: Packet<'frame'>): string => bodyText(data).trim() || 'an empty frame';

/** A `type` comes first, so that it is never what is cut off. */
function dataText(data: unknown): string {
  return data === undefined
    ? ''
    : ` ${brief(isRecord(data) && 'type' in data ? { type: data.type, ...data } : data, WIDTH)}`;
}

/** What an answer is to: `POST /charges`. */
const subjectOf = ({ type }: Packet): string => type.replace(/^\w+ (to|of) /, '');

function pathOf(url: string): string {
  const { pathname, search } = new URL(url);
  return shorten(pathname + search, WIDTH);
}

function codeText({ code, reason }: Packet<'close'>): string {
  return ` (${[code, reason].filter(Boolean).join(' ')})`;
}

/** What a node does in sending a packet. `to` names its receivers, or is empty if that is whoever has just asked. */
export function sendingText(packet: Packet, to: string): string {
  const about = to && ` to ${subjectOf(packet)} from ${to}`;
  switch (packet.packet) {
    case 'request':
      return `sends ${packet.method} ${pathOf(packet.url)} to ${to}`;
    case 'answer':
      return `answers ${packet.status}${about}`;
    case 'chunk':
      return `streams${bodyText(packet.body)}${to && ` to ${to}`}`;
    case 'end':
      return `ends its answer${about}`;
    case 'call':
      return `calls ${packet.type} on ${to}`;
    case 'reply':
      return `answers${about}${'error' in packet ? ` with ${shorten(String(packet.error), WIDTH)}` : ''}`;
    case 'open':
      return `opens a socket to ${to}`;
    case 'opened':
      return 'accepts it';
    case 'frame':
      return `sends ${frameText(packet)} to ${to}`;
    case 'close':
      return `closes its socket to ${to}${codeText(packet)}`;
    case 'broadcast':
      return `broadcasts on "${packet.channel}" to ${to}`;
    case 'post':
      return `posts a message to ${to}`;
    default:
      return `sends a ${packet.type} event to ${to}`;
  }
}

/** What a node is given in a packet. */
export function receivingText(packet: Packet, from: string): string {
  switch (packet.packet) {
    case 'request':
      return `gets ${packet.method} ${pathOf(packet.url)}${bodyText(packet.body)} from ${from}`;
    case 'answer':
      return `gets ${packet.status}${bodyText(packet.body)} for ${subjectOf(packet)}`;
    case 'chunk':
      return `gets the chunk${bodyText(packet.body)} of ${subjectOf(packet)}`;
    case 'end':
      return `gets the end of the answer to ${subjectOf(packet)}`;
    case 'call':
      return `gets the call ${packet.type}${dataText(packet.body)} from ${from}`;
    case 'reply':
      return 'error' in packet
        ? `gets ${shorten(String(packet.error), WIDTH)} for ${subjectOf(packet)}`
        : `gets${dataText(packet.output) || ' the answer'} for ${subjectOf(packet)}`;
    case 'open':
      return `gets a socket at ${pathOf(packet.url)} from ${from}`;
    case 'opened':
      return `has its socket to ${from} open`;
    case 'frame':
      return `gets ${frameText(packet)} from ${from}`;
    case 'close':
      return `has its socket closed by ${from}${codeText(packet)}`;
    case 'storage':
      return `gets a storage event${packet.key === null ? '' : ` for ${packet.key}`} from ${from}`;
    case 'broadcast':
      return `hears${dataText(packet.data)} on "${packet.channel}" from ${from}`;
    case 'post':
      return `gets the message${dataText(packet.data)} from ${from}`;
    case 'refused':
      return `has ${packet.about} refused by ${packet.peer}`;
    case 'reset':
      return `learns that its ${packet.about.startsWith('open ') ? 'socket to' : `${packet.about} with`} ${packet.peer} has broken off`;
  }
}

/** What the platform tells a node. */
export function newsText(event: AnyEventObject): string {
  return 'packet' in event ? receivingText(event as Packet, '') : event.type;
}

const NOUNS: Partial<Record<PacketKind, string>> = {
  request: 'the request',
  call: 'the call',
  answer: 'the answer',
  reply: 'the answer',
  opened: 'the answer',
};

/** A packet in a word or two, for an arrow. */
export function packetLabel(packet: Packet): string {
  switch (packet.packet) {
    case 'request':
      return `${packet.method} ${pathOf(packet.url)}`;
    case 'answer':
      return String(packet.status);
    case 'reply':
      return 'error' in packet ? 'error' : 'answer';
    case 'opened':
      return 'accept';
    case 'frame':
      return frameText(packet);
    case 'chunk':
    case 'end':
      return packet.packet;
    default:
      return packet.type;
  }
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
  const noun = NOUNS[(event as Packet).packet] ?? 'it';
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
    // The note on the write says it all.
    if (!message.isPacket || (packet.packet === 'storage' && !fate)) continue;
    const isAnswer =
      asked?.from === message.to && packet.type !== subjectOf(packet) && subjectOf(packet) === asked.event.type;
    const key = JSON.stringify([packet, fate]);
    if (!groups.has(key)) groups.set(key, { packet, fate, to: [] });
    if (!isAnswer) groups.get(key)!.to.push(message.to);
  }
  return [...groups.values()].map(({ packet, fate, to }) => sendingText(packet, some(to, 6)) + (fate && `; ${fate}`));
}
