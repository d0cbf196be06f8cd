// `FileReader`, for Node's blobs. The library's reads only its own.

import { callerOf } from '../../platform/caller.ts';
import { inNextLoopTurn } from '../../platform/immediates.ts';
import { addHandlers } from '../events.ts';
import { Target } from './event-target.ts';
import { PROGRESS_EVENTS, report } from './xhr.ts';

const STATES = { EMPTY: 0, LOADING: 1, DONE: 2 };

export class FileReader extends Target {
  readyState = STATES.EMPTY;
  result: string | ArrayBuffer | null = null;
  readonly error = null;
  #reading: object | undefined;

  readAsArrayBuffer(blob: Blob): void {
    this.#read(blob, (bytes) => bytes);
  }

  readAsBinaryString(blob: Blob): void {
    this.#read(blob, (bytes) => Buffer.from(bytes).toString('latin1'));
  }

  readAsDataURL(blob: Blob): void {
    const type = blob?.type || 'application/octet-stream';
    this.#read(blob, (bytes) => `data:${type};base64,${Buffer.from(bytes).toString('base64')}`);
  }

  readAsText(blob: Blob, encoding?: string): void {
    this.#read(blob, (bytes) => new TextDecoder(encoding).decode(bytes));
  }

  abort(): void {
    this.result = null;
    if (this.#reading) this.#end('abort', 0);
  }

  #read(blob: Blob, resultOf: (bytes: ArrayBuffer) => string | ArrayBuffer): void {
    if (typeof blob?.arrayBuffer !== 'function') throw new TypeError("parameter 1 is not of type 'Blob'.");
    if (this.#reading) throw new DOMException('The object is already busy reading Blobs.', 'InvalidStateError');
    const [host, reading] = [callerOf('FileReader'), (this.#reading = {})];
    this.readyState = STATES.LOADING;
    this.result = null;
    const finish = (bytes: ArrayBuffer): void => {
      if (this.#reading === reading) report(this, ['loadstart'], 0, blob.size);
      if (this.#reading === reading && blob.size > 0) report(this, ['progress'], blob.size, blob.size);
      if (this.#reading !== reading) return;
      this.result = resultOf(bytes);
      this.#end('load', blob.size);
    };
    void blob.arrayBuffer().then((bytes) => inNextLoopTurn(host, 'FileReader', () => finish(bytes)));
  }

  #end(type: string, size: number): void {
    this.#reading = undefined;
    this.readyState = STATES.DONE;
    report(this, [type], size, size);
    if (!this.#reading) report(this, ['loadend'], size, size);
  }
}

addHandlers(FileReader.prototype, PROGRESS_EVENTS);
Object.assign(FileReader, STATES);
Object.assign(FileReader.prototype, STATES);
