// Turns messages and saved state into one line of text, and back.

import type { AnyActorRef } from 'xstate';
import { DevalueError, parse, stringify } from 'devalue';
import type { ActorName, Addresses } from './addresses.ts';

/** A view is sent without the rest of its buffer, which for a `Buffer` holds unrelated memory. */
const base64Of = (view: Uint8Array): [string] => [
  Buffer.from(view.buffer, view.byteOffset, view.length).toString('base64'),
];

const bytesOf = ([text]: [string]): Buffer => Buffer.from(String(text), 'base64');

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

const isInstance = (value: unknown): boolean =>
  /^\[object (Object|Error)]$/.test(Object.prototype.toString.call(value)) &&
  ![Object.prototype, null].includes(Object.getPrototypeOf(value));

const isRef = (value: unknown): value is AnyActorRef =>
  isObject(value) && 'sessionId' in value && typeof (value as AnyActorRef).send === 'function';

export class Codec {
  constructor(private readonly addresses: Addresses) {}

  /** `what` begins the error for a value that cannot leave the process. With `flatten`, an instance is what JSON makes of it. */
  encode(value: unknown, what: string, flatten = false): string {
    try {
      return stringify(value, {
        Buffer: (part) => Buffer.isBuffer(part) && base64Of(part),
        Bytes: (part) => part instanceof Uint8Array && base64Of(part),
        Actor: (part) => isRef(part) && this.addresses.nameOf(part),
        Json: (part) => flatten && isInstance(part) && JSON.stringify(part),
        Error: (part) => part instanceof Error && [part.message, Object.assign({ name: part.name }, part)],
        // JSON may have this key, and the library would refuse it.
        Entries: (part) => isObject(part) && Object.hasOwn(part, '__proto__') && Object.entries(part),
      });
    } catch (error) {
      if (!(error instanceof DevalueError)) throw error;
      const cause = `${error.path} is a function, a symbol, a promise or an instance of a class`;
      throw new Error(`${what}, as ${cause.replace(/^\./, '')}. Use plain data.`, { cause: error });
    }
  }

  decode(text: string): unknown {
    return parse(text, {
      Buffer: bytesOf,
      Bytes: (part: [string]) => new Uint8Array(bytesOf(part)),
      Error: ([message, fields]: [string, object]) => Object.assign(new Error(message), fields),
      Actor: ([node, id, key]: ActorName) => this.addresses.find([node, id, key]),
      Json: (json: string) => JSON.parse(json) as unknown,
      Entries: (entries: [string, unknown][]) => Object.fromEntries(entries),
    });
  }
}
