// Differences between contexts. A trace shares what a step left unchanged, so they are found by identity, and applying
// them shares in the same way.

type Fields = Record<string, unknown>;

/** A new value, in a list of one; or changes to some parts, and the keys that go or the length that a list takes. */
export type Patch =
  | readonly [unknown]
  | {
      readonly set: readonly (readonly [string, Patch])[];
      readonly drop?: readonly string[];
      readonly length?: number;
    };

export function isContainer(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null;
}

/** Whether two values are both lists or both objects. */
export function areAlike(a: unknown, b: unknown): boolean {
  return isContainer(a) && isContainer(b) && Array.isArray(a) === Array.isArray(b);
}

export function partOf(value: unknown, key: string): unknown {
  return isContainer(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/** What turns `before` into `after`; undefined if they are equal. As in JSON, an undefined field is an absent one. */
export function diff(before: unknown, after: unknown): Patch | undefined {
  if (before === after) return undefined;
  if (!areAlike(before, after)) return [after];
  const isList = Array.isArray(after);
  const set: [string, Patch][] = [];
  for (const [key, part] of Object.entries(after as Fields)) {
    const patch = part === undefined && !isList ? undefined : diff(partOf(before, key), part ?? null);
    if (patch) set.push([key, patch]);
  }
  if (isList) {
    const { length } = after;
    return set.length > 0 || length !== (before as unknown[]).length ? { set, length } : undefined;
  }
  const drop = Object.keys(before as Fields).filter(
    (key) => partOf(after, key) === undefined && partOf(before, key) !== undefined,
  );
  if (drop.length > 0) return { set, drop };
  return set.length > 0 ? { set } : undefined;
}

export function apply(before: unknown, patch: Patch | undefined): unknown {
  if (!patch) return before;
  if (!('set' in patch)) return patch[0];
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
