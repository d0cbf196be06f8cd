import type { Payload } from './packets.ts';
import { bytesOf } from './body.ts';

/** The body of an answer, as it arrives. Most are read whole, and never need a stream, which is slow to make. */
export class IncomingBody {
  private readonly parts: Payload[] = [];
  private isEnded = false;
  private failure: { readonly error: unknown } | undefined = undefined;
  private controller: ReadableByteStreamController | undefined = undefined;

  /** `cancel` is called if its reader wants no more. */
  constructor(private readonly cancel: () => void) {}

  add(part: Payload | undefined): void {
    if (!part?.length) return;
    if (this.controller) this.controller.enqueue(bytesOf(part));
    else this.parts.push(part);
  }

  end(): void {
    this.isEnded = true;
    this.controller?.close();
    this.controller?.byobRequest?.respond(0);
  }

  /** What has not been read yet is lost. */
  fail(error: unknown): void {
    this.failure ??= { error };
    this.controller?.error(error);
  }

  /** All of it, if it is one piece of text that has arrived. */
  get text(): string | undefined {
    const [text = '', more] = this.parts;
    return this.isEnded && !this.failure && more === undefined && typeof text === 'string' ? text : undefined;
  }

  /** It can be taken only once. */
  stream(): ReadableStream<Uint8Array<ArrayBuffer>> {
    const { cancel } = this;
    const stream = new ReadableStream({ type: 'bytes', start: (given) => void (this.controller = given), cancel });
    for (const part of this.parts.splice(0)) this.add(part);
    if (this.failure) this.fail(this.failure.error);
    else if (this.isEnded) this.end();
    return stream;
  }
}
