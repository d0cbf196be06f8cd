import { types } from 'node:util';
import { isPlainData } from './plain.ts';

/** Notes what the records, arrays, maps and sets in some values hold. The function that it returns puts that back. */
export function preserve(...values: unknown[]): () => void {
  const found = new Set(values);
  const undos: (() => void)[] = [];
  for (const value of found) {
    if (typeof value !== 'object' || value === null || types.isProxy(value)) continue;
    if (types.isMap(value) || types.isSet(value)) {
      const entries = [...value.entries()];
      for (const [, item] of entries) found.add(item);
      undos.push(() => {
        value.clear();
        for (const [key, item] of entries) {
          if (types.isMap(value)) value.set(key, item);
          else value.add(item);
        }
      });
    } else if (isPlainData(value)) {
      const fields = Object.getOwnPropertyDescriptors(value);
      for (const field of Object.values(fields)) found.add(field.value);
      undos.push(() => {
        for (const key of Object.keys(value)) if (!Object.hasOwn(fields, key)) Reflect.deleteProperty(value, key);
        for (const [key, field] of Object.entries(fields)) Reflect.defineProperty(value, key, field);
      });
    }
  }
  return () => undos.forEach((undo) => undo());
}
