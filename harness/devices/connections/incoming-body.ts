import type { Host } from '../../model/host.ts';
import { bytesOf } from './body.ts';
import { Connections } from './connections.ts';
import type { Asked } from './exchange.ts';
import type { Payload } from './packets.ts';
import { firstPiece } from './pieces.ts';

/** The body of an answer, as it arrives. Most are read whole, and never need a stream, which is slow to make. */
export class IncomingBody {
  private readonly parts: Payload[] = [];
  private isEnded = false;
  private failure: { readonly error: unknown } | undefined = undefined;
  private controller: ReadableByteStreamController | undefined = undefined;
  /** Whether a reader is waiting. */
  private isWanted = false;

  constructor(
    private readonly host: Host,
    private readonly asked: Asked,
  ) {}

  add(part: Payload | undefined): void {
    if (part?.length) this.parts.push(part);
    this.handOn();
  }

  end(): void {
    this.isEnded = true;
    this.handOn();
  }

  /** What has not been read yet is lost. */
  fail(error: unknown): void {
    this.failure ??= { error };
    this.controller?.error(error);
    this.controller = undefined;
  }

  /** All of it, if it is one piece of text that has arrived. */
  get text(): string | undefined {
    const [text = '', more] = this.parts;
    return this.isEnded && !this.failure && more === undefined && typeof text === 'string' ? text : undefined;
  }

  /** It can be taken only once. */
  stream(): ReadableStream<Uint8Array<ArrayBuffer>> {
    const stream = new ReadableStream({
      type: 'bytes',
      start: (given) => void (this.controller = given),
      pull: () => {
        this.isWanted = true;
        this.handOn();
      },
      cancel: () => {
        this.controller = undefined;
        this.asked.giveUp();
      },
    });
    if (this.isEnded && this.parts.length === 1) this.split();
    if (this.failure) this.fail(this.failure.error);
    this.handOn();
    return stream;
  }

  /** A body that has come with its head may yet be read in two pieces. */
  private split(): void {
    const bytes = bytesOf(this.parts[0]);
    const size = firstPiece(Connections.of(this.host), bytes.length);
    if (size === bytes.length) return;
    this.parts.splice(0, 1, bytes.subarray(0, size), bytes.subarray(size));
    this.host.note(`reads the body in pieces of ${size} and ${bytes.length - size} bytes`);
  }

  private handOn(): void {
    const { controller, parts } = this;
    if (!controller) return;
    if (this.isWanted && parts.length > 0) {
      const bytes = bytesOf(parts.shift()!);
      this.isWanted = false;
      this.asked.read(bytes.length);
      controller.enqueue(bytes);
    }
    if (!this.isEnded || parts.length > 0 || !this.controller) return;
    this.controller = undefined;
    controller.close();
    controller.byobRequest?.respond(0);
  }
}
