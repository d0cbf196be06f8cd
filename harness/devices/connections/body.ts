import { isUtf8 } from 'node:buffer';
import type { Payload } from './packets.ts';

const encoder = new TextEncoder();

/** A copy of some bytes, as text if they are text. */
export function bodyOf(bytes: Uint8Array): Payload {
  return isUtf8(bytes) ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString() : new Uint8Array(bytes);
}

export function bytesOf(body: Payload): Uint8Array<ArrayBuffer> {
  return typeof body === 'string' ? encoder.encode(body) : new Uint8Array(body);
}

export function sizeOf(body: Payload): number {
  return Buffer.byteLength(body);
}

/** Whether the answer to a request may have a body. */
export function hasBody(method: string, status: number): boolean {
  return method !== 'HEAD' && status !== 204 && status !== 205 && status !== 304;
}
