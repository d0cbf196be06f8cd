// Differences between contexts. A trace shares what a step left unchanged, so they are found by identity, and applying
// them shares in the same way.

type Fields = Record<string, unknown>;

/**
 * A new value, in a list of one; or changes to some parts, and the keys that go or the length that a list takes. JSON
 * has no `undefined`, so that is the empty list, and a new value which holds it is built up from a `blank`.
 */
export type Patch =
  | readonly [unknown?]
  | {
      readonly blank?: object;
      readonly set: readonly (readonly [string, Patch])[];
      readonly drop?: readonly string[];
      readonly length?: number;
    };

function isContainer(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null;
}

/** Whether two values are both lists or both objects. */
function areAlike(a: unknown, b: unknown): boolean {
  return isContainer(a) && isContainer(b) && Array.isArray(a) === Array.isArray(b);
}

function partOf(value: unknown, key: string): unknown {
  return isContainer(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

function holdsUndefined(value: unknown): boolean {
  return value === undefined || (isContainer(value) && Object.values(value).some(holdsUndefined));
}

/** What makes a value out of nothing. */
export function whole(value: unknown): Patch {
  if (value === undefined) return [];
  if (!holdsUndefined(value)) return [value];
  const set = Object.entries(value as Fields).map(([key, part]) => [key, whole(part)] as const);
  return { blank: Array.isArray(value) ? [] : {}, set };
}

/** What turns `before` into `after`; undefined if they are equal. */
export function diff(before: unknown, after: unknown): Patch | undefined {
  if (before === after) return undefined;
  if (!areAlike(before, after)) return whole(after);
  const [old, now] = [before as Fields, after as Fields];
  const set: [string, Patch][] = [];
  for (const [key, part] of Object.entries(now)) {
    const patch = Object.hasOwn(old, key) ? diff(old[key], part) : whole(part);
    if (patch) set.push([key, patch]);
  }
  if (Array.isArray(after)) {
    const { length } = after;
    return set.length > 0 || length !== (before as unknown[]).length ? { set, length } : undefined;
  }
  const drop = Object.keys(old).filter((key) => !Object.hasOwn(now, key));
  if (drop.length > 0) return { set, drop };
  return set.length > 0 ? { set } : undefined;
}

export function apply(value: unknown, patch: Patch | undefined): unknown {
  if (!patch) return value;
  if (!('set' in patch)) return patch[0];
  const before = patch.blank ?? value;
  if (Array.isArray(before)) {
    const list: unknown[] = before.slice(0, patch.length);
    for (const [key, part] of patch.set) list[Number(key)] = apply(before[Number(key)], part);
    return list;
  }
  const changed = Object.fromEntries(patch.set.map(([key, part]) => [key, apply(partOf(before, key), part)]));
  const fields = { ...(before as Fields), ...changed };
  for (const key of patch.drop ?? []) delete fields[key];
  return fields;
}
