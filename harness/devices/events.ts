// The events of browsers that Node lacks, and `on…` handlers.

export class CloseEvent extends Event {
  readonly code: number;
  readonly reason: string;
  readonly wasClean: boolean;

  constructor(type: string, init: CloseEventInit = {}) {
    super(type, init);
    this.code = init.code ?? 0;
    this.reason = init.reason ?? '';
    this.wasClean = init.wasClean ?? false;
  }
}

export class StorageEvent extends Event {
  readonly key: string | null;
  readonly oldValue: string | null;
  readonly newValue: string | null;
  readonly url: string;
  readonly storageArea: Storage | null;

  constructor(type: string, init: StorageEventInit = {}) {
    super(type, init);
    this.key = init.key ?? null;
    this.oldValue = init.oldValue ?? null;
    this.newValue = init.newValue ?? null;
    this.url = init.url ?? '';
    this.storageArea = init.storageArea ?? null;
  }
}

/** Node's own takes no window for a `source`, and turns `undefined` data into null. */
export function messageEvent(
  data: unknown,
  origin: string,
  source: object | null = null,
  ports: readonly object[] = [],
): MessageEvent {
  return Object.defineProperties(new MessageEvent('message', { data, origin }), {
    data: { value: data },
    source: { value: source },
    ports: { value: ports },
  });
}

type Handler = (this: EventTarget, ...args: unknown[]) => unknown;

interface HandlerEntry {
  handler: Handler;
  readonly listener: EventListener;
}

/** A handler cancels its event by returning false. A window's `onerror` takes the parts of one, and returns true. */
function callHandler(target: EventTarget, handler: Handler, event: Event): unknown {
  const { message, filename, lineno, colno, error } = event as ErrorEvent;
  const isForErrors = event.type === 'error' && lineno !== undefined && Reflect.get(target, 'window') === target;
  const result = isForErrors
    ? handler.call(target, message, filename, lineno, colno, error)
    : handler.call(target, event);
  if (result === isForErrors) event.preventDefault();
  return result;
}

/** Gives a class `onopen` and the like. As in a browser, a handler is called in the place of the first one that was set. */
export function addHandlers(prototype: EventTarget, types: readonly string[]): void {
  for (const type of types) {
    const handlers = new WeakMap<EventTarget, HandlerEntry>();
    Object.defineProperty(prototype, `on${type}`, {
      configurable: true,
      enumerable: true,
      get(this: EventTarget) {
        return handlers.get(this)?.handler ?? null;
      },
      set(this: EventTarget, handler: unknown) {
        const entry: HandlerEntry = handlers.get(this) ?? {
          handler: handler as Handler,
          listener(this: EventTarget, event: Event): unknown {
            return callHandler(this, entry.handler, event);
          },
        };
        if (typeof handler === 'function') {
          handlers.set(this, Object.assign(entry, { handler }));
          this.addEventListener(type, entry.listener);
        } else if (handlers.delete(this)) this.removeEventListener(type, entry.listener);
      },
    });
  }
}
