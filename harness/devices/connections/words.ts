// Requests and sockets, in the words that their users know.

import { shorten } from '../../base/shorten.ts';
import { literalOf } from '../../base/stand-ins.ts';
import { brief } from '../../base/text.ts';
import type { Packet } from '../../model/packet.ts';
import { dataText, subjectOf, WIDTH, type Words, type WordsFor } from '../words.ts';
import { type ConnectionPackets, meaningOf } from './packets.ts';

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

const peerOf = ({ about, peer }: Packet<'reset'>): string =>
  `${about === 'connect' ? 'connection to' : about.startsWith('open ') ? 'socket to' : `${about} with`} ${peer}`;

/** Bytes are told as what they amount to, if that is known. */
const wordsFor = ({ part }: Packet<'data'>): Words | undefined =>
  part && (words[(part as Packet).packet as keyof ConnectionPackets] as Words);

export const words: WordsFor<keyof ConnectionPackets> = {
  request: {
    sending: (packet, to) => `sends ${requestText(packet)} to ${to}`,
    receiving: (packet, from) =>
      `gets ${requestText(packet)}${packet.isBodyLate ? ', but not yet its body,' : bodyText(packet.body)} from ${from}`,
    label: requestText,
    noun: 'the request',
  },
  body: {
    sending: ({ body, hasMore }) =>
      hasMore ? `streams${bodyText(body)}` : body.length > 0 ? 'sends its body' : 'ends its body',
    receiving: (packet, from) =>
      `gets ${packet.body.length > 0 ? '' : 'the end of '}the body${bodyText(packet.body)} of ${subjectOf(packet)} from ${from}`,
    label: () => 'body',
    noun: 'the body',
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
  ping: { sending: (_, to) => `pings ${to}`, receiving: (_, from) => `gets a ping from ${from}` },
  pong: { sending: () => 'answers the ping', receiving: (_, from) => `gets a pong from ${from}` },
  close: {
    sending: (packet, to) => `closes its socket to ${to} ${codeText(packet)}`,
    receiving: (packet, from) => `has its socket closed by ${from} ${codeText(packet)}`,
  },
  connect: {
    sending: (_, to) => `connects to ${to}`,
    receiving: (_, from) => `gets a connection from ${from}`,
    noun: 'the connection',
  },
  connected: {
    sending: () => 'accepts it',
    receiving: (_, from) => `is connected to ${from}`,
    label: () => 'accept',
    noun: 'the answer',
  },
  data: {
    sending: (packet, to) =>
      wordsFor(packet)?.sending!(meaningOf(packet), to) ?? `writes${bodyText(packet.body)} to ${to}`,
    receiving: (packet, from) =>
      wordsFor(packet)?.receiving(meaningOf(packet), from) ?? `gets${bodyText(packet.body)} from ${from}`,
    label: (packet) =>
      packet.part ? (wordsFor(packet)!.label?.(meaningOf(packet)) ?? packet.type) : bodyText(packet.body).trim(),
  },
  fin: {
    sending: (_, to) => `ends its side of the connection to ${to}`,
    receiving: (_, from) => `learns that ${from} has ended its side of their connection`,
  },
  datagram: {
    sending: ({ body }, to) => `sends the datagram${bodyText(body)} to ${to}`,
    receiving: ({ body }, from) => `gets the datagram${bodyText(body)} from ${from}`,
    label: ({ body }) => bodyText(body).trim(),
  },
  refused: {
    receiving: ({ about, peer }) => `has ${about === 'connect' ? 'its connection' : about} refused by ${peer}`,
  },
  reset: {
    receiving: (packet) =>
      packet.how === 'timed out'
        ? `gives up its ${peerOf(packet)}, which has long been silent`
        : `learns that its ${peerOf(packet)} has ${packet.how && packet.about === 'connect' ? 'been closed' : 'broken off'}`,
  },
};
