// Each load of a module makes its classes anew. An error that a predicate looks at, or an instance that came in a
// message, is still an instance of the class of that name.

const places = new WeakMap<object, string>();

export function declareClasses(file: string, classes: Record<string, unknown>): void {
  for (const name in classes) {
    const { prototype } = (classes[name] ?? {}) as { prototype?: object };
    if (prototype) places.set(prototype, `${name} ${file}`);
  }
}

/** What `instanceof` is compiled to. */
export function isInstance(value: unknown, Class: abstract new () => unknown): boolean {
  if (value instanceof Class) return true;
  const place = typeof value === 'object' && places.get(Class.prototype as object);
  for (let above = value; place && above; above = Object.getPrototypeOf(above))
    if (places.get(above) === place) return true;
  return false;
}
