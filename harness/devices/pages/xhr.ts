// `XMLHttpRequest`, as its standard has it, on top of `fetch`. An upload is reported whole when its answer begins.

import type { Host } from '../../model/host.ts';
import { alarm, keep } from '../../platform/callback.ts';
import { callerOf } from '../../platform/caller.ts';
import { fetchOnBus } from '../connections/fetch.ts';
import { addHandlers } from '../events.ts';
import { fire, Target } from './event-target.ts';
import { refuseToSimulate } from './lacking.ts';
import { ProgressEvent } from './page-events.ts';

export const PROGRESS_EVENTS = ['loadstart', 'progress', 'abort', 'error', 'load', 'timeout', 'loadend'];

export class XMLHttpRequestEventTarget extends Target {}
export class XMLHttpRequestUpload extends XMLHttpRequestEventTarget {}

addHandlers(XMLHttpRequestEventTarget.prototype, PROGRESS_EVENTS);

const STATES = { UNSENT: 0, OPENED: 1, HEADERS_RECEIVED: 2, LOADING: 3, DONE: 4 };
const { UNSENT, OPENED, HEADERS_RECEIVED, LOADING, DONE } = STATES;

export function report(target: object, types: readonly string[], loaded = 0, total = 0): void {
  for (const type of types) fire(target, new ProgressEvent(type, { lengthComputable: total > 0, loaded, total }));
}

const invalid = (why: string): DOMException => new DOMException(why, 'InvalidStateError');

/** The number of bytes in a body, leaving out the boundaries of a form. */
export function bodySize(body: unknown): number {
  if (body instanceof FormData) return [...body.values()].reduce((sum, value) => sum + bodySize(value), 0);
  const { size, byteLength } = Object(body) as { size?: number; byteLength?: number };
  return (body instanceof URLSearchParams ? undefined : (byteLength ?? size)) ?? Buffer.byteLength(String(body));
}

/** One call of `send`. */
interface Transfer {
  readonly controller: AbortController;
  readonly startedAt: number;
  timer: object | undefined;
  /** The size of its body, if it has one. */
  readonly size: number | undefined;
  isUploaded: boolean;
}

export class XMLHttpRequest extends XMLHttpRequestEventTarget {
  readonly upload = new XMLHttpRequestUpload();
  withCredentials = false;
  responseType = '';
  readonly #host: Host = callerOf('XMLHttpRequest');
  #state = UNSENT;
  #request: { method: string; url: string; headers: Headers } | undefined;
  #transfer: Transfer | undefined;
  #timeout = 0;
  #head: Response | undefined;
  #chunks: Uint8Array[] = [];
  #mimeType: string | undefined;
  #parsed: unknown;

  get readyState(): number {
    return this.#state;
  }

  get timeout(): number {
    return this.#timeout;
  }

  set timeout(ms: number) {
    this.#timeout = ms >>> 0;
    this.#setTimer();
  }

  get status(): number {
    return this.#head?.status ?? 0;
  }

  get statusText(): string {
    return this.#head?.statusText ?? '';
  }

  get responseURL(): string {
    return this.#head?.url ?? '';
  }

  get responseText(): string {
    if (this.responseType !== '' && this.responseType !== 'text')
      throw invalid(`The value is only accessible if 'responseType' is '' or 'text' (was '${this.responseType}').`);
    return this.#text();
  }

  get responseXML(): unknown {
    return this.#state === DONE && this.#head ? (this.#parsed ??= this.#parse('document')) : null;
  }

  get response(): unknown {
    const type = this.responseType;
    if (type === '' || type === 'text') return this.#text();
    return this.#state === DONE && this.#head ? (this.#parsed ??= this.#parse(type)) : null;
  }

  open(method: string, url: string | URL, ...rest: [isAsync?: boolean, user?: string, password?: string]): void {
    const { page } = this.#host;
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(method))
      throw new DOMException(`'${method}' is not a valid HTTP method.`, 'SyntaxError');
    if (/^(connect|trace|track)$/i.test(method))
      throw new DOMException(`'${method}' HTTP method is unsupported.`, 'SecurityError');
    if (!URL.canParse(String(url), page)) throw new DOMException('Invalid URL', 'SyntaxError');
    if (rest.length > 0 && !rest[0]) refuseToSimulate('a synchronous XMLHttpRequest');
    this.#stop();
    const name = /^(delete|get|head|options|post|put)$/i.test(method) ? method.toUpperCase() : method;
    this.#request = { method: name, url: new URL(url, page).href, headers: new Headers() };
    this.#forgetAnswer();
    if (this.#state !== OPENED) this.#enter(OPENED);
  }

  setRequestHeader(name: string, value: string): void {
    this.#requireOpened();
    try {
      this.#request!.headers.append(name, value);
    } catch {
      throw new DOMException(`'${name}: ${value}' is not a valid HTTP header field.`, 'SyntaxError');
    }
  }

