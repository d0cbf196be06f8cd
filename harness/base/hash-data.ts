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
    } else hash = takeApart(value, hash, values, limit);
  }
  return hash;
}

/** Adds the parts of an object to `values`, up to `limit`, and its size or keys to a hash. */
function takeApart(value: object, before: number, values: unknown[], limit: number): number {
  let hash = before;
  try {
    if (Array.isArray(value) || value instanceof Map || value instanceof Set) {
      hash = mix(hash, 'size' in value ? value.size : value.length);
      for (const item of value) if (values.push(item) >= limit) break;
    } else if (isPlainData(value)) {
      for (const key in value) {
        hash = mix(hash, hashText(key));
        if (values.push(fieldOf(value, key)) >= limit) break;
      }
    } else if (values.length < limit) values.push(standIn(value));
  } catch {
    // A revoked proxy or a `toJSON` may throw, which is no failure of the node that holds it.
  }
  return hash;
}
