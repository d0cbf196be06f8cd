import { hashText, mix } from './hash.ts';
import { fieldOf, isPlainData, standIn } from './plain.ts';

/** Past this many values, an object that has been seen is not gone into again. So cycles end, however many there are. */
const TREE_VALUES = 5000;

const bits = new Float64Array(1);
const halves = new Int32Array(bits.buffer);

/** A hash of about the first `limit` values in some data. Saved schedules hold such hashes. */
export function hashData(root: unknown, limit: number): number {
  let hash = 0;
  let seen: Set<object> | undefined;
  // Breadth first, so that one large field does not hide the others.
  const values = [root];
  const add = (value: unknown): boolean => values.push(value) < limit;
  for (const value of values) {
    if (typeof value === 'number') {
      bits[0] = value;
      hash = mix(mix(hash, halves[0]), Number.isNaN(value) ? 0 : halves[1]);
    } else if (typeof value !== 'object' || value === null) {
      hash = mix(hash, hashText(typeof value === 'function' ? '' : String(value as string)));
    } else if (values.length > Math.min(TREE_VALUES, 4 * limit) && (seen ??= new Set()).size === seen.add(value).size) {
      hash = mix(hash, 1);
    } else if (values.length > 8 * limit) {
      break;
    } else if (Array.isArray(value) || value instanceof Map || value instanceof Set) {
      hash = mix(hash, 'size' in value ? value.size : value.length);
      for (const item of value) if (!add(item)) break;
    } else if (isPlainData(value)) {
      for (const key in value) {
        hash = mix(hash, hashText(key));
        if (!add(fieldOf(value, key))) break;
      }
    } else if (values.length < limit) add(standIn(value));
  }
  return hash;
}
