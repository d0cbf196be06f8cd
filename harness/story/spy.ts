/** Stands for an object, and lets `onRead` see or replace each value that is read from it. */
export function spy<T extends object>(target: T, onRead: (key: string, value: unknown) => unknown): T {
  // The proxy stands over a blank object, so that frozen targets and private fields do not get in its way.
  return new Proxy({} as T, {
    get: (_, key) => (typeof key === 'string' ? onRead(key, Reflect.get(target, key)) : Reflect.get(target, key)),
    has: (_, key) => key in target,
    ownKeys: () => Reflect.ownKeys(target),
    getOwnPropertyDescriptor: (_, key) =>
      Object.hasOwn(target, key) ? { enumerable: true, configurable: true } : undefined,
  });
}