  overrideMimeType(type: string): void {
    if (this.#state >= LOADING) throw invalid('MimeType cannot be overridden when the state is LOADING or DONE.');
    this.#mimeType = type;
  }

  getResponseHeader(name: string): string | null {
    return [...(this.#head?.headers ?? [])].find(([key]) => key === name.toLowerCase())?.[1] ?? null;
  }

  getAllResponseHeaders(): string {
    return [...(this.#head?.headers ?? [])].map(([name, value]) => `${name}: ${value}\r\n`).join('');
  }

  send(given: XMLHttpRequestBodyInit | null = null): void {
    this.#requireOpened();
    const { method, url, headers } = this.#request!;
    const body = given === null || method === 'GET' || method === 'HEAD' ? undefined : given;
    const controller = new AbortController();
    const size = body === undefined ? undefined : bodySize(body);
    const transfer = { controller, startedAt: this.#host.monotonicNow(), timer: undefined, size, isUploaded: false };
    this.#transfer = transfer;
    report(this, ['loadstart']);
    if (size !== undefined) report(this.upload, ['loadstart'], 0, size);
    if (this.#transfer !== transfer) return;
    this.#setTimer();
    const credentials = this.withCredentials ? { credentials: 'include' } : {};
    const answer = fetchOnBus(this.#host, [url, { method, headers, body, signal: controller.signal, ...credentials }]);
    this.#receive(transfer, answer).catch(() => this.#transfer === transfer && this.#fail('error'));
  }

  abort(): void {
    if (this.#transfer) this.#fail('abort');
    if (this.#state !== DONE) return;
    this.#state = UNSENT;
    this.#forgetAnswer();
  }

  toJSON(): string {
    return 'XMLHttpRequest';
  }

  /** Any listener may abort the transfer, or open another. */
  async #receive(transfer: Transfer, answer: Promise<Response>): Promise<void> {
    const isOver = (): boolean => this.#transfer !== transfer;
    const head = await answer;
    const { size } = transfer;
    transfer.isUploaded = size !== undefined;
    if (!isOver() && size !== undefined) report(this.upload, ['progress', 'load', 'loadend'], size, size);
    if (isOver()) return;
    this.#head = head;
    this.#enter(HEADERS_RECEIVED);
    const total = head.headers.has('content-encoding') ? 0 : Number(head.headers.get('content-length'));
    let loaded = 0;
    for await (const chunk of (head.body ?? []) as AsyncIterable<Uint8Array>) {
      if (isOver()) return;
      loaded += chunk.length;
      this.#chunks.push(chunk);
      this.#enter(LOADING);
      if (!isOver()) report(this, ['progress'], loaded, total);
    }
    if (isOver()) return;
    this.#stop();
    this.#enter(DONE);
    if (this.#state === DONE) report(this, ['load', 'loadend'], loaded, total);
  }

  #fail(why: 'abort' | 'error' | 'timeout'): void {
    const { isUploaded } = this.#transfer!;
    this.#stop();
    this.#forgetAnswer();
    this.#enter(DONE);
    if (!isUploaded) report(this.upload, [why, 'loadend']);
    report(this, [why, 'loadend']);
  }

  #stop(): void {
    const transfer = this.#transfer;
    this.#transfer = undefined;
    if (transfer?.timer) this.#host.clearTimer(transfer.timer);
    transfer?.controller.abort();
  }

  #setTimer(): void {
    const [host, transfer] = [this.#host, this.#transfer];
    if (!transfer) return;
    if (transfer.timer) host.clearTimer(transfer.timer);
    if (this.#timeout === 0) return;
    const left = Math.round(transfer.startedAt + this.#timeout - host.monotonicNow());
    const timeOut = keep(host, () => this.#fail('timeout'));
    transfer.timer = host.setTimer(left, alarm('XMLHttpRequest.timeout', timeOut));
  }

  #enter(state: number): void {
    this.#state = state;
    fire(this, 'readystatechange');
  }

  #requireOpened(): void {
    if (this.#state !== OPENED || this.#transfer) throw invalid("The object's state must be OPENED.");
  }

  #forgetAnswer(): void {
    this.#head = this.#parsed = undefined;
    this.#chunks = [];
  }

  get #type(): string {
    return this.#mimeType ?? this.getResponseHeader('content-type') ?? 'text/xml';
  }

  #text(): string {
    const charset = /charset="?((?:utf-?16|iso-8859|windows-125|latin)[\w-]*)/i.exec(this.#type)?.[1];
    return new TextDecoder(charset).decode(Buffer.concat(this.#chunks), { stream: this.#state !== DONE });
  }

  #parse(as: string): unknown {
    const bytes = new Uint8Array(Buffer.concat(this.#chunks));
    const type = this.#type.split(';')[0].trim();
    if (as === 'arraybuffer') return bytes.buffer;
    if (as === 'blob') return new Blob([bytes], { type });
    try {
      if (as === 'json') return JSON.parse(new TextDecoder().decode(bytes));
      const isMarkup = /[/+]xml$/.test(type) || (type === 'text/html' && this.responseType === 'document');
      const Parser = isMarkup && (this.#host.globals!.DOMParser as typeof DOMParser);
      return Parser ? new Parser().parseFromString(this.#text(), type === 'text/html' ? type : 'text/xml') : null;
    } catch {
      return null;
    }
  }
}

addHandlers(XMLHttpRequest.prototype, ['readystatechange']);
Object.assign(XMLHttpRequest, STATES);
Object.assign(XMLHttpRequest.prototype, STATES);
