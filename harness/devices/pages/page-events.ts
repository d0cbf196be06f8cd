// The kinds of event that the browser itself sends to a page.

type EventClass<Fields> = new (type: string, init?: EventInit & Partial<Fields>) => Event & Fields;

function eventClass<Fields extends object>(name: string, defaults: Fields): EventClass<Fields> {
  class Made extends Event {
    constructor(type: string, init: EventInit & Partial<Fields> = {}) {
      super(type, init);
      for (const [field, value] of Object.entries(defaults)) {
        const given: unknown = Reflect.get(init, field);
        Object.defineProperty(this, field, { value: given === undefined ? value : given, writable: true });
      }
    }
  }
  return Object.defineProperty(Made, 'name', { value: name }) as unknown as EventClass<Fields>;
}

const anything = undefined as unknown;

export const BeforeUnloadEvent = eventClass('BeforeUnloadEvent', { returnValue: '' });
export const ErrorEvent = eventClass('ErrorEvent', { message: '', filename: '', lineno: 0, colno: 0, error: anything });
export const HashChangeEvent = eventClass('HashChangeEvent', { oldURL: '', newURL: '' });
export const PageTransitionEvent = eventClass('PageTransitionEvent', { persisted: false });
export const PopStateEvent = eventClass('PopStateEvent', { state: null as unknown, hasUAVisualTransition: false });
export const ProgressEvent = eventClass('ProgressEvent', { lengthComputable: false, loaded: 0, total: 0 });
export const PromiseRejectionEvent = eventClass('PromiseRejectionEvent', { promise: anything, reason: anything });
