import type { MessageName } from '../model/fault.ts';
import type { Message } from './due.ts';

/** Waits for the message that a name means, among those of its sender. */
export class MessageRule<Name extends MessageName> {
  readonly from: string;
  private readonly to: string | undefined;
  private readonly type: string | undefined;
  private remaining: number;

  constructor(readonly name: Name) {
    this.from = name.from;
    this.to = name.to;
    this.type = name.type;
    this.remaining = name.nth;
  }

  /** Counts the message if it fits the name, and says whether it is the one meant. */
  isFor(message: Message): boolean {
    const { to, type } = this;
    if (this.remaining <= 0) return false;
    const fits = (to === undefined || to === message.to) && (type === undefined || type === message.event.type);
    return fits && --this.remaining === 0;
  }
}
