// Each load of a module makes its classes anew. An error that a predicate looks at, or an instance that came in a
// message, is still an instance of the class of that name.

/** On a prototype: the file that declares its class. A weak map would slow every collection of garbage. */
const FILE = Symbol('file');

interface Prototype {
  readonly [FILE]?: string;
  readonly constructor: { readonly name: string };
}

export function declareClasses(file: string, classes: readonly unknown[]): void {
  for (const Class of classes as ({ prototype?: object } | undefined)[])
    if (Class?.prototype) Reflect.defineProperty(Class.prototype, FILE, { value: file });
}

const fileOf = (prototype: Prototype | undefined): string | undefined =>
  prototype && Object.hasOwn(prototype, FILE) ? prototype[FILE] : undefined;

/** What `instanceof` is compiled to. */
export function isInstance(value: unknown, Class: abstract new () => unknown): boolean {
  if (value instanceof Class) return true;
  const file = typeof value === 'object' && fileOf(Class.prototype as Prototype);
  for (let above = value as Prototype | null; file && above; above = Object.getPrototypeOf(above) as Prototype | null)
    if (fileOf(above) === file && above.constructor.name === Class.name) return true;
  return false;
}
