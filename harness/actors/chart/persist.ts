function rejectLossy(this: Record<string, unknown>, key: string, value: unknown): unknown {
  // XState keeps the logic of an inline child under `src`, in its production build only.
  if (key === 'src' && typeof value === 'object' && 'snapshot' in this) throw new Error('it has an inline child actor');
  if (typeof value === 'function') throw new Error(`"${key}" is a function, which JSON leaves out`);
  if (value instanceof Map || value instanceof Set || ArrayBuffer.isView(value)) {
    throw new Error(`"${key}" is a ${value.constructor.name}, which does not survive JSON`);
  }
  return value;
}

/** A persisted snapshot as JSON. Throws if that would lose something. */
export function toJson(persisted: unknown): string {
  return JSON.stringify(persisted, rejectLossy);
}
