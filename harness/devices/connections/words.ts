// Requests and sockets, in the words that their users know.

import { shorten } from '../../base/shorten.ts';
import { literalOf } from '../../base/stand-ins.ts';
import { brief } from '../../base/text.ts';
import type { Packet } from '../../model/packet.ts';
import { dataText, subjectOf, WIDTH, type WordsFor } from '../words.ts';
import type { ConnectionPackets } from './packets.ts';

/** In a trace, bytes and errors have stand-ins. */
const textOf = (value: unknown): string =>
  literalOf(value) ?? (typeof value === 'string' ? value : brief(value, WIDTH));

function bodyText(body: unknown): string {
  if (body === undefined || body === '') return '';
  const line = textOf(body).replace(/\s*\n\s*/g, ' ');
  return ` ${shorten(line.trim(), WIDTH)}`;
}

function pathOf(url: string): string {
  const { pathname, search } = new URL(url);
  return shorten(pathname + search, WIDTH);
}

const about = (packet: Packet, to: string): string => to && ` to ${subjectOf(packet)} from ${to}`;
const requestText = ({ method, url }: Packet<'request'>): string => `${method} ${pathOf(url)}`;
const frameText = ({ data }: Packet<'frame'>): string => bodyText(data).trim() || 'an empty frame';
const codeText = ({ code, reason }: Packet<'close'>): string => `(${[code, reason].filter(Boolean).join(' ')})`;
const errorText = (error: Error): string => shorten(textOf(error), WIDTH);

export const words: WordsFor<keyof ConnectionPackets> = {
  request: {
    sending: (packet, to) => `sends ${requestText(packet)} to ${to}`,
    receiving: (packet, from) => `gets ${requestText(packet)}${bodyText(packet.body)} from ${from}`,
    label: requestText,
    noun: 'the request',
  },
  answer: {
    sending: (packet, to) => `answers ${packet.status}${about(packet, to)}`,
    receiving: (packet) => `gets ${packet.status}${bodyText(packet.body)} for ${subjectOf(packet)}`,
    label: ({ status }) => String(status),
    noun: 'the answer',
  },
  chunk: {
    sending: ({ body }, to) => `streams${bodyText(body)}${to && ` to ${to}`}`,
    receiving: (packet) => `gets the chunk${bodyText(packet.body)} of ${subjectOf(packet)}`,
    label: () => 'chunk',
  },
  end: {
    sending: (packet, to) => `ends its answer${about(packet, to)}`,
    receiving: (packet) => `gets the end of the answer to ${subjectOf(packet)}`,
    label: () => 'end',
  },
  call: {
    sending: ({ type }, to) => `calls ${type} on ${to}`,
    receiving: ({ type, body }, from) => `gets the call ${type}${dataText(body)} from ${from}`,
    noun: 'the call',
  },
  reply: {
    sending: (packet, to) =>
      `answers${about(packet, to)}${'error' in packet ? ` with ${errorText(packet.error)}` : ''}`,
    receiving: (packet) =>
      `gets${'error' in packet ? ` ${errorText(packet.error)}` : dataText(packet.output) || ' the answer'} for ${subjectOf(packet)}`,
    label: (packet) => ('error' in packet ? 'error' : 'answer'),
    noun: 'the answer',
  },
  open: {
    sending: (_, to) => `opens a socket to ${to}`,
    receiving: ({ url }, from) => `gets a socket at ${pathOf(url)} from ${from}`,
  },
  opened: {
    sending: () => 'accepts it',
    receiving: (_, from) => `has its socket to ${from} open`,
    label: () => 'accept',
    noun: 'the answer',
  },
  frame: {
    sending: (packet, to) => `sends ${frameText(packet)} to ${to}`,
    receiving: (packet, from) => `gets ${frameText(packet)} from ${from}`,
    label: frameText,
  },
  close: {
    sending: (packet, to) => `closes its socket to ${to} ${codeText(packet)}`,
    receiving: (packet, from) => `has its socket closed by ${from} ${codeText(packet)}`,
  },
  refused: { receiving: (packet) => `has ${packet.about} refused by ${packet.peer}` },
  reset: {
    receiving: (packet) =>
      `learns that its ${packet.about.startsWith('open ') ? 'socket to' : `${packet.about} with`} ${packet.peer} has broken off`,
  },
};
