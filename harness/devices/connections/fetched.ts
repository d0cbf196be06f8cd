// The `Response` that `fetch` gives. The platform's own constructor cannot set where one came from.

import { IncomingBody } from './incoming-body.ts';

interface Source {
  readonly url: string;
  readonly redirected: boolean;
  readonly type: ResponseType;
}

function immutable(): never {
  throw new TypeError('immutable');
}

const FROZEN = { value: immutable };

/** Its body is that of an ordinary response, which is made only if more is wanted than the text. */
export class Fetched extends Response {
  readonly #source: Source;
  readonly #incoming: IncomingBody | undefined;
  #holder: Response | undefined;
  #isRead = false;

  constructor(body: IncomingBody | ReadableStream | null, init: ResponseInit, source: Source) {
    super(null, init);
    this.#source = source;
    if (body instanceof IncomingBody) this.#incoming = body;
    else this.#holder = new Response(body, { headers: this.headers });
    Object.defineProperties(this.headers, { set: FROZEN, append: FROZEN, delete: FROZEN });
  }

  get #content(): Response {
    if (this.#holder) return this.#holder;
    this.#holder = new Response(this.#incoming!.stream(), { headers: this.headers });
    if (this.#isRead) this.#holder.arrayBuffer().catch(() => {});
    return this.#holder;
  }

  override get url(): string {
    return this.#source.url;
  }

  override get redirected(): boolean {
    return this.#source.redirected;
  }

  override get type(): ResponseType {
    return this.#source.type;
  }

  override get body(): Response['body'] {
    return this.#content.body;
  }

  override get bodyUsed(): boolean {
    return this.#holder?.bodyUsed ?? this.#isRead;
  }

  override text(): Promise<string> {
    const text = this.#holder || this.#isRead ? undefined : this.#incoming!.text;
    if (text === undefined) return this.#content.text();
    this.#isRead = true;
    return Promise.resolve(text.replace(/^\uFEFF/, ''));
  }

  override json(): Promise<unknown> {
    return Fetched.prototype.text.call(this).then(JSON.parse);
  }

  override arrayBuffer(): Promise<ArrayBuffer> {
    return this.#content.arrayBuffer();
  }

  override bytes(): ReturnType<Response['bytes']> {
    return this.#content.arrayBuffer().then((buffer) => new Uint8Array(buffer));
  }

  override blob(): Promise<Blob> {
    return this.#content.blob();
  }

  override formData(): Promise<FormData> {
    return this.#content.formData();
  }

  override clone(): Response {
    const { status, statusText, headers } = this;
    const copy = new Fetched(null, { status, statusText, headers }, this.#source);
    copy.#holder = this.#content.clone();
    return copy;
  }
}

Object.defineProperty(Fetched, 'name', { value: 'Response' });

/** What a page gets for a redirect that it has asked not to follow, or from another origin in the mode `no-cors`. */
export function opaque(type: 'opaque' | 'opaqueredirect', url: string): Response {
  return Object.defineProperties(Response.error(), { type: { value: type }, url: { value: url } });
}
