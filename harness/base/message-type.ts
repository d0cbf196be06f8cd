import type { AnyEventObject } from 'xstate';
import { type Copying, copyMessage } from './copy.ts';
import { hashText } from './hash.ts';
import { type Copier, copierFor } from './shapes.ts';

/** Event types can be made up at run time, and messages of one type can have many shapes. */
const MAX_TYPES = 1000;
const MAX_SHAPES = 4;
/** How many messages take the general way before one more shape is worth code of its own. */
const PATIENCE = 8;

/** What is remembered, across runs, about the messages of one type. */
export class MessageType {
  readonly key: number;
  private readonly copiers: Copier<Copying>[] = [];
  private misses = 0;

  constructor(type: string) {
    this.key = hashText(type);
  }

  copy(event: AnyEventObject, how: Copying): AnyEventObject {
    const { copiers } = this;
    try {
      for (let i = 0; i < copiers.length; i++) {
        const copy = copiers[i](event, how);
        if (copy) return copy as AnyEventObject;
      }
    } catch {
      // The general way fails too, and says at which field.
    }
    if (++this.misses % PATIENCE === 0 && copiers.length < MAX_SHAPES) copiers.push(copierFor(event, copyMessage));
    return copyMessage(event, how);
  }
}

const types = new Map<string, MessageType>();

export function messageType(name: string): MessageType {
  let type = types.get(name);
  if (!type) {
    type = new MessageType(name);
    if (types.size < MAX_TYPES) types.set(name, type);
  }
  return type;
}
