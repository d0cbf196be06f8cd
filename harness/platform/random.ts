// Every source of randomness draws from the scope's seeded stream. Node's own function is called first, for its checks
// of the arguments and the shape of its result, and its bytes are then overwritten.

import crypto from 'node:crypto';
import { mix } from '../base/hash.ts';
import type { Scope } from '../model/host.ts';
import { outside } from './in-scope.ts';
import { type Native, patch } from './patch.ts';
import { afterPoolWork } from './thread-pool.ts';

/** Takes four draws, however many bytes it fills. */
export function fill<T extends Uint8Array>(scope: Scope, bytes: T): T {
  const keys = [0, 1, 2, 3].map(() => (scope.random('bytes') * 2 ** 32) | 0);
  const common = keys.reduce((a, b) => mix(a, b));
  for (let i = 0, word = 0; i < bytes.length; i++, word >>>= 8) {
    if (i % 4 === 0) word = mix(mix(common, i), keys[(i / 4) % 4]);
    bytes[i] = word;
  }
  return bytes;
}

function bytesOf(buffer: unknown): Uint8Array {
  return ArrayBuffer.isView(buffer)
    ? new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength)
    : new Uint8Array(buffer as ArrayBuffer);
}

function uuid(scope: Scope): string {
  const bytes = fill(scope, Buffer.alloc(16));
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

function timeOrderedUuid(scope: Scope): string {
  const time = scope.wallNow().toString(16).padStart(12, '0');
  return `${time.slice(0, 8)}-${time.slice(8)}-7${uuid(scope).slice(15)}`;
}

/** Wraps a function of node:crypto. `draw` gets the result of its synchronous form, and gives the seeded one. */
function patchDraw(name: string, draw: (scope: Scope, result: never, args: unknown[]) => unknown, sync = name): void {
  const nativeSync = Reflect.get(crypto, sync) as Native;
  patch(crypto, name, (scope, given, native) => {
    const callback =
      typeof given.at(-1) === 'function' && !name.endsWith('Sync') ? (given.at(-1) as Native) : undefined;
    // With no callback where one is needed, Node throws.
    if (!callback && sync !== name) return native(...given);
    const args = callback ? given.slice(0, -1) : given;
    const result = draw(scope, outside(() => nativeSync(...args)) as never, args);
    if (!callback) return result;
    const reply = (): void => void callback(name === 'randomInt' ? undefined : null, result);
    if (scope.host) afterPoolWork(scope.host, `crypto.${name}`, reply);
    else process.nextTick(reply);
    return undefined;
  });
}

function fillPart(scope: Scope, buffer: { BYTES_PER_ELEMENT?: number }, args: unknown[]): unknown {
  const [, offset = 0, size] = args as (number | undefined)[];
  const unit = buffer.BYTES_PER_ELEMENT ?? 1;
  fill(scope, bytesOf(buffer).subarray(offset * unit, size === undefined ? undefined : (offset + size) * unit));
  return buffer;
}

function secretKey(scope: Scope, key: crypto.KeyObject): crypto.KeyObject {
  return crypto.createSecretKey(fill(scope, key.export()));
}

export function installRandom(): void {
  patch(Math, 'random', (scope) => scope.random());

  for (const web of [crypto.webcrypto, globalThis.crypto]) {
    if (!web) continue;
    const prototype = Object.getPrototypeOf(web) as object;
    patch(prototype, 'randomUUID', uuid);
    patch(prototype, 'getRandomValues', (scope, args, native, self) => {
      const array = outside(() => native.apply(self, args));
      fill(scope, bytesOf(array));
      return array;
    });
  }

  patch(crypto, 'randomUUID', uuid);
  patch(crypto, 'randomUUIDv7', timeOrderedUuid);
  patchDraw('randomBytes', fill);
  for (const oldName of ['pseudoRandomBytes', 'prng', 'rng'])
    if (oldName in crypto) Reflect.defineProperty(crypto, oldName, { value: crypto.randomBytes, writable: true });
  patchDraw('randomFill', fillPart, 'randomFillSync');
  patchDraw('randomFillSync', fillPart);
  patchDraw('generateKey', secretKey, 'generateKeySync');
  patchDraw('generateKeySync', secretKey);
  patchDraw('randomInt', (scope, _, args) => {
    const [min, max] = (args[1] === undefined ? [0, args[0]] : args) as number[];
    return min + Math.floor(scope.random() * (max - min));
  });
}
