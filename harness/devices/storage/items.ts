// The items of one storage area. No operation, and no look at a single item by a predicate, goes through them all.

/** One write. Each leads to the next, so they are kept only for as long as something holds an earlier one. */
export interface Write {
  readonly key: string;
  readonly old: string | undefined;
  readonly value: string | undefined;
  /** The page that has made it. */
  readonly by: object | undefined;
  next: Write | undefined;
}

/** So few items are copied at once. That costs no more, and `console.log` shows them. */
const FEW = 16;

const sizeOf = (key: string, value: string | undefined): number =>
  value === undefined ? 0 : key.length + value.length;

/** What each key that has been written since `write` held until then. */
export function writtenSince(write: Write): Map<string, string | undefined> {
  const before = new Map<string, string | undefined>();
  for (let { next } = write; next; { next } = next) if (!before.has(next.key)) before.set(next.key, next.old);
  return before;
}

export class Items {
  /** Marks this moment, for `writtenSince`. */
  lastWrite: Write = { key: '', old: undefined, value: undefined, by: undefined, next: undefined };
  private readonly values = new Map<string, string>();
  private characters = 0;
  /** The keys in order, once one has been asked for by its index, and that index. */
  private listed: string[] | undefined = undefined;
  private lastIndex = 0;

  constructor(first: Iterable<[string, string]>) {
    for (const [key, value] of first) this.write(key, value);
  }

  get size(): number {
    return this.values.size;
  }

  get(key: string): string | undefined {
    return this.values.get(key);
  }

  keys(): string[] {
    return [...this.values.keys()];
  }

  keyAt(index: number): string | undefined {
    return (this.listed ??= this.keys())[(this.lastIndex = index)];
  }

  /** How many characters its keys and values would have after a write. */
  charactersAfter(key: string, value: string | undefined): number {
    return this.characters - sizeOf(key, this.get(key)) + sizeOf(key, value);
  }

  /** Without a value, it removes the item. */
  write(key: string, value: string | undefined, by?: object): void {
    const { values, listed, lastIndex } = this;
    const old = values.get(key);
    this.characters = this.charactersAfter(key, value);
    this.lastWrite = this.lastWrite.next = { key, old, value, by, next: undefined };
    if (value === undefined) {
      values.delete(key);
      if (listed?.[lastIndex] === key) listed.splice(lastIndex, 1);
      else this.listed = undefined;
    } else {
      values.set(key, value);
      if (old === undefined) listed?.push(key);
    }
  }

  /** A copy that has, of the writes after `last`, only those of `page`. */
  lackingOthers(last: Write, page: object): Items {
    const items = new Items(this.values);
    for (const [key, old] of writtenSince(last)) items.write(key, old);
    for (let { next } = last; next; { next } = next) if (next.by === page) items.write(next.key, next.value);
    return items;
  }

  /** A record of the items as they are now. It is filled only when more is asked of it than a present item. */
  copy(): Record<string, string> {
    if (this.size <= FEW) return Object.fromEntries(this.values);
    let taken: Write | undefined = this.lastWrite;
    const record: Record<string, string> = {};
    const filled = (): Record<string, string> => {
      if (!taken) return record;
      // Without a prototype, `__proto__` is a key like any other.
      Object.setPrototypeOf(record, null);
      for (const [key, value] of this.values) record[key] = value;
      for (const [key, old] of writtenSince(taken)) {
        if (old === undefined) delete record[key];
        else record[key] = old;
      }
      taken = undefined;
      return Object.setPrototypeOf(record, Object.prototype) as typeof record;
    };
    /** A record that answers for one key as the whole would. */
    const about = (key: string | symbol): object => {
      if (taken !== this.lastWrite) return filled();
      return typeof key === 'string' && this.values.has(key) ? { [key]: this.get(key) } : {};
    };
    return new Proxy(record, {
      get: (_, key): unknown => Reflect.get(about(key), key),
      has: (_, key) => key in about(key),
      getOwnPropertyDescriptor: (_, key) => Reflect.getOwnPropertyDescriptor(about(key), key),
      ownKeys: () => Reflect.ownKeys(filled()),
      set: (_, key, value) => Reflect.set(filled(), key, value),
      defineProperty: (_, key, field) => Reflect.defineProperty(filled(), key, field),
      deleteProperty: (_, key) => Reflect.deleteProperty(filled(), key),
      preventExtensions: () => Reflect.preventExtensions(filled()),
    });
  }
}
