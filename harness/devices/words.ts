import { isRecord } from '../base/plain.ts';
import { brief } from '../base/text.ts';
import type { Packet, PacketKind } from '../model/packet.ts';

/** How a story and the viewer tell of one kind of packet. */
export interface Words<P = Packet> {
  /** What a node does in sending it. `to` names its receivers, or is empty if that is whoever has just asked. */
  sending?(packet: P, to: string): string;
  receiving(packet: P, from: string): string;
  /** A word or two for its arrow. Default: its type. */
  label?(packet: P): string;
  /** What to call it when something befalls it. Default: `it`. */
  readonly noun?: string;
  /** A note of the step has said all that sending it would. */
  readonly isNoted?: boolean;
}

export type WordsFor<Kinds extends PacketKind> = { readonly [Kind in Kinds]: Words<Packet<Kind>> };

export const WIDTH = 70;

/** A `type` comes first, so that it is never what is cut off. */
export function dataText(data: unknown): string {
  return data === undefined
    ? ''
    : ` ${brief(isRecord(data) && 'type' in data ? { type: data.type, ...data } : data, WIDTH)}`;
}

/** What an answer is to: `POST /charges`. */
export const subjectOf = ({ type }: Packet): string => type.replace(/^\w+ (to|of) /, '');
