// How to read what stands in a trace for a value that JSON has no form for. The viewer's page uses this too.

/** The only key of each kind of stand-in. A `literal` holds the text of a value such as `NaN`, `2n` or a date. */
export const TAGS = { map: '(Map)', set: '(Set)', literal: '(literal)' } as const;

type Shape = keyof typeof TAGS | 'list' | 'record';

/** Undefined for a string, a number and the like. */
export function shapeOf(value: unknown): Shape | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  if (Array.isArray(value)) return 'list';
  const { [TAGS.map]: pairs, [TAGS.set]: items, [TAGS.literal]: text } = value as Record<string, unknown>;
  if (Array.isArray(pairs) && pairs.every(Array.isArray)) return 'map';
  return Array.isArray(items) ? 'set' : typeof text === 'string' ? 'literal' : 'record';
}

function inside(value: unknown, shape: keyof typeof TAGS): unknown {
  return shapeOf(value) === shape ? Reflect.get(value as object, TAGS[shape]) : undefined;
}

export const literalOf = (value: unknown): string | undefined => inside(value, 'literal') as string | undefined;

export const pairsOf = (value: unknown): readonly (readonly [unknown, unknown])[] | undefined =>
  inside(value, 'map') as [unknown, unknown][] | undefined;

/** The entries of a list or a set. */
export function entriesOf(value: unknown): readonly unknown[] | undefined {
  return Array.isArray(value) ? value : (inside(value, 'set') as unknown[] | undefined);
}

/** The fields of a record or a map. The key `'1'` of a map is in quotes, since the map may have the key `1` too. */
export function fieldsOf(value: unknown): Map<string, unknown> | undefined {
  if (shapeOf(value) === 'record') return new Map(Object.entries(value as object));
  const nameOf = (key: unknown): string => {
    if (typeof key !== 'string') return literalOf(key) ?? String(JSON.stringify(key));
    return String(Number(key)) === key ? `'${key}'` : key;
  };
  const pairs = pairsOf(value);
  return pairs && new Map(pairs.map(([key, part]) => [nameOf(key), part]));
}

/** Whether a value has fields of its own, and is no stand-in. */
export const hasFields = (value: unknown): value is Record<string, unknown> => shapeOf(value) === 'record';

export const hasParts = (value: unknown): value is object => (shapeOf(value) ?? 'literal') !== 'literal';
