// `EventSource`. It follows "Server-sent events" in the HTML standard, and Chromium where that leaves a choice.

import type { Host } from '../../model/host.ts';
import { alarm, keep } from '../../platform/callback.ts';
import { callerOf } from '../../platform/caller.ts';
import { addHandlers } from '../events.ts';
import { fetchOnBus } from './fetch.ts';

const STATES = { CONNECTING: 0, OPEN: 1, CLOSED: 2 } as const;
const { CONNECTING, OPEN, CLOSED } = STATES;

const FIRST_RETRY_MS = 3000;

/** The whole lines of a body. One that ends in CR is given at once, since no LF need follow. */
async function* linesOf(body: ReadableStream<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let [rest, isAfterCr] = ['', false];
  for await (const bytes of body) {
    const text = decoder.decode(bytes, { stream: true });
    const lines = text.slice(isAfterCr && text.startsWith('\n') ? 1 : 0).split(/\r\n?|\n/);
    if (text) isAfterCr = text.endsWith('\r');
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    yield* lines;
  }
}

export class EventSource extends EventTarget {
  readonly #host: Host = callerOf('EventSource');
  readonly #url: string;
  readonly #withCredentials: boolean;
  readonly #closing = new AbortController();
  #state: number = CONNECTING;
  #lastEventId = '';
  #retryMs = FIRST_RETRY_MS;
  #timer: object | undefined;

  constructor(url: string | URL, init?: EventSourceInit | null) {
    super();
    const { page } = this.#host;
    if (!URL.canParse(url, page))
      throw new DOMException(`Cannot open an EventSource to '${String(url)}'. The URL is invalid.`, 'SyntaxError');
    this.#url = new URL(url, page).href;
    this.#withCredentials = Boolean(init?.withCredentials);
    void this.#connect(this.#url);
  }

  get url(): string {
    return this.#url;
  }

  get withCredentials(): boolean {
    return this.#withCredentials;
  }

  get readyState(): number {
    return this.#state;
  }

  close(): void {
    this.#state = CLOSED;
    if (this.#timer) this.#host.clearTimer(this.#timer);
    this.#closing.abort();
  }

  toJSON(): string {
    return `EventSource ${this.#url}`;
  }

  async #connect(url: string): Promise<void> {
    const id = Buffer.from(this.#lastEventId).toString('latin1');
    const init: RequestInit = {
      headers: { accept: 'text/event-stream', ...(id && { 'last-event-id': id }) },
      cache: 'no-store',
      credentials: this.#withCredentials ? 'include' : 'same-origin',
      signal: this.#closing.signal,
    };
    const response = await fetchOnBus(this.#host, [url, init]).catch(() => undefined);
    if (this.#state === CLOSED) return;
    if (response) {
      const isStream = /^text\/event-stream\s*(;|$)/i.test(response.headers.get('content-type') ?? '');
      if (response.status !== 200 || !isStream) {
        this.close();
        return this.#fire(new Event('error'));
      }
      this.#state = OPEN;
      await this.#fire(new Event('open'));
      await this.#read(response).catch(() => {});
      if (this.#state === CLOSED) return;
    }
    this.#state = CONNECTING;
    const again = keep(this.#host, () => void this.#connect(response?.url ?? url));
    this.#timer = this.#host.setTimer(Math.max(1, this.#retryMs), alarm('EventSource', again));
    await this.#fire(new Event('error'));
  }

  async #read({ body, url }: Response): Promise<void> {
    const { origin } = new URL(url);
    let [id, type, data] = [this.#lastEventId, '', [] as string[]];
    for await (const line of linesOf(body!)) {
      if (this.#state === CLOSED) return;
      const [, field, value = ''] = /^([^:]*)(?:: ?(.*))?$/s.exec(line)!;
      if (field === 'data') data.push(value);
      else if (field === 'event') type = value;
      else if (field === 'id' && !value.includes('\0')) id = value;
      else if (field === 'retry' && /^\d*$/.test(value)) this.#retryMs = value ? Number(value) : FIRST_RETRY_MS;
      if (line !== '') continue;
      this.#lastEventId = id;
      if (data.length > 0)
        await this.#fire(new MessageEvent(type || 'message', { data: data.join('\n'), origin, lastEventId: id }));
      [type, data] = ['', []];
    }
  }

  /** Resolves once the promise callbacks that its listeners have set off have run. */
  #fire(event: Event): Promise<void> {
    this.dispatchEvent(event);
    return new Promise((resolve) => process.nextTick(resolve));
  }
}

for (const owner of [EventSource, EventSource.prototype]) Object.assign(owner, STATES);
addHandlers(EventSource.prototype, ['open', 'message', 'error']);
